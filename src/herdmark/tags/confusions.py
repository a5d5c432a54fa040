"""How likely the reader is to take one number for another, from its measured errors."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from herdmark.core.arrays import Array
from herdmark.networks.runtime import WEIGHTS

MEASURED = WEIGHTS / "confusions.json"
VIEWS = {
    "upside down": ("0125689", "0125986", -1),
    "mirrored": ("01258", "01528", -1),
    "mirrored upside down": ("012358", "015328", 1),
}
"""The digits that look like digits that way round, what they look like, and in which order."""


@dataclass(frozen=True, eq=False)
class Confusions:
    """Chances for a legible tag, under a camera that may or may not mirror."""

    swapped: Array
    """10 by 10: that a digit is read as each."""
    dropped: Array
    """That each digit is missed."""
    added: Array
    """That each digit is read where there is none."""
    views: dict[str, float]
    """That a number which spells another some way round is read as that one."""

    def misreads(self, number: str) -> Iterator[tuple[str, float, str]]:
        """What one error can make of `number`, with its chance and its cause."""
        for place, digit in enumerate(number):
            before, after = number[:place], number[place + 1 :]
            for other in set("0123456789") - {digit}:
                chance = self.swapped[int(digit), int(other)]
                yield before + other + after, chance, f"{digit} read as {other}"
            yield before + after, self.dropped[int(digit)], f"{digit} missed"
        for place in range(len(number) + 1):
            for digit, chance in zip("0123456789", self.added, strict=True):
                yield number[:place] + digit + number[place:], chance, f"{digit} added"
        for view, seen in other_ways(number).items():
            yield seen, self.views[view], view

    def chances(self, number: str) -> Array:
        """That it is read as each number of its length, by any errors at all."""
        ways = {number: 1.0} | {seen: self.views[v] for v, seen in other_ways(number).items()}
        return sum(
            share * reduce(np.multiply.outer, self.swapped[list(map(int, seen))]).ravel()
            for seen, share in ways.items()
        ) + np.zeros(1)


def other_ways(number: str) -> dict[str, str]:
    """What it spells each way round that it spells something else."""
    spelled = {
        view: number.translate(str.maketrans(digits, looks))[::order]
        for view, (digits, looks, order) in VIEWS.items()
        if set(number) <= set(digits)
    }
    return {view: seen for view, seen in spelled.items() if seen != number}


@cache
def measured_confusions() -> Confusions:
    table = json.loads(MEASURED.read_text())
    swapped, dropped, added = (np.array(table[name]) for name in ("swapped", "dropped", "added"))
    return Confusions(swapped, dropped, added, table["views"])
