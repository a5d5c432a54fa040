"""Working out, from its tags, whether a camera mirrors its picture."""

import math
from collections.abc import Sequence

from herdmark.core.odds import clamp, discounted, log_odds
from herdmark.core.tags import Reading
from herdmark.tags.verdict import best_number, likeliest

_PRIOR = -0.7
_LEGIBLE = 0.8
"""Smudges and misreads lean the wrong way, so only a tag this legible has a vote."""
_PER_TAG = 6.0
"""The most log-odds that one vote may carry."""
_SLIGHT = 1.5
"""A lean of this size may be a quirk of the typeface, and counts half."""
_REPEATS = 12
"""Reads of one number are not independent, so only this many of them add certainty."""
_SETTLED = 16.0
_CERTAIN = 8.0
"""The most log-odds that a camera counts for."""


class Mirroring:
    """The evidence on one camera. `known` overrides it.

    Each number leans one way by the mean of its votes, and weighs as the root of their count. So
    neither one pig that lies still nor a scatter of rare misreads can outvote the herd.
    """

    def __init__(self, known: bool | None = None) -> None:
        self._known = known
        self._votes: dict[str, tuple[float, int]] = {}
        self._lean = self._weight = 0.0
        self._independent = 0

    def add(self, readings: Sequence[Reading]) -> None:
        number, vote = _vote(readings)
        if number:
            total, count = self._votes.get(number, (0.0, 0))
            self._votes[number] = total + vote, count + 1
            self._lean += (total + vote) / math.sqrt(count + 1) - total / math.sqrt(count or 1)
            self._weight += math.sqrt(count + 1) - math.sqrt(count)
            self._independent += count < _REPEATS

    @property
    def settled(self) -> bool:
        return self._known is not None or abs(self._log_odds) >= _SETTLED

    @property
    def discovered(self) -> bool:
        """Whether the tags, and not the user, have shown that the camera mirrors."""
        return self._known is None and self._log_odds > log_odds(0.95)

    def apart_from(self, readings: Sequence[Reading]) -> float:
        """The log-odds that the camera mirrors, leaving out a tag that has been added."""
        if self._known is not None:
            return math.inf if self._known else -math.inf
        return clamp(self._log_odds - _vote(readings)[1], _CERTAIN)

    @property
    def _log_odds(self) -> float:
        lean = discounted(self._lean / (self._weight or 1), _SLIGHT)
        return _PRIOR + lean * math.sqrt(self._independent)


def _vote(readings: Sequence[Reading]) -> tuple[str, float]:
    """A tag's likeliest number, and its log-odds of being mirrored. 1, 88 and 101 cannot tell."""
    number, _ = best_number(readings)
    legible = sum(reading.weight * likeliest(reading.numbers)[1] for reading in readings)
    if legible < _LEGIBLE or (number == number[::-1] and set(number) <= set("018")):
        return "", 0.0
    mirrored = sum(reading.weight for reading in readings if reading.mirrored)
    return number, clamp(log_odds(mirrored), _PER_TAG)
