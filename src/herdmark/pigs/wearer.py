"""Which pig wears a tag."""

import math
from collections.abc import Sequence

from herdmark.core.pigs import Pig
from herdmark.core.tags import Spot

_MARGIN = 0.08
"""How far outside its box, in pig lengths, an ear may stick."""
_MAX_TAG = 0.4
"""No tag is wider than this share of its pig."""
_CLEAR_LEAD = 0.05
"""How much nearer, in pig lengths, the wearer's head must be than any other's."""


def wearer(tag: Spot, pigs: Sequence[Pig]) -> Pig | None:
    """Of the pigs whose box holds the tag, the one with the nearest head; None for a toss-up."""
    reaches = []
    for pig in pigs:
        length = max(pig.width, pig.height)
        middle = pig.left + pig.width / 2, pig.top + pig.height / 2
        outside = max(
            abs(tag.x - middle[0]) - pig.width / 2, abs(tag.y - middle[1]) - pig.height / 2
        )
        if outside <= _MARGIN * length and tag.size < _MAX_TAG * length:
            reaches.append((math.dist((tag.x, tag.y), pig.head or middle) / length, pig))
    reaches.sort(key=lambda reach: reach[0])
    if not reaches or (len(reaches) > 1 and reaches[1][0] - reaches[0][0] < _CLEAR_LEAD):
        return None
    return reaches[0][1]
