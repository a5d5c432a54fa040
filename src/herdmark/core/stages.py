"""The four stages of reading a tag. Any object with the same method can stand in for one.

Frames are analysed on several threads at once, so a stage must not keep state between calls.
"""

from collections.abc import Sequence
from typing import Protocol

from herdmark.core.arrays import Image
from herdmark.core.pigs import Pig
from herdmark.core.tags import Reading, Spot, TagPose


class PigDetector(Protocol):
    def detect(self, image: Image, min_confidence: float) -> list[Pig]:
        """The pigs in a BGR picture."""


class TagFinder(Protocol):
    def find(self, grey: Image) -> list[Spot]:
        """Every place that may hold a tag. The next stage weeds them out."""


class TagAligner(Protocol):
    def align(self, grey: Image, spots: Sequence[Spot]) -> list[TagPose]:
        """The poses of those `spots` that look like tags."""


class DigitReader(Protocol):
    def read(self, grey: Image, poses: Sequence[TagPose]) -> list[tuple[Reading, ...]]:
        """For each pose, in order, the ways in which it may be read; none if it is not a tag."""
