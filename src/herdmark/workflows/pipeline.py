"""The four stages, run on one frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from herdmark.core.arrays import Image
from herdmark.core.pigs import PIG_CONFIDENCE, Pig
from herdmark.core.stages import DigitReader, PigDetector, TagAligner, TagFinder
from herdmark.core.tags import Spot, TagEvidence
from herdmark.networks.runtime import OnnxModel, shipped_digest
from herdmark.pigs.detector import OnnxPigDetector
from herdmark.pigs.wearer import wearer
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.colour import plastics
from herdmark.tags.finder import OnnxTagFinder
from herdmark.tags.reader import OnnxDigitReader
from herdmark.tags.rivals import ReadPose, distinct, one_for_each_tag
from herdmark.tags.verdict import best_number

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
        own = [
            f"{name} {stage.model.digest}"
            if isinstance(getattr(stage, "model", 0), OnnxModel)
            else type(stage).__name__
            for name, stage in vars(self).items()
            if stage is not vars(Pipeline())[name]
        ]
        return "+".join([shipped_digest(), *own])

    @property
    def in_pigs(self) -> bool:
        """Whether the finder must be shown one pig at a time."""
        return getattr(self.finder, "in_pigs", False)

    def look(self, image: Image) -> tuple[list[Pig], list[TagEvidence]]:
        """The pigs and the tags in a BGR picture."""
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        pigs = self.pigs.detect(image, PIG_CONFIDENCE)
        spots = (
            self.spots_in(grey, [pig.box for pig in pigs])
            if self.in_pigs
            else self.finder.find(grey)
        )
        tags = self.tags(grey, spots)
        colours = plastics(image, [pose for pose, _ in tags])
        return pigs, [
            TagEvidence(pose, readings, plastic, wearer(pose.spot, pigs))
            for (pose, readings), plastic in zip(tags, colours, strict=True)
        ]

    def spots_in(self, grey: Image, boxes: ArrayLike) -> list[Spot]:
        """What the finder gives within boxes, each searched by itself."""
        spots = [
            replace(spot, x=spot.x + left, y=spot.y + top)
            for left, top, right, bottom in np.rint(boxes).clip(0).astype(int).tolist()
            if (crop := np.ascontiguousarray(grey[top:bottom, left:right])).size
            for spot in self.finder.find(crop)
        ]
        return [spots[place] for place in distinct(spots)] if spots else []

    def tags(self, grey: Image, spots: Sequence[Spot]) -> list[ReadPose]:
        """The tags among the places that the finder gave."""
        poses = self.aligner.align(grey, spots)
        return one_for_each_tag(list(zip(poses, self.reader.read(grey, poses), strict=True)))


class Cascade(Pipeline):
    """The tag paper's: a number that shows twice in a frame counts only where it is surest."""

    def tags(self, grey: Image, spots: Sequence[Spot]) -> list[ReadPose]:
        poses = self.aligner.align(grey, spots)
        read = [
            (*best_number(readings), (pose, readings))
            for pose, readings in zip(poses, self.reader.read(grey, poses), strict=True)
        ]
        return list({n: tag for n, _, tag in sorted(read, key=lambda r: r[1]) if n}.values())
