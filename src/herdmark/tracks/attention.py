"""Spending time where it pays: which frames to analyse, and on which pigs to look for tags."""

import math
from collections import defaultdict

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image

MOST_FPS = 3
"""More named no more pigs, on rendered pens or on real motion."""
_CHANGED = 18
"""Grey levels. A smaller change is noise."""
_MOVING = 0.22
"""The share of a patch that must have changed for a frame to be worth analysing early."""
_LOOK_S, _KNOWN_S, _STILL_S = 1, 8, 10
"""The time between looks at a pig; at one whose tag has been read; and at one that lies still."""
_EAR_PX = 6


def has_moved(before: Image | None, now: Image) -> bool:
    if before is None or before.shape != now.shape:
        return True
    patches = [max(side // 24, 1) for side in now.shape[::-1]]
    shares = cv2.resize(_changed(before, now) * 255, patches, interpolation=cv2.INTER_AREA)
    return bool(shares.max() > _MOVING * 255)


class Attention:
    """Remembers, for one clip, when each run of boxes was looked at and how it looked then."""

    def __init__(self) -> None:
        self._looked: Image = np.zeros((0, 0), np.uint8)
        self._last_s: dict[int, float] = defaultdict(lambda: -math.inf)
        self._reads: dict[int, int] = defaultdict(int)

    def due(self, time_s: float, small: Image, boxes: Array, runs: Array) -> list[int]:
        """The places of the pigs to look at now. `boxes` are in the pixels of `small`, a glance."""
        if fresh := self._looked.shape != small.shape:
            self._looked = small.copy()
        changed, due = _changed(self._looked, small), []
        for place, (run, box) in enumerate(zip(runs.tolist(), boxes.tolist(), strict=True)):
            left, top, right, bottom = (max(round(side), 0) for side in box)
            there, waited_s = np.s_[top:bottom, left:right], time_s - self._last_s[run] + 0.5
            known = self._reads[run] > 1
            if fresh or (
                waited_s >= (_KNOWN_S if known else _LOOK_S)
                and (
                    np.count_nonzero(changed[there]) >= _EAR_PX
                    or (not known and _STILL_S <= waited_s < math.inf)
                )
            ):
                due.append(place)
                self._last_s[run], self._looked[there] = time_s, small[there]
        return due

    def was_read(self, run: int) -> None:
        self._reads[run] += 1


def _changed(before: Image, now: Image) -> Image:
    return cv2.threshold(cv2.absdiff(before, now), _CHANGED, 1, cv2.THRESH_BINARY)[1]
