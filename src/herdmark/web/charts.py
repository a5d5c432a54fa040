"""An animal's history laid out for drawing. Places and lengths are shares of the chart."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from herdmark.core.times import DAY_S
from herdmark.review.history import TIMELINE_DAYS, DayTotals, History, Stay

_LEAST_NAMED_S = 60


class Mark(NamedTuple):
    left: float
    width: float
    stay: Stay


class Trend(NamedTuple):
    title: str
    unit: str
    first: date
    last: date
    top: float
    bars: list[tuple[int, float]]
    """A day's place, and its value. A day on which she was not observed has none."""


def timeline(history: History) -> list[tuple[date, list[Mark]]]:
    """Latest day first."""
    if not history.until:
        return []
    days = (history.until - timedelta(n) for n in range(TIMELINE_DAYS))
    rows = {day: list[Mark]() for day in days if day >= history.days[0].day}
    for stay in history.timeline:
        at = stay.start
        left = (at.hour * 3600 + at.minute * 60 + at.second) / DAY_S
        rows.get(at.date(), []).append(Mark(left, stay.seconds / DAY_S, stay))
    return list(rows.items())


def trends(days: list[DayTotals]) -> Iterator[Trend]:
    measures = {
        ("At the feeder", "min"): {d.day: d.feeder_s / 60 for d in days if d.visits},
        ("Logged intake", "kg"): {d.day: d.intake_kg for d in days if d.intake_kg is not None},
        ("On the move, of the time that she was named", "%"): {
            d.day: 100 * d.active_s / d.named_s for d in days if d.named_s >= _LEAST_NAMED_S
        },
    }
    for (title, unit), values in measures.items():
        if values:
            last = days[-1].day
            first = max(days[0].day, last - timedelta(365))
            first = min(first, last - timedelta(TIMELINE_DAYS - 1))
            bars = [((day - first).days, value) for day, value in values.items() if day >= first]
            yield Trend(
                title, unit, first, last, max([0, *(value for _, value in bars)]) or 1, bars
            )
