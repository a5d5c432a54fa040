"""Scoring named positions against the truth, a second at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.boxes import overlaps
from herdmark.core.truth import TruePigs

VISIBLE = 0.5
"""The share of a pig that must show."""
_ON_HER, _WITHIN = 0.3, 0.7


@dataclass(frozen=True)
class TrackScore:
    visible: int
    """Animal-seconds."""
    covered: int
    """Those of them with the right name."""
    right: int
    """Names on the right pig, however little of her shows."""
    wrong: int
    legible: int

    @property
    def coverage(self) -> float:
        return self.covered / max(self.visible, 1)

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.wrong, 1)


def score_tracks(seconds: Iterable[tuple[TruePigs, Sequence[str], Array]]) -> TrackScore:
    """Each second is the truth, the names given, and their boxes."""
    counts = np.zeros(5, int)
    for truth, names, boxes in seconds:
        right = {
            name for name, fits in zip(names, on_her(truth, names, boxes), strict=True) if fits
        }
        visible = truth.shown >= VISIBLE
        covered = visible & [animal in right for animal in truth.animals]
        wrong = len(names) - len(right)
        counts += visible.sum(), covered.sum(), len(right), wrong, (visible & truth.legible).sum()
    return TrackScore(*counts.tolist())


def on_her(truth: TruePigs, names: Sequence[str], boxes: Array) -> list[bool]:
    """Whether each box is on that animal, and fits no other visible one clearly better.

    It may be around all of her, or around the part that shows.
    """
    boxes, verdicts = np.reshape(boxes, (-1, 4)), []
    for name, box, fits in zip(names, boxes, overlaps(boxes, truth.boxes), strict=True):
        if name not in truth.animals:
            verdicts.append(False)
            continue
        her = truth.animals.index(name)
        shared = np.minimum(box[2:], truth.boxes[her, 2:]) - np.maximum(
            box[:2], truth.boxes[her, :2]
        )
        within = shared.clip(0).prod() >= _WITHIN * (box[2:] - box[:2]).prod()
        rival = fits[truth.shown >= VISIBLE].max(initial=0)
        verdicts.append(bool((fits[her] >= _ON_HER or within) and fits[her] >= rival - 0.1))
    return verdicts
