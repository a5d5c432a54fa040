"""Choosing tag numbers that are hard to confuse."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from herdmark.tags.confusions import Confusions, other_ways

_ONE_ERROR = 1.0
"""What a number pays, beside its measured chances, for being one error away from another."""
_OWN_ERRORS = 0.002
"""How much a number's own misreads count against it, though they spell nobody else."""


def choose(
    count: int, digits: int, taken: Collection[str], confusions: Confusions
) -> tuple[list[str], bool]:
    """Up to `count` numbers, the best first, and whether all are two errors from any other.

    None is in `taken`, starts with 0, or spells another number when it is turned or mirrored.
    """
    numbers = [str(n).zfill(digits) for n in range(10**digits)]
    right = np.diag(confusions.swapped)[np.indices((10,) * digits).reshape(digits, -1)].prod(0)
    barred = [number[0] == "0" or bool(other_ways(number)) for number in numbers]
    costs = np.where(barred, np.inf, _OWN_ERRORS * (1 - right))
    backwards = replace(confusions, swapped=confusions.swapped.T)

    def keep_away_from(number: str) -> None:
        for near, _, _ in confusions.misreads(number):
            if len(near) == digits:
                costs[int(near)] += _ONE_ERROR
        if len(number) == digits:
            costs[:] += confusions.chances(number) + backwards.chances(number)
            costs[int(number)] = np.inf

    for number in taken:
        keep_away_from(number)
    chosen, apart = list[str](), True
    while len(chosen) < count and (cost := costs[best := int(costs.argmin())]) < np.inf:
        chosen.append(numbers[best])
        apart &= bool(cost < _ONE_ERROR)
        keep_away_from(numbers[best])
    return chosen, apart
