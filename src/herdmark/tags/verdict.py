"""Weighing the ways of reading a tag into one chance for each number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.odds import chance, discounted, log_odds
from herdmark.core.tags import Reading

AT_ODDS = 0.06
"""A tag that fits its camera's mirroring less than this is probably misread either way."""
_REVERSIBLE = frozenset("01689")
_SLIGHT = 4.0
"""Log-odds of this size count half."""


def weigh(readings: Sequence[Reading], mirror_log_odds: float) -> tuple[dict[str, float], Reading]:
    """The chance of each number, and the reading that does most for the likeliest.

    `mirror_log_odds` is what is known of the camera apart from this tag.
    """
    numbers, weights = _summed(readings, mirror_log_odds)
    best, _ = likeliest(numbers)
    _, chosen = max(
        zip(weights, readings, strict=True),
        key=lambda pair: pair[0] * pair[1].numbers.get(best, 1e-6),
    )
    return numbers, chosen


def _summed(
    readings: Sequence[Reading], mirror_log_odds: float
) -> tuple[dict[str, float], list[float]]:
    """The chance of each number, and the weight of each reading."""
    mirrored = chance(mirror_log_odds)
    weights = [
        reading.weight * (mirrored if reading.mirrored else 1 - mirrored) for reading in readings
    ]
    total = max(sum(weights), AT_ODDS)
    numbers: dict[str, float] = {}
    for reading, weight in zip(readings, weights, strict=True):
        for number, share in reading.numbers.items():
            numbers[number] = numbers.get(number, 0) + share * weight / total
    return numbers, weights


def merged(readings: Iterable[Reading]) -> tuple[Reading, ...]:
    """One reading for each way round, from those of several looks. They weigh as their mean."""
    weights: dict[tuple[bool, bool], float] = defaultdict(float)
    sums: dict[tuple[bool, bool], dict[str, float]] = defaultdict(dict)
    for reading in readings:
        weights[way := (reading.upside_down, reading.mirrored)] += reading.weight
        for number, share in reading.numbers.items():
            sums[way][number] = sums[way].get(number, 0) + share * reading.weight
    total = sum(weights.values())
    return tuple(
        Reading(*way, weight / total, {n: p / (weight or 1) for n, p in sums[way].items()})
        for way, weight in weights.items()
    )


def condensed(readings: Sequence[Reading], most: int = 4) -> tuple[Reading, ...]:
    """One reading for each kind of camera, with only its likeliest numbers. They weigh alike."""
    return tuple(
        replace(
            own,
            weight=round(own.weight, 5),
            numbers={
                n: round(p, 4) for n, p in Counter(own.numbers).most_common(most) if p > 0.002
            },
        )
        for own in merged(replace(reading, upside_down=False) for reading in readings)
    )


def wary_of_turning(readings: Sequence[Reading]) -> tuple[Reading, ...]:
    """Discount slight evidence on which way is up, if the number is another one upside down.

    A pin or a neck gives strong evidence. Anything weaker comes from quirks of the typeface, which
    differ from one maker to the next.
    """
    number, _ = best_number(readings)
    down = sum(reading.weight for reading in readings if reading.upside_down)
    turned = number[::-1].translate(str.maketrans("69", "96"))
    if set(number) - _REVERSIBLE or turned == number or not 1e-6 < down < 1 - 1e-6:
        return tuple(readings)
    wary = chance(discounted(log_odds(down), _SLIGHT))
    scales = (1 - wary) / (1 - down), wary / down
    return tuple(replace(r, weight=r.weight * scales[r.upside_down]) for r in readings)


def best_number(readings: Sequence[Reading], mirror_log_odds: float = 0) -> tuple[str, float]:
    """The likeliest, and its chance. By default nothing is known of the camera."""
    return likeliest(_summed(readings, mirror_log_odds)[0])


def likeliest(numbers: Mapping[str, float]) -> tuple[str, float]:
    return max(numbers.items(), key=itemgetter(1), default=("", 0.0))


def digit_chances(numbers: Mapping[str, float]) -> Array:
    """For each place of the likeliest number, the chances of 0 to 9. Doubt is spread evenly."""
    places = len(likeliest(numbers)[0])
    table = [[0.0] * 10 for _ in range(places)]
    for number, share in numbers.items():
        if len(number) == places:
            for row, digit in zip(table, number, strict=True):
                row[int(digit)] += share
    known = np.reshape(table, (places, 10))
    return np.asarray(known + (1 - known.sum(1, keepdims=True)) / 10)
