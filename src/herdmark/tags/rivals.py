"""Choosing among poses that claim the same part of the picture."""

import math
from collections.abc import Sequence

from herdmark.core.tags import Reading, Spot, TagPose
from herdmark.tags.verdict import likeliest, weigh

ReadPose = tuple[TagPose, tuple[Reading, ...]]
_WHOLE = 0.25
"""A tag read at least this surely owns any shorter number that lies on it."""


def distinct(spots: Sequence[Spot]) -> list[int]:
    """The places of the surest spots, leaving out any that is all but the same as a surer one."""
    kept: list[int] = []
    for place in sorted(range(len(spots)), key=lambda place: -spots[place].confidence):
        spot = spots[place]
        if not any(
            _within(spot, spots[k], 0.25) and 0.75 < spot.size / spots[k].size < 1.33 for k in kept
        ):
            kept.append(place)
    return kept


def one_for_each_tag(rivals: Sequence[ReadPose]) -> list[ReadPose]:
    """Keep the pose that reads best, but never a piece of a tag, which gives part of a number."""
    scored = [
        (*likeliest(weigh(readings, 0)[0]), pose, readings) for pose, readings in rivals if readings
    ]
    wholes = [(len(number), pose.spot) for number, score, pose, _ in scored if score >= _WHOLE]
    kept: list[ReadPose] = []
    for number, _, pose, readings in sorted(scored, key=lambda rival: -rival[1]):
        spot = pose.spot
        piece = any(
            digits > max(len(number), 2)
            and whole.size > 1.3 * spot.size
            and _within(spot, whole, 0.5)
            for digits, whole in wholes
        )
        if not piece and not any(_overlap(spot, other.spot) for other, _ in kept):
            kept.append((pose, readings))
    return kept


def _overlap(a: Spot, b: Spot) -> bool:
    """Two tags can touch, but something much smaller than a tag and on its neck is part of it."""
    small, large = (a, b) if a.size < b.size else (b, a)
    return _within(small, large, 0.8 if large.size > 3 * small.size else 0.45)


def _within(spot: Spot, other: Spot, widths: float) -> bool:
    return math.hypot(spot.x - other.x, spot.y - other.y) < widths * other.size
