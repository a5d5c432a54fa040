"""The four stages, run on one frame."""

from dataclasses import dataclass, field
from functools import cache

import cv2

from herdmark.core.arrays import Image
from herdmark.core.pigs import PIG_CONFIDENCE, Pig
from herdmark.core.stages import DigitReader, PigDetector, TagAligner, TagFinder
from herdmark.core.tags import TagEvidence
from herdmark.pigs.detector import OnnxPigDetector
from herdmark.pigs.wearer import wearer
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.colour import plastic
from herdmark.tags.finder import OnnxTagFinder
from herdmark.tags.reader import OnnxDigitReader
from herdmark.tags.rivals import one_for_each_tag

shipped_pig_detector = cache(OnnxPigDetector)


@dataclass(frozen=True)
class Pipeline:
    """Any stage that is not given is the shipped one."""

    pigs: PigDetector = field(default_factory=shipped_pig_detector)
    finder: TagFinder = field(default_factory=cache(OnnxTagFinder))
    aligner: TagAligner = field(default_factory=cache(OnnxTagAligner))
    reader: DigitReader = field(default_factory=cache(OnnxDigitReader))

    def look(self, image: Image) -> tuple[list[Pig], list[TagEvidence]]:
        """The pigs and the tags in a BGR picture."""
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        pigs = self.pigs.detect(image, PIG_CONFIDENCE)
        poses = self.aligner.align(grey, self.finder.find(grey))
        tags = one_for_each_tag(list(zip(poses, self.reader.read(grey, poses), strict=True)))
        return pigs, [
            TagEvidence(pose, readings, plastic(image, pose), wearer(pose.spot, pigs))
            for pose, readings in tags
        ]
