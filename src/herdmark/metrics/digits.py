"""Scoring numbers digit by digit."""

from collections.abc import Iterator
from functools import cache

from herdmark.core.arrays import Array

NO_DIGIT = 10


def aligned(true: str, read: str) -> Iterator[tuple[int, int]]:
    """Each true digit with what it was read as, by the fewest edits. Either may be `NO_DIGIT`."""

    @cache
    def best(i: int, j: int) -> tuple[int, tuple[tuple[int, int], ...]]:
        steps = [(1, 1), (1, 0), (0, 1)]
        ways = []
        for down, across in ((d, a) for d, a in steps if i + d <= len(true) and j + a <= len(read)):
            pair = int(true[i]) if down else NO_DIGIT, int(read[j]) if across else NO_DIGIT
            edits, rest = best(i + down, j + across)
            ways.append((edits + (pair[0] != pair[1]), (pair, *rest)))
        return min(ways, key=lambda way: way[0], default=(0, ()))

    return iter(best(0, 0)[1])


def edits(true: str, read: str) -> int:
    return sum(a != b for a, b in aligned(true, read))


def tally(confusions: Array, true: str, read: str) -> None:
    """Count each true digit (row) under what it was read as."""
    for pair in aligned(true, read):
        confusions[pair] += 1
