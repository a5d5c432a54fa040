"""Working out, from its tags, whether a camera mirrors its picture."""

import math
from collections import defaultdict
from collections.abc import Sequence

from herdmark.core.odds import clamp, log_odds
from herdmark.core.tags import Reading
from herdmark.tags.verdict import likeliest, weigh

_PRIOR = -0.7
_PER_TAG = 5.0
"""The most that one read may add to the log-odds."""
_REPEATS = 4
"""Reads of one number share its typeface's quirks, so only this many of them add weight."""
_SETTLED = 12.0
_CERTAIN = 8.0
"""The most that a camera counts for, so that a tag that plainly disagrees is left unread."""


class Mirroring:
    """The evidence on one camera. `known` overrides it."""

    def __init__(self, known: bool | None = None) -> None:
        self._known = known
        self._by_number: dict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))
        self._log_odds = _PRIOR

    def add(self, readings: Sequence[Reading]) -> None:
        number, vote = _vote(readings)
        if number:
            before = self._weight(number)
            total, count = self._by_number[number]
            self._by_number[number] = total + vote, count + 1
            self._log_odds += self._weight(number) - before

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

    def _weight(self, number: str) -> float:
        total, count = self._by_number[number]
        return total / max(count, 1) * math.sqrt(min(count, _REPEATS))


def _vote(readings: Sequence[Reading]) -> tuple[str, float]:
    """A tag's likeliest number, and its log-odds of being mirrored. A smudge has no vote."""
    number, share = likeliest(weigh(readings, 0)[0])
    if share < 0.35:
        return "", 0.0
    return number, clamp(
        log_odds(sum(reading.weight for reading in readings if reading.mirrored)), _PER_TAG
    )
