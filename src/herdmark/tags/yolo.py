"""Stages 2 to 4 by a user's own YOLO models, each as the tag paper has it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.tags import MAX_DIGITS, Reading, Spot, TagPose
from herdmark.networks.yolo import Found, Yolo

_UPRIGHT_PX = 120
_USUAL_LINE = np.array([[0.48, 0, 0], [0, 0.2, 0.1]])
"""Where the number usually is on an upright tag, in its widths from its centre."""


@dataclass(frozen=True)
class YoloTagFinder:
    model: Yolo
    in_pigs = True
    """It has learned from crops of single pigs, and must be shown those."""

    def find(self, grey: Image) -> list[Spot]:
        boxes, confidences, _ = self.model.detect(grey)
        return list(map(Spot.in_box, boxes.tolist(), confidences.tolist(), strict=True))


@dataclass(frozen=True)
class YoloTagAligner:
    model: Yolo

    def align(self, grey: Image, spots: Sequence[Spot]) -> list[TagPose]:
        """A tag whose pin is not found cannot be turned upright, and is left out."""
        return list(self._poses(grey, spots))

    def _poses(self, grey: Image, spots: Sequence[Spot]) -> Iterator[TagPose]:
        for spot in spots:
            crop, corner = _crop(grey, spot)
            if crop.size and len(pins := self.model.detect(crop).boxes):
                pin = corner + (pins[0, :2] + pins[0, 2:]) / 2
                turn = math.atan2(pin[0] - spot.x, spot.y - pin[1])
                cos, sin = math.cos(turn), math.sin(turn)
                line = np.array([[cos, -sin], [sin, cos]]) @ _USUAL_LINE * spot.size
                line[:, 2] += spot.x, spot.y
                yield TagPose(spot, line, 0.999, (float(pin[0]), float(pin[1])))


@dataclass(frozen=True)
class YoloDigitReader:
    model: Yolo

    def read(self, grey: Image, poses: Sequence[TagPose]) -> list[tuple[Reading, ...]]:
        spelled = (spelled_out(self.model.detect(_upright(grey, pose))) for pose in poses)
        return [(Reading(False, False, 1, {n: chance} if n else {}),) for n, chance in spelled]


def spelled_out(digits: Found) -> tuple[str, float]:
    """From left to right, and as sure as its weakest digit."""
    order = np.argsort(digits.boxes[:, 0] + digits.boxes[:, 2])
    if not 0 < len(order) <= MAX_DIGITS:
        return "", 0
    return "".join(map(str, digits.classes[order])), float(digits.confidences.min())


def _crop(grey: Image, spot: Spot) -> tuple[Image, Array]:
    left, top, right, bottom = np.round(spot.box).clip(0).astype(int)
    return grey[top:bottom, left:right], np.array([left, top])


def _upright(grey: Image, pose: TagPose) -> Image:
    """The tag's box, made square and turned until its pin is at the top centre."""
    crop, _ = _crop(grey, pose.spot)
    x, y = -pose.line[:, 1] / crop.shape[::-1]
    square = cv2.resize(crop, (_UPRIGHT_PX, _UPRIGHT_PX))
    turn = cv2.getRotationMatrix2D((_UPRIGHT_PX / 2 - 0.5,) * 2, math.degrees(math.atan2(x, -y)), 1)
    return cv2.warpAffine(square, turn, square.shape)
