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

_SWEEPS = 6
_STEP = 2.0
_NAMELESS = 0.5
"""How many pigs without a known tag are expected, against one animal that is out of sight."""
_SLIP = 1e-4
"""The least chance that a track ends or begins anywhere, however sure its motion looks."""
_MOST_DRIFT = 12
"""Lowering a price magnifies the rounding in the totals. At e to this power, they are redone."""
_add = np.logaddexp


@dataclass(frozen=True)
class Paths:
    animals: Array
    """Stretches by animals: the chance that it is she."""
    false: Array
    links: Array
    """The chance of each link."""


def find_paths(starts: Array, ends: Array, links: Links, evidence: Array) -> Paths:
    """`evidence` is stretches by animals: the log-odds that its tags give, against nameless."""
    sums = _Sums(starts, ends, links, evidence)
    for _ in range(_SWEEPS):
        sums.backwards()
        sums.forwards()
    sums.backwards()
    return sums.paths()


class _Sums:
    """The summed weights of paths, as logarithms, by animal. The last column is the nameless."""

    def __init__(self, starts: Array, ends: Array, links: Links, evidence: Array) -> None:
        self._own, self._links = np.pad(evidence, ((0, 0), (0, 1))), links
        """With its price."""
        count, width = self._own.shape
        self._weights, self._false = np.log(links.chances)[:, None], np.log(links.false + 1e-30)
        self._appears = np.log(np.maximum(links.appears, _SLIP))
        self._vanishes = np.log(np.maximum(links.vanishes, _SLIP))
        self._pasts = _neighbours(links.after, links.before, self._weights, count)
        self._futures = _neighbours(links.before, links.after, self._weights, count)
        self._by_end = np.argsort(ends, kind="stable").tolist()
        self._gone = np.searchsorted(np.sort(ends), starts - 1e-4).tolist()
        self._coming = np.searchsorted(starts, ends + 1e-4)
        # Paths up to and with a stretch; those after it; and those with and after it.
        self._reach, self._onward, self._later = np.zeros((3, count, width))
        self._hidden = np.zeros((count + 1, width))
        """The paths of an animal that is out of sight until this stretch starts, or longer."""

    def backwards(self) -> None:
        hidden, later, entered = self._hidden, self._later, len(self._own)
        for j in reversed(self._by_end):
            entered = self._enter(entered, int(self._coming[j]))
            others, via = self._futures[j]
            onward = _add(_add.reduce(later[others] + via), hidden[entered] + self._vanishes[j])
            self._onward[j], later[j] = onward, onward + self._own[j]
        self._enter(entered, 0)

    def _enter(self, entered: int, first: int) -> int:
        for j in range(entered - 1, first - 1, -1):
            self._hidden[j, :-1] = _add(self._hidden[j + 1], self._later[j] + self._appears[j])[:-1]
        return min(entered, first)

    def forwards(self) -> None:
        reach, unseen, left = self._reach, np.zeros(self._own.shape[1]), 0
        drift = np.full(len(unseen) - 1, np.inf)
        for j, (others, via) in enumerate(self._pasts):
            for done in self._by_end[left : self._gone[j]]:
                unseen[:-1] = _add(unseen, reach[done] + self._vanishes[done])[:-1]
            left = self._gone[j]
            if drift.max(initial=0) > _MOST_DRIFT or not j:
                totals, drift = self._totals(j, unseen), np.zeros_like(drift)
            here = _add(_add.reduce(reach[others] + via), unseen + self._appears[j]) + self._own[j]
            chances = np.exp(np.minimum(here + self._onward[j] - totals, 50))
            named = np.minimum(chances[:-1], 1)
            total = chances.sum() + math.exp(min(self._false[j], 50)) + 1e-30
            slope = max(1 - named @ named / total, 1e-3)
            step = min(max(-math.log(total) / slope, -_STEP - max(math.log(total), 0)), _STEP)
            change = np.log1p(named * math.expm1(max(step, -30)))
            totals[:-1] += change
            drift -= np.minimum(change, 0)
            reach[j] = here + step
            self._own[j] += step
            self._false[j] += step

    def _totals(self, j: int, unseen: Array) -> Array:
        """Of all paths, by where each is as stretch `j` starts: unseen, on a stretch or a link."""
        links, running = self._links, np.flatnonzero(self._coming[:j] > j)
        crossing = np.flatnonzero((links.before < j) & (links.after >= j))
        along = self._reach[links.before[crossing]] + self._later[links.after[crossing]]
        vanishing = self._reach[running] + self._hidden[self._coming[running]]
        parts = along + self._weights[crossing], vanishing + self._vanishes[running, None]
        totals = _add.reduce(np.vstack([unseen + self._hidden[j], *parts]))
        totals[-1] = -math.log(_NAMELESS)
        return totals

    def paths(self) -> Paths:
        links, totals = self._links, self._totals(0, np.zeros(self._own.shape[1]))
        chances = np.exp(np.minimum(self._reach + self._onward - totals, 50))
        false = np.exp(np.minimum(self._false, 50))
        total = np.maximum(chances.sum(1) + false, 1)
        along = self._reach[links.before] + self._weights + self._later[links.after] - totals
        along = np.exp(np.minimum(along, 50)).sum(1)
        along /= np.maximum(total[links.before], total[links.after])
        return Paths(chances[:, :-1] / total[:, None], false / total, along)


def _neighbours(own: Array, other: Array, weights: Array, count: int) -> list[tuple[Array, Array]]:
    order = np.argsort(own, kind="stable")
    edges = np.searchsorted(own[order], np.arange(1, count))
    return list(zip(np.split(other[order], edges), np.split(weights[order], edges), strict=True))
