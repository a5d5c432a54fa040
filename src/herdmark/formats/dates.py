"""Dates and times as people type them. Day and month are never swapped silently."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path

from dateutil import parser

from herdmark.core.errors import HerdmarkError
from herdmark.core.times import DAY_S

_CLOCK = re.compile(
    r"(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?:([ap])\.?m\.?)?\s*(Z|UTC|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)


def date_readings(text: str) -> dict[bool, date]:
    """What `text` can mean, by whether the day comes before the month. Empty if it is no date."""
    if re.fullmatch("[3-6][0-9]{4}", text):  # a spreadsheet's count of days
        return dict.fromkeys((True, False), date(1899, 12, 30) + timedelta(int(text)))
    numeric = re.match(r"([0-9]{1,2})([-/. ]) ?([0-9]{1,2})[-/. ]", text)
    readings = {}
    for day_first in (True, False):
        try:
            # Two defaults show up a date that lacks its day, month or year.
            one, other = (
                parser.parse(
                    text, default=default, dayfirst=day_first and bool(numeric), ignoretz=True
                ).date()
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
            )
        except ValueError, OverflowError:
            continue
        as_asked = not numeric or (
            one.day == int(numeric[1 if day_first else 3]) and (day_first or numeric[2] != ".")
        )
        if one == other and as_asked:
            readings[day_first] = one
    return readings


def settle_dates(
    path: Path, lines: Mapping[str, int], day_first: bool | None = None, advice: str = ""
) -> dict[str, date]:
    """The date that each text means, given its line, taking the whole file to use one order."""
    readings = {text: date_readings(text) for text in sorted(lines, key=lines.__getitem__)}
    allowed = {True, False} if day_first is None else {day_first}
    orders = allowed.intersection(*(reading for reading in readings.values() if reading))
    days = {}
    for text, reading in readings.items():
        meanings = {day for order, day in reading.items() if order in (orders or allowed)}
        if len(meanings) != 1:
            cause = "could be day/month or month/day" if meanings else "is not a date"
            raise HerdmarkError(
                f"{path}, line {lines[text]}: {text!r} {cause}; write it as year-month-day{advice}"
            )
        days[text] = meanings.pop()
    return days


def split_moment(text: str) -> tuple[str, time]:
    """The date's text, which may be empty, and the time of day. Raises ValueError."""
    if (colon := text.find(":")) > 0:
        hour = colon - 1 - (colon > 1 and text[colon - 2].isdigit())
        if (clock := _time_of_day(text[hour:])) and not text[hour - 1 : hour].isdigit():
            return sys.intern(text[:hour].rstrip("Tt ,")), clock
    elif re.fullmatch(r"\d{4}-\d\d-\d\d", text):  # how a workbook gives midnight
        return text, time()
    elif serial := re.fullmatch(r"(0|[3-6][0-9]{4})(?:[.,]([0-9]+))?", text):
        elapsed = timedelta(seconds=min(round(float(f"0.{serial[2] or 0}") * DAY_S), DAY_S - 1))
        return serial[1].lstrip("0"), (datetime.min + elapsed).time()
    raise ValueError(f"expected a time such as 2026-03-02 06:14:07, but found {text!r}")


@lru_cache(100_000)
def _time_of_day(text: str) -> time | None:
    if match := _CLOCK.fullmatch(text):
        hour, rest, half, offset = match.groups(default="")
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        with suppress(ValueError):
            return time.fromisoformat(f"{hours:02}{rest}{offset.upper().replace('UTC', 'Z')}")
    return None
