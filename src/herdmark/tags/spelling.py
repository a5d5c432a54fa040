"""From a digit or a blank in each column of a strip to whole numbers."""

from collections import defaultdict
from heapq import nlargest
from operator import itemgetter

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.tags import MAX_DIGITS

BLANK = 10
_SYMBOLS = "0123456789 "
_NEGLIGIBLE = 5e-4
_BEAM = 16


def spell(columns: Array) -> dict[str, float]:
    """The chance of each number, given the chances (columns by 11) of 0 to 9 and a blank.

    A digit that fills neighbouring columns counts once, as in connectionist temporal
    classification. Unlikely spellings are dropped along the way.
    """
    choices: list[list[tuple[str, float]]] = [[] for _ in columns]
    places, symbols = np.nonzero(columns > _NEGLIGIBLE)
    for place, index, chance in zip(
        places.tolist(), symbols.tolist(), columns[places, symbols].tolist(), strict=True
    ):
        choices[place].append((_SYMBOLS[index], chance))
    # A path is its digits so far, with a space at the end if its last column was blank.
    paths = [(" ", 1.0)]
    for column in choices:
        longer: dict[str, float] = {}
        for path, so_far in paths:
            for symbol, chance in column:
                if (both := so_far * chance) > _NEGLIGIBLE:
                    key = path if path[-1] == symbol else path.rstrip() + symbol
                    longer[key] = longer.get(key, 0) + both
        paths = (
            nlargest(_BEAM, longer.items(), itemgetter(1))
            if len(longer) > _BEAM
            else [*longer.items()]
        )
    numbers: dict[str, float] = defaultdict(float)
    for path, chance in paths:
        if 0 < len(number := path.rstrip()) <= MAX_DIGITS:
            numbers[number] += chance
    return dict(numbers)
