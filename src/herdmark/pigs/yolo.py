"""Stage 1 by a user's own YOLO model, of pigs or of any other animal."""

from dataclasses import dataclass

import cv2

from herdmark.core.arrays import Image
from herdmark.core.pigs import Pig
from herdmark.networks.yolo import Yolo


@dataclass(frozen=True)
class YoloPigDetector:
    model: Yolo
    grey: bool = False

    def detect(self, image: Image, min_confidence: float) -> list[Pig]:
        shown = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if self.grey else image
        boxes, confidences, _ = self.model.detect(shown, min_confidence)
        return [
            Pig(left, top, right - left, bottom - top, confidence)
            for (left, top, right, bottom), confidence in zip(
                boxes.tolist(), confidences.tolist(), strict=True
            )
        ]
