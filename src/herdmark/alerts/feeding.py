"""Who has not fed, and who feeds far less than she used to."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array

_HABIT_DAYS, _FEWEST_DAYS = 14, 2
_SPELLS = 1, 2, 3
"""A slighter drop shows over several days."""
_SPREADS, _SHARE = 4.0, 0.6
"""A drop is so many of her day-to-day spreads, and to less than this share of her habit."""
_HERD_DAYS = 10
"""The herd's spread counts as so many days of her own."""
_USUAL_SPREAD = 0.25


@dataclass(frozen=True)
class Drop:
    day: int
    days: int
    amount: float
    habit: float


def fasts(fed: Array) -> Iterator[int]:
    """The first day of each fast. `fed` is her amount on each day, or NaN where it is not known."""
    (known,) = np.nonzero(fed == fed)
    empty = fed[known] == 0
    yield from known[empty & ~np.r_[False, empty[:-1]]].tolist()


def herd_spread(fed: Array) -> float:
    """How an animal's days vary about her median, as a logarithm. `fed` is animals by days."""
    steps = [np.diff(np.log(own[own > 0])) for own in fed]
    sizes = np.abs(np.concatenate([np.zeros(0), *steps]))
    own = float(np.quantile(sizes, 0.8)) / 1.81 if len(sizes) else 0
    return (own * len(sizes) + _USUAL_SPREAD * _HERD_DAYS) / (len(sizes) + _HERD_DAYS)


def drops(fed: Array, spread: float) -> Iterator[Drop]:
    """One for each spell. Days of a spell do not become her habit, nor does a fast."""
    habit: list[float] = []
    lately: list[float] = []
    low = False
    for day in np.flatnonzero(fed == fed).tolist():
        if not fed[day]:
            low = True
            continue
        lately.append(float(np.log(fed[day])))
        if low and habit and lately[-1] < np.median(habit[-_HABIT_DAYS:]) + np.log(_SHARE):
            if len(lately) > _HABIT_DAYS:  # so this is her habit now
                habit, lately, low = lately, [], False
            continue
        if low:
            lately, low = lately[-1:], False
        for days in _SPELLS[: len(lately)]:
            before = (habit + lately[:-days])[-_HABIT_DAYS:]
            if len(before) >= _FEWEST_DAYS and _is_drop(lately[-days:], before, spread):
                amount, usual = np.exp(lately[-days:]).mean(), np.exp(np.median(before))
                yield Drop(day, days, float(amount), float(usual))
                habit, lately, low = before, [], True
                break
        habit, lately = habit + lately[: 1 - len(_SPELLS)], lately[1 - len(_SPELLS) :]


def _is_drop(spell: list[float], before: list[float], herd: float) -> bool:
    own = float(np.var(before)) * len(before)
    spread = ((own + herd**2 * _HERD_DAYS) / (len(before) - 1 + _HERD_DAYS)) ** 0.5
    noise = spread * (1 / len(spell) + 1 / len(before)) ** 0.5
    fall = float(np.median(before) - np.mean(spell))
    return fall > max(_SPREADS * noise, -np.log(_SHARE))
