"""New numbers on real tags, by moving their own digits about.

A few real tags bear few numbers, and a reader that learned them would see them everywhere.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng
from herdmark.synth.tag_photos import TagPhoto
from herdmark.tags import crops
from herdmark.tags.reader import OnnxDigitReader
from herdmark.training.real_numbers import log_chances

_BAND = 1.35
"""How far above and below the number's middle its digits are moved, in their half heights."""
_SPOILED = 2.5
"""A splice whose log-chance falls by more than this has cut through a digit."""


class Splicer:
    def __init__(self, photos: Sequence[TagPhoto], reader: OnnxDigitReader) -> None:
        self._reader = reader
        self._slots = {id(photo): self._cut(photo) for photo in photos if len(photo.number) > 1}

    def renumbered(self, rng: Rng, photo: TagPhoto) -> TagPhoto:
        """Or as it is, if that cannot be done cleanly."""
        if id(photo) not in self._slots or photo.line is None:
            return photo
        edges, fit = self._slots[id(photo)]
        sources = rng.integers(len(photo.number), size=len(photo.number))
        points = np.indices(photo.image.shape, float)[::-1].transpose(1, 2, 0) - photo.line[:, 2]
        across, down = np.moveaxis(points @ np.linalg.inv(photo.line[:, :2]).T, 2, 0)
        slot = np.searchsorted(edges, across) - 1
        moved = (slot >= 0) & (slot < len(sources)) & (np.abs(down) < _BAND)
        place = (
            np.interp(across, edges, np.arange(len(edges))) - slot + sources[slot % len(sources)]
        )
        across = np.where(moved, np.interp(place, np.arange(len(edges)), edges), across)
        origins = np.dstack([across, down]) @ photo.line[:, :2].T + photo.line[:, 2]
        image = cv2.remap(photo.image, origins.astype(np.float32), None, cv2.INTER_CUBIC)
        spliced = replace(photo, image=image, number="".join(photo.number[i] for i in sources))
        return (
            spliced
            if log_chances(self._columns(spliced), spliced.number)[0] > fit - _SPOILED
            else photo
        )

    def _columns(self, photo: TagPhoto) -> Array:
        assert photo.line is not None
        return self._reader.model(crops.strips(photo.image, photo.line))[0]

    def _cut(self, photo: TagPhoto) -> tuple[Array, float]:
        """Where its digits begin and end along its line, and the log-chance of its number."""
        assert photo.line is not None
        columns, digits = self._columns(photo), list(map(int, photo.number))
        width = columns.shape[1]
        ways = np.array(list(combinations(range(width), len(digits))))
        best = ways[columns[0][ways, digits].sum(1).argmax()]
        middles = ((best + 0.5) * 2 / width - 1) * crops.STRIP_REACH[0]
        pitch = float(np.median(np.diff(middles)))
        rough = np.r_[
            middles[0] - pitch / 2, (middles[1:] + middles[:-1]) / 2, middles[-1] + pitch / 2
        ]
        # Between two digits the plastic is plain from top to bottom.
        along = np.linspace(-1.5, 1.5, 120)
        band = crops.cuts(photo.image, photo.line, (len(along), 12), (1.5, 0.9))[0].astype(float)
        ink = np.abs(band - np.percentile(band[:, 30:90], 75)).mean(0) + band.std(0)
        away = np.abs(along - rough[:, None]) / pitch
        edges = along[np.where(away < 0.4, ink * (1 + away), np.inf).argmin(1)]
        return np.sort(edges), float(log_chances(columns, photo.number)[0])
