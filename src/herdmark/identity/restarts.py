"""Noticing that an unset camera clock has started again, so that its times are used twice."""

from collections.abc import Iterable

_ELSEWHERE, _NEXT = 20, 5


def two_recordings(frames: Iterable[tuple[float, int]]) -> bool:
    """Whether the counters of frames (time, counter) in one run jump away and straight back."""
    counters = [counter for _, counter in sorted(set(frames))]
    return any(
        abs(b - a) > _ELSEWHERE and 0 < c - a < _NEXT
        for a, b, c in zip(counters, counters[1:], counters[2:], strict=False)
    )
