"""Chances and their logarithmic odds."""

import math
from typing import NamedTuple

from herdmark.core.errors import HerdmarkError


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        z, count = 1.96, self.whole
        middle = self.part + z**2 / 2
        reach = z * math.sqrt(self.part * (count - self.part) / count + z**2 / 4)
        return (middle - reach) / (count + z**2), (middle + reach) / (count + z**2)


def chance(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-9), 1 - 1e-9)
    return math.log(chance / (1 - chance))


def clamp(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def discounted(evidence: float, slight: float) -> float:
    """Log-odds that count half if `slight`, next to nothing if weaker, and fully if strong."""
    return evidence**3 / (evidence**2 + slight**2)


def checked_chance(confidence: float) -> float:
    if not 0 <= confidence <= 1:
        raise HerdmarkError(f"a confidence must lie between 0 and 1, not {confidence}")
    return confidence
