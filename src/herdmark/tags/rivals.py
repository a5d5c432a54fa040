"""Choosing among poses that claim the same part of the picture."""

import math
from collections.abc import Sequence

from herdmark.core.tags import Reading, Spot, TagPose
from herdmark.tags.verdict import likeliest, weigh

ReadPose = tuple[TagPose, tuple[Reading, ...]]
_WHOLE = 0.3
"""A tag read at least this surely owns everything that lies on it."""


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
        (likeliest(weigh(readings, 0)[0])[1], pose, readings)
        for pose, readings in rivals
        if readings
    ]
    wholes = [pose.spot for score, pose, _ in scored if score >= _WHOLE]
    kept: list[ReadPose] = []
    for _, pose, readings in sorted(scored, key=lambda rival: -rival[0]):
        spot = pose.spot
        piece = any(1.5 * spot.size < whole.size and _within(spot, whole, 0.5) for whole in wholes)
        if not piece and not any(
            _within(spot, k.spot, 0.45) or _within(k.spot, spot, 0.45) for k, _ in kept
        ):
            kept.append((pose, readings))
    return kept


def _within(spot: Spot, other: Spot, widths: float) -> bool:
    return math.hypot(spot.x - other.x, spot.y - other.y) < widths * other.size
