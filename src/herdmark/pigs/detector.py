"""Stage 1: boxes around pigs."""

import math
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.boxes import overlaps
from herdmark.core.odds import log_odds
from herdmark.core.pigs import Pig
from herdmark.networks.runtime import WEIGHTS, OnnxModel

CELL_PX = 8
_MAX_ZOOM = 1.25
_MAX_VOTES = 1200


class OnnxPigDetector:
    """Pictures are scaled to an area of `pixels`. More finds smaller pigs, more slowly."""

    def __init__(self, path: Path = WEIGHTS / "pigs.onnx", pixels: int = 512 * 288) -> None:
        self._model, self._pixels = OnnxModel(path), pixels

    def detect(self, image: Image, min_confidence: float) -> list[Pig]:
        height, width = image.shape[:2]
        scale = min(math.sqrt(self._pixels / (width * height)), _MAX_ZOOM)
        size = [min(max(round(side * scale / 32), 1), 64) * 32 for side in (width, height)]
        (cells,) = self._model(cv2.cvtColor(_resized(image, size), cv2.COLOR_BGR2RGB)[None])
        stretch = np.array([width, height]) / size
        pigs = []
        for confidence, box, head in _count_votes(cells[0], min_confidence):
            left, top, right, bottom = (
                (box.reshape(2, 2) * stretch).clip(0, (width, height)).ravel().tolist()
            )
            x, y = (head * stretch).tolist()
            pigs.append(Pig(left, top, right - left, bottom - top, confidence, (x, y)))
        return pigs


def _resized(image: Image, size: list[int]) -> Image:
    """As good as area averaging, which OpenCV does quickly only by halves."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cv2.resize(image, size)


def _count_votes(cells: Array, min_confidence: float) -> list[tuple[float, Array, Array]]:
    """Merge the cells that speak of one pig into its confidence, box and head."""
    logits = cells[0].ravel()
    voters = np.flatnonzero(logits >= log_odds(min(min_confidence, 0.2)))
    voters = voters[np.argsort(-logits[voters])[:_MAX_VOTES]]
    at = (
        np.column_stack(np.divmod(voters, cells.shape[2])[::-1]).astype(np.float32) + 0.5
    ) * CELL_PX
    votes = cells.reshape(len(cells), -1).T[voters]
    scores = 1 / (1 + np.exp(-votes[:, 0]))
    # Each row: left, top, right, bottom; the head's x and y; the body's x and y.
    shapes = np.tile(at, 4) + votes[:, 1:] * np.array([-1, -1, 1, 1, 1, 1, 1, 1], np.float32)
    pigs = []
    while len(scores) and scores[0] >= min_confidence:
        best = shapes[0]
        overlap = overlaps(best[None, :4], shapes[:, :4])[0]
        # Pigs that lie flank to flank on a diagonal share most of a box, but not their middles.
        apart = np.hypot(*(shapes[:, 6:] - best[6:]).T) / math.sqrt(
            (best[2] - best[0]) * (best[3] - best[1])
        )
        same = overlap > 0.25 + 1.5 * np.minimum(apart, 0.35)
        same[0] = True
        weights = same * (scores * overlap**2 + 1e-9) ** 2
        merged = weights @ shapes / weights.sum()
        pigs.append((float(scores[0]), merged[:4], merged[4:6]))
        scores, shapes = scores[~same], shapes[~same]
    return pigs
