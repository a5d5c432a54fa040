"""From a digit or a blank in each column of a strip to whole numbers."""

from collections import defaultdict
from operator import itemgetter

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.tags import MAX_DIGITS

BLANK = 10
_SYMBOLS = "0123456789 "
_NEGLIGIBLE = 5e-4
_BEAM = 16
_CHANCE = itemgetter(1)


def spell(columns: Array, weight: float = 1) -> dict[str, float]:
    """The chance of each number, given the chances (columns by 11) of 0 to 9 and a blank.

    A digit that fills neighbouring columns counts once, as in connectionist temporal
    classification. Unlikely spellings are dropped along the way, and sooner if the outcome will
    count for a `weight` below 1.
    """
    least = _NEGLIGIBLE / max(weight, _NEGLIGIBLE)
    choices: list[list[tuple[str, float]]] = [[] for _ in columns]
    places, symbols = np.nonzero(columns > least)
    for place, index, chance in zip(
        places.tolist(), symbols.tolist(), columns[places, symbols].tolist(), strict=True
    ):
        choices[place].append((_SYMBOLS[index], chance))
    # A path is its digits so far, with a space at the end if its last column was blank.
    paths = [(" ", 1.0)]
    for column in choices:
        longer: dict[str, float] = {}
        column.sort(key=_CHANCE, reverse=True)
        for path, so_far in paths:
            last, digits = path[-1], path.rstrip()
            for symbol, chance in column:
                if (both := so_far * chance) <= least:
                    break
                key = path if symbol == last else digits + symbol
                longer[key] = longer.get(key, 0) + both
        paths = sorted(longer.items(), key=_CHANCE, reverse=True)[:_BEAM]
    numbers: dict[str, float] = defaultdict(float)
    for path, chance in paths:
        if 0 < len(number := path.rstrip()) <= MAX_DIGITS:
            numbers[number] += chance
    return dict(numbers)
