"""When a station's sensors saw nothing, though by its own habit they should have."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from herdmark.core.times import DAY_S

_DOWN, _DOUBTFUL = 1e-5, 3e-4
"""How rarely chance alone may give a silence that is an alert, and one that withholds others."""
_REFERENCE_DAYS = 7
_SHORTEST_S = 1800
_DAILY = 3
"""A station with this many visits a day is down if it is silent for longer than a day."""
_FEWEST_VISITS = 4


@dataclass(frozen=True)
class Silence:
    start: float
    end: float
    sure: bool = True


def empty_spells(spans: Sequence[tuple[float, float]], now: float) -> Iterator[Silence]:
    """Times with no visit, in whose hours the days before had many. `spans` are in order."""
    starts = [start for start, _ in spans]
    for (_, start), end in zip(spans, [*starts[1:], now], strict=True):
        if end - start < _SHORTEST_S:
            continue
        length_s = min(end - start, DAY_S)
        earlier = [start - back * DAY_S for back in range(1, _REFERENCE_DAYS + 1)]
        counts = [
            bisect_left(starts, at + length_s) - bisect_right(starts, at)
            for at in earlier
            if at + length_s > starts[0]
        ] or [0]
        # Animals come in crowds, so one busy day must not speak for the rest.
        total = min(sum(counts), float(np.median(counts)) * len(counts))
        chance = (len(counts) / (len(counts) + 1)) ** total
        if chance < _DOWN or (end - start > DAY_S and total >= _DAILY * len(counts)):
            yield Silence(start, end)
        elif chance < _DOUBTFUL or end - start > DAY_S:
            yield Silence(start, end, sure=False)


def failing_runs(successes: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """The first place, and the one past the last, of each run of failures too long for chance."""
    hits = misses = place = 0
    for success, run in groupby(successes):
        length = len(list(run))
        if success:
            hits += length
        elif hits and length >= _FEWEST_VISITS and none_in(length, hits + 1, misses + 1) < _DOWN:
            yield place, place + length
        else:
            misses += length
        place += length


def none_in(trials: float, hits: float, misses: float) -> float:
    """The chance of no hit in so many trials, at a rate known only from these counts."""
    gamma, both = math.lgamma, hits + misses
    return math.exp(gamma(misses + trials) - gamma(misses) + gamma(both) - gamma(both + trials))
