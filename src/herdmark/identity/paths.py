"""The chance that each stretch is each animal, from all the evidence, earlier and later.

Each animal takes one path along the links, and may be out of sight between them. Any number of
nameless pigs do the same, so no name is forced on a pig. A price on each stretch is adjusted, going
forwards and backwards in time, until its chances add up to one: one pig in a place, and each
animal in one place at a time.
"""

import math
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.tracks import Links

_SWEEPS = 12
_STEP = 2.0
_NAMELESS = 0.5
"""How many pigs without a known tag are expected, against one animal that is out of sight."""
_SLIP = 1e-4
"""The least chance that a track ends or begins anywhere, however sure its motion looks."""


@dataclass(frozen=True)
class Paths:
    animals: Array
    """Stretches by animals: the chance that it is she."""
    false: Array
    links: Array
    """The chance of each link."""


def find_paths(starts: Array, ends: Array, links: Links, evidence: Array) -> Paths:
    """`evidence` is stretches by animals: the log-odds that its tags give, against nameless."""
    own = np.pad(evidence, ((0, 0), (0, 1)))
    count, width = own.shape
    weights = np.log(links.chances)[:, None]
    appears, vanishes = (np.log(np.maximum(x, _SLIP)) for x in (links.appears, links.vanishes))
    false = np.log(links.false + 1e-30)
    pasts = _neighbours(links.after, links.before, weights, count)
    futures = _neighbours(links.before, links.after, weights, count)
    by_end = np.argsort(ends, kind="stable")
    gone = np.searchsorted(ends[by_end], starts - 1e-4).tolist()
    coming = np.searchsorted(starts, ends + 1e-4).tolist()

    # All are logarithms. `reach` has the paths up to and with a stretch, `onward` those after.
    reach, onward, prices = np.zeros((count, width)), np.zeros((count, width)), np.zeros(count)
    for sweep in range(_SWEEPS + 2):
        unseen, entered, later = np.zeros(width), count, np.zeros((count, width))
        for j in by_end[::-1].tolist():
            while entered > coming[j]:
                entered -= 1
                unseen = np.logaddexp(unseen, later[entered] + appears[entered])
                unseen[-1] = 0
            others, via = futures[j]
            onward[j] = np.logaddexp(np.logaddexp.reduce(later[others] + via), unseen + vanishes[j])
            later[j] = onward[j] + own[j] + prices[j]
        totals = np.logaddexp(0, np.logaddexp.reduce(later + appears[:, None]))
        totals[-1] = -math.log(_NAMELESS)

        unseen, left = np.zeros(width), 0
        for j in range(count):
            while left < gone[j]:
                unseen = np.logaddexp(unseen, reach[by_end[left]] + vanishes[by_end[left]])
                unseen[-1], left = 0, left + 1
            others, via = pasts[j]
            here = np.logaddexp(np.logaddexp.reduce(reach[others] + via), unseen + appears[j])
            here += own[j] + prices[j]
            if sweep <= _SWEEPS:
                chances = np.exp(np.minimum(here + onward[j] - totals, 50))
                named = np.minimum(chances[:-1], 1)
                total = chances.sum() + math.exp(false[j] + prices[j]) + 1e-30
                slope = max(1 - named @ named / total, 1e-3)
                step = min(max(-math.log(total) / slope, -_STEP - max(math.log(total), 0)), _STEP)
                totals[:-1] += np.log1p(named * math.expm1(max(step, -30)))
                prices[j] += step
                here += step
            reach[j] = here
    chances = np.exp(np.minimum(reach + onward - totals, 50))
    false = np.exp(false + prices)
    total = np.maximum(chances.sum(1) + false, 1)
    along = np.exp(np.minimum(reach[links.before] + weights + later[links.after] - totals, 50))
    along = along.sum(1) / np.maximum(total[links.before], total[links.after])
    return Paths(chances[:, :-1] / total[:, None], false / total, along)


def _neighbours(own: Array, other: Array, weights: Array, count: int) -> list[tuple[Array, Array]]:
    order = np.argsort(own, kind="stable")
    edges = np.searchsorted(own[order], np.arange(1, count))
    return list(zip(np.split(other[order], edges), np.split(weights[order], edges), strict=True))
