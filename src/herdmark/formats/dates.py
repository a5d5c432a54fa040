"""Dates as people type them. Day and month are never swapped silently."""

import re
from collections.abc import Collection
from datetime import date, datetime, timedelta

from dateutil import parser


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
        except (ValueError, OverflowError):
            continue
        as_asked = not numeric or (
            one.day == int(numeric[1 if day_first else 3]) and (day_first or numeric[2] != ".")
        )
        if one == other and as_asked:
            readings[day_first] = one
    return readings


def possible_orders(readings: Collection[dict[bool, date]]) -> set[bool]:
    """The orders of day and month under which every one of a file's dates makes sense."""
    return {True, False}.intersection(*readings)
