"""Stage 2: places that may hold a tag, at any size, anywhere in the picture."""

import math
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.odds import chance, log_odds
from herdmark.core.tags import Spot
from herdmark.networks.runtime import OnnxModel, quickest
from herdmark.tags.rivals import distinct

CELL_PX = 8
TYPICAL_PX = 22
"""The network knows tags from 14 to 36 pixels wide. Halving the picture brings in larger ones."""
_BLOCK_PX, _MARGIN_PX = 4, 16
_SMALL_PX = 160
"""A picture this small gets a margin, since a tag may fill it."""
_MAX_SPOTS = 200


class OnnxTagFinder:
    """A lower `min_confidence` finds fainter tags, and gives the next stage more to weed out."""

    def __init__(self, path: Path | None = None, min_confidence: float = 0.15) -> None:
        self.model, self._min_logit = (
            OnnxModel(path or quickest("finder")),
            log_odds(min_confidence),
        )

    def find(self, grey: Image) -> list[Spot]:
        spots: list[Spot] = []
        scale = 1
        while min(grey.shape) >= 10:
            spots += self._search(grey, scale)
            rows, columns = grey.shape[0] // 2, grey.shape[1] // 2
            grey, scale = cv2.resize(grey[: rows * 2, : columns * 2], (columns, rows)), scale * 2
        spots = sorted(spots, key=lambda spot: -spot.confidence)[:_MAX_SPOTS]
        return [spots[place] for place in distinct(spots)]

    def _search(self, grey: Image, scale: int) -> list[Spot]:
        margin = _MARGIN_PX if min(grey.shape) < _SMALL_PX else 0
        below, beside = (margin + -side % _BLOCK_PX for side in grey.shape)
        if below or beside:
            grey = cv2.copyMakeBorder(grey, margin, below, margin, beside, cv2.BORDER_REPLICATE)
        cells = self.model(grey[None])[0][0]
        peaks = np.flatnonzero(
            (cells[0] > self._min_logit)
            & (cells[0] == cv2.dilate(cells[0], np.ones((3, 3), np.uint8)))
        )
        spots = []
        for peak, (logit, right, down, log_size) in zip(
            peaks.tolist(), cells.reshape(4, -1).T[peaks].tolist(), strict=True
        ):
            row, column = divmod(peak, cells.shape[2])
            x, y = (
                ((cell + 0.5) * CELL_PX - margin) * scale - 0.5
                for cell in (column + right, row + down)
            )
            spots.append(Spot(x, y, TYPICAL_PX * math.exp(log_size) * scale, chance(logit)))
        return spots
