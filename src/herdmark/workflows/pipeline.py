"""The four stages, run on one frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import cv2

from herdmark.core.arrays import Image
from herdmark.core.pigs import PIG_CONFIDENCE, Pig
from herdmark.core.stages import DigitReader, PigDetector, TagAligner, TagFinder
from herdmark.core.tags import Spot, TagEvidence
from herdmark.networks.runtime import shipped_digest
from herdmark.pigs.detector import OnnxPigDetector
from herdmark.pigs.wearer import wearer
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.colour import plastic
from herdmark.tags.finder import OnnxTagFinder
from herdmark.tags.reader import OnnxDigitReader
from herdmark.tags.rivals import ReadPose, one_for_each_tag

shipped_pig_detector = cache(OnnxPigDetector)


@dataclass(frozen=True)
class Pipeline:
    """Any stage that is not given is the shipped one."""

    pigs: PigDetector = field(default_factory=shipped_pig_detector)
    finder: TagFinder = field(default_factory=cache(OnnxTagFinder))
    aligner: TagAligner = field(default_factory=cache(OnnxTagAligner))
    reader: DigitReader = field(default_factory=cache(OnnxDigitReader))

    def weights(self) -> str:
        """Names the shipped weights, and any stage that has been replaced."""
        own = (
            type(s).__name__ for name, s in vars(self).items() if s is not vars(Pipeline())[name]
        )
        return "+".join([shipped_digest(), *own])

    def look(self, image: Image) -> tuple[list[Pig], list[TagEvidence]]:
        """The pigs and the tags in a BGR picture."""
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        pigs = self.pigs.detect(image, PIG_CONFIDENCE)
        return pigs, [
            TagEvidence(pose, readings, plastic(image, pose), wearer(pose.spot, pigs))
            for pose, readings in self.tags(grey, self.finder.find(grey))
        ]

    def tags(self, grey: Image, spots: Sequence[Spot]) -> list[ReadPose]:
        """The tags among the places that the finder gave."""
        poses = self.aligner.align(grey, spots)
        return one_for_each_tag(list(zip(poses, self.reader.read(grey, poses), strict=True)))
