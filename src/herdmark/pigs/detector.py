"""Stage 1: boxes around pigs."""

import math
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.boxes import overlaps
from herdmark.core.odds import log_odds
from herdmark.core.pigs import Pig
from herdmark.networks.runtime import OnnxModel, quickest

CELL_PX = 8
_MAX_ZOOM = 1.25
_MAX_VOTES = 1200
_SKIN = -1.5
_AGREES, _NOBODYS = 0.3, 0.01
"""How far a cell's vote may be from a pig, in her lengths; and how well it fits one with no box."""


class OnnxPigDetector:
    """Pictures are scaled to an area of `pixels`. More finds smaller pigs, more slowly."""

    def __init__(self, path: Path | None = None, pixels: int = 512 * 288) -> None:
        self.model, self._pixels = OnnxModel(path or quickest("pigs")), pixels

    def scale(self, image: Image) -> float:
        return min(math.sqrt(self._pixels / math.prod(image.shape[:2])), _MAX_ZOOM)

    def detect(self, image: Image, min_confidence: float) -> list[Pig]:
        (height, width), scale = image.shape[:2], self.scale(image)
        size = [min(max(round(side * scale / 32), 1), 64) * 32 for side in (width, height)]
        (cells,) = self.model(cv2.cvtColor(resized(image, size), cv2.COLOR_BGR2RGB)[None])
        return _pigs_in(cells[0], (width, height), min_confidence)


def _pigs_in(cells: Array, size: tuple[int, int], min_confidence: float) -> list[Pig]:
    """From the network's output for a picture of this width and height."""
    votes = cells.reshape(len(cells), -1).T
    at = (np.indices(cells.shape[1:], np.float32)[::-1].reshape(2, -1).T + 0.5) * CELL_PX
    # Each row: left, top, right, bottom; the head's x and y; the body's x and y.
    shapes = np.tile(at, 4) + votes[:, 1:9] * np.array([-1, -1, 1, 1, 1, 1, 1, 1], np.float32)
    confidences, found = _count_votes(votes[:, 0], shapes, min_confidence)
    if not confidences:
        return []
    stretch = np.array(size, np.float32) / cells.shape[:0:-1] / CELL_PX
    on_skin = votes[:, 9] > _SKIN
    hers = _ownership(shapes[on_skin], found) / (1 + np.exp(-votes[on_skin, 9:]))
    points, pigs, cell_px = at[on_skin] * stretch, [], math.prod(size) / len(at)
    places = (found * np.tile(stretch, 4)).tolist()
    for confidence, (*box, x, y, _, _), shares in zip(confidences, places, hers.T, strict=True):
        left, top, right, bottom = (
            min(max(v, 0), side) for v, side in zip(box, size * 2, strict=True)
        )
        skin = np.column_stack([points[shares > 0.05], shares[shares > 0.05]])
        shows_px = float(shares @ shares) * cell_px
        pigs.append(Pig(left, top, right - left, bottom - top, confidence, (x, y), skin, shows_px))
    return pigs


def resized(image: Image, size: list[int]) -> Image:
    """As good as area averaging, which OpenCV does quickly only by halves."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cv2.resize(image, size)


def _ownership(shapes: Array, pigs: Array) -> Array:
    """Cells by pigs: the chance that the cell speaks of her."""
    columns = [0, 1, 2, 3, 6, 7, 6, 7]
    own, hers = shapes[:, columns], pigs[:, columns]
    apart = (own**2).sum(1)[:, None] - 2 * own @ hers.T + (hers**2).sum(1)
    fits = (1 + apart / ((pigs[:, 2:4] - pigs[:, :2]) ** 2).sum(1) / _AGREES**2) ** -3
    return fits / (fits.sum(1, keepdims=True) + _NOBODYS)


def _count_votes(logits: Array, shapes: Array, min_confidence: float) -> tuple[list[float], Array]:
    """Merge the cells that speak of one pig into its confidence and shape."""
    voters = np.flatnonzero(logits >= log_odds(min(min_confidence, 0.2)))
    voters = voters[np.argsort(-logits[voters])[:_MAX_VOTES]]
    scores, shapes = 1 / (1 + np.exp(-logits[voters])), shapes[voters]
    confidences, pigs = [], []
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
        confidences.append(float(scores[0]))
        pigs.append(weights @ shapes / weights.sum())
        scores, shapes = scores[~same], shapes[~same]
    return confidences, np.array(pigs)
