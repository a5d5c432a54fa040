"""What each animal did: how far she went, where she stayed, and whom she was near."""

from collections.abc import Iterator

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.tracks import PAUSE_S
from herdmark.tracks.floor import Polygon, inside
from herdmark.tracks.seconds import Seconds

_MOVING = 0.06
"""Lengths a second. Raising it misses slow steps; lowering it counts the shaking of boxes."""
_BREAK_S, _STAY_S = 10, 2
"""A visit or a contact ends after this long a break, and must last this long."""
_NEAR = 0.6
"""Lengths between two middles: flank to flank, or head to flank."""


def moving(seconds: Seconds) -> Array:
    """Seconds by animals: whether she is on her way to the next one."""
    gaps_s = np.diff(seconds.times, append=np.inf)[:, None]
    path = _steadied(seconds.centres)
    steps = np.linalg.norm(np.diff(path, axis=0, append=path[-1:]), axis=-1)
    return (gaps_s <= PAUSE_S) & (steps > _MOVING * seconds.lengths * np.minimum(gaps_s, PAUSE_S))


def distances(places: Array, on_the_move: Array) -> Array:
    """For each animal, in the unit of `places`."""
    steps = np.linalg.norm(np.diff(_steadied(places), axis=0), axis=-1)
    return np.where(on_the_move[:-1], steps, 0).sum(0, dtype=float)


def stays(seconds: Seconds, zone: Polygon) -> list[tuple[float, int]]:
    """For each animal, her seconds in the zone and her visits to it."""
    there = inside(seconds.centres, zone)
    return [_bouts(seconds, there[:, i], named) for i, named in enumerate(seconds.named.T)]


def contacts(
    seconds: Seconds, metres: Array | None, near_m: float | None
) -> Iterator[tuple[int, int, float, float, int]]:
    """For each pair that was named at once: their seconds so, those near each other, and bouts."""
    places = seconds.centres if near_m is None or metres is None else metres
    x, y, lengths = (
        np.ascontiguousarray(v.T) for v in (places[..., 0], places[..., 1], seconds.lengths)
    )
    for one in range(len(seconds.animals)):
        for other in range(one + 1, len(seconds.animals)):
            apart = np.hypot(x[one] - x[other], y[one] - y[other])
            if (both := ~np.isnan(apart)).any():
                near = apart < (near_m or _NEAR * (lengths[one] + lengths[other]) / 2)
                yield one, other, float(seconds.spans @ both), *_bouts(seconds, near, both)


def _bouts(seconds: Seconds, holds: Array, known: Array) -> tuple[float, int]:
    """Time in which it is not known whether a state holds does not end a bout of it."""
    broken_s = np.cumsum(seconds.spans * (known & ~holds))[holds]
    bouts = np.cumsum(np.diff(broken_s, prepend=-np.inf) >= _BREAK_S)
    lasted_s = np.bincount(bouts, seconds.spans[holds])
    return float(lasted_s.sum()), int((lasted_s >= _STAY_S - 0.01).sum())


def _steadied(places: Array) -> Array:
    """The median of three in a row, which takes out a box that slips for one frame."""
    before, now, after = places[:-2], places[1:-1], places[2:]
    middle = np.maximum(np.minimum(before, now), np.minimum(np.maximum(before, now), after))
    steadied = places.copy()
    np.copyto(steadied[1:-1], middle, where=~np.isnan(middle))
    return steadied
