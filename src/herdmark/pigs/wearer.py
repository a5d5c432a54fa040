"""Which pig wears a tag."""

import math
from collections.abc import Sequence

import numpy as np

from herdmark.core.pigs import Pig
from herdmark.core.tags import Spot

_MARGIN = 0.08
"""How far outside its box, in pig lengths, an ear may stick."""
_MAX_TAG = 0.4
"""No tag is wider than this share of its pig."""
_EAR = 0.08
"""How far a tag usually is from where the head is taken to be, in pig lengths."""
_WRONG_END = 0.1
"""The chance that the head is not where it is taken to be."""
_TOUCH, _OFF_HER = 0.045, 0.01
"""How far a tag usually is from her skin, in pig lengths; and how well one fits that is far."""
_UNSEEN = 0.1
"""How well the tag fits a pig that has no box."""


def wearers(tag: Spot, pigs: Sequence[Pig]) -> dict[int, float]:
    """The chance that each pig wears the tag, by her place in `pigs`."""
    fits = {}
    for place, pig in enumerate(pigs):
        length = pig.width if pig.width > pig.height else pig.height
        ear = _MARGIN * length
        if (
            -ear <= tag.x - pig.left <= pig.width + ear
            and -ear <= tag.y - pig.top <= pig.height + ear
            and tag.size < _MAX_TAG * length
        ):
            head = 1.0
            if pig.head:
                reach = math.dist((tag.x, tag.y), pig.head) / length / _EAR
                head = (1 + reach**2 / 6) ** -4 / (2 * math.pi * _EAR**2)
            fit = _WRONG_END * length**2 / (pig.width + 2 * ear) / (pig.height + 2 * ear) + head
            if pig.skin is not None:
                away = np.hypot(*(pig.skin[:, :2] - (tag.x, tag.y)).T) / length / _TOUCH
                fit *= _OFF_HER + (pig.skin[:, 2] * np.exp(-0.5 * away**2)).max(initial=0)
            fits[place] = fit * pig.confidence
    total = sum(fits.values()) + _UNSEEN
    return {place: fit / total for place, fit in fits.items()}


def wearer(tag: Spot, pigs: Sequence[Pig]) -> Pig | None:
    """The pig that most likely wears the tag; None if there is none, or for a toss-up."""
    chances = wearers(tag, pigs)
    clear = (pigs[i] for i, chance in chances.items() if chance > 0.6 * sum(chances.values()))
    return next(clear, None)
