"""Choosing among poses that claim the same part of the picture."""

import math
from collections.abc import Sequence

import numpy as np

from herdmark.core.tags import Reading, Spot, TagPose
from herdmark.tags.verdict import best_number

ReadPose = tuple[TagPose, tuple[Reading, ...]]
_PLAINLY_A_TAG = 0.98
"""With no number to vouch for it, anything less is mostly a smudge or the end of a clock."""
_SURE = 0.95
"""Among reads this sure, the aligner's favourite pose wins."""


def distinct(spots: Sequence[Spot]) -> list[int]:
    """The places of the surest spots, leaving out any that is all but the same as a surer one."""
    x, y, size, confidence = np.reshape(
        [(s.x, s.y, s.size, s.confidence) for s in spots], (-1, 4)
    ).T
    alike = (np.hypot(x - x[:, None], y - y[:, None]) < 0.25 * size) & (
        np.abs(np.log(size / size[:, None])) < 0.2
    )
    order = np.argsort(-confidence, kind="stable")
    return order[~np.tril(alike[order][:, order], -1).any(1)].tolist()


def one_for_each_tag(rivals: Sequence[ReadPose]) -> list[ReadPose]:
    """Keep the pose that reads best, but never a piece of a tag, which gives part of a number."""
    scored = [(*best_number(readings), pose, readings) for pose, readings in rivals if readings]
    # An ear around a tag can pass for a larger tag of one or two digits, but hardly of more.
    wholes = [
        (len(n), pose.spot)
        for n, score, pose, _ in scored
        if score >= (0.25 if len(n) > 2 else 0.6)
    ]
    kept: list[ReadPose] = []
    for number, _, pose, readings in sorted(
        scored, key=lambda r: (-min(r[1], _SURE), -r[2].spot.confidence)
    ):
        spot = pose.spot
        piece = any(
            whole.size > (1.3 if digits > len(number) else 2.5) * spot.size
            and digits >= len(number)
            and _within(spot, whole, 0.6)
            for digits, whole in wholes
        )
        if not piece and not any(_overlap(spot, other.spot) for other, _ in kept):
            kept.append((pose, readings))
    return [
        (pose, readings)
        for pose, readings in kept
        if pose.spot.confidence >= _PLAINLY_A_TAG or _spells_a_number(readings)
    ]


def _spells_a_number(readings: tuple[Reading, ...]) -> bool:
    """Under either kind of camera, since which it is may not be known yet."""
    return any(best_number(readings, odds)[1] >= 0.7 for odds in (-math.inf, math.inf))


def _overlap(a: Spot, b: Spot) -> bool:
    """Two tags can touch, but something much smaller than a tag and on its neck is part of it."""
    small, large = (a, b) if a.size < b.size else (b, a)
    return _within(small, large, 0.8 if large.size > 3 * small.size else 0.45)


def _within(spot: Spot, other: Spot, widths: float) -> bool:
    return math.hypot(spot.x - other.x, spot.y - other.y) < widths * other.size
