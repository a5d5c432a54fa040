"""From a digit or a blank in each column of a strip to whole numbers."""

from collections import defaultdict

from herdmark.core.arrays import Array
from herdmark.core.tags import MAX_DIGITS

BLANK = 10
_NEGLIGIBLE = 4e-4


def spell(columns: Array) -> dict[str, float]:
    """The chance of each number, given the chances (columns by 11) of 0 to 9 and a blank.

    A digit that fills neighbouring columns counts once, as in connectionist temporal
    classification. Spellings are dropped as they become negligible.
    """
    paths = {("", BLANK): 1.0}
    for column in columns.tolist():
        symbols = [(symbol, chance) for symbol, chance in enumerate(column) if chance > _NEGLIGIBLE]
        longer: dict[tuple[str, int], float] = defaultdict(float)
        for (text, last), so_far in paths.items():
            for symbol, chance in symbols:
                if (both := so_far * chance) > _NEGLIGIBLE:
                    longer[text if symbol in (last, BLANK) else text + str(symbol), symbol] += both
        paths = longer
    numbers: dict[str, float] = defaultdict(float)
    for (text, _), chance in paths.items():
        if 0 < len(text) <= MAX_DIGITS:
            numbers[text] += chance
    return dict(numbers)
