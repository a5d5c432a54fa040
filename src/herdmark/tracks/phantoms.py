"""Weeding out the boxes that a detector adds where pigs lie together."""

from collections.abc import Sequence

import numpy as np

from herdmark.core.boxes import overlaps
from herdmark.core.pigs import Pig

_OVERLAP, _FAINTER, _OWN_SKIN = 0.05, 0.82, 0.085
"""A phantom overlaps a surer box by this much, has less than this share of its confidence, and
has less skin of her own than this, in squares of her length."""
_ANY_SKIN = 0.045
"""A box with less is no pig, however sure it is."""


def without_phantoms(pigs: Sequence[Pig]) -> list[Pig]:
    """A missed pig is bridged later, whereas a phantom carries names from one pig to another."""
    boxes = np.reshape([pig.box for pig in pigs], (-1, 4))
    scores = np.array([pig.confidence for pig in pigs])
    rivals = ((overlaps(boxes, boxes) > _OVERLAP) * scores).max(1, initial=0)
    kept = []
    for pig, rival in zip(pigs, rivals.tolist(), strict=True):
        faint = pig.confidence < _FAINTER * rival
        if pig.shows_px is None:
            real = not faint
        else:
            skin = pig.shows_px / (pig.width**2 + pig.height**2 + 1)
            real = skin >= (_OWN_SKIN if faint else _ANY_SKIN)
        if real:
            kept.append(pig)
    return kept
