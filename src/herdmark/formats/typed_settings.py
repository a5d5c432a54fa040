"""Settings as people type them: other letter case, decimal commas, and dates in any spelling."""

import re
from datetime import date
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BeforeValidator

from herdmark.formats.dates import date_readings

_SLIPS = {
    r"=\s*-?\d+,\d": "write a decimal point, not a comma",
    r"=\s*\d+[./]\d+[./]\d": "write a date as year-month-day",
    r"=\s*(True|TRUE|False|FALSE)\b": "write true and false in small letters",
    "[\u201c\u201d\u201e\u2018\u2019]": "use straight quotation marks",
    "\xa0": "it has a no-break space",
    r'=\s*".*\\': "put a path with backslashes in single quotation marks",
    r"=\s*[^\s\"'\[{]": "put text in quotation marks",
}


def slip_in(text: str, error: ValueError) -> str:
    """Advice on the line that is not TOML. It must not repeat that, which may hold a password."""
    lines, place = text.split("\n"), re.search(r"at line (\d+)", str(error))
    line = lines[int(place[1]) - 1 if place else -1]
    return next((f"; {advice}" for slip, advice in _SLIPS.items() if re.search(slip, line)), "")


def in_small_letters(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    plain = {key.lower(): value for key, value in table.items()}
    if len(plain) < len(table):
        raise ValueError("a setting is given twice, in different letter case")
    return plain


def _with_a_point(number: Any) -> Any:
    if isinstance(number, str) and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", number):
        raise ValueError(f"{number} could be thousands or decimals; write it without a comma")
    return number.replace(",", ".") if isinstance(number, str) else number


def _a_zone(name: Any) -> Any:
    if isinstance(name, str):
        try:
            return ZoneInfo(name)
        except LookupError, ValueError, OSError:
            wanted = name.strip().replace(" ", "_").lower()
            if not (known := [zone for zone in available_timezones() if zone.lower() == wanted]):
                raise ValueError("expected a time zone such as Europe/Berlin") from None
            return known[0]
    return name


def _a_day(text: Any) -> Any:
    days = set(date_readings(text).values()) if isinstance(text, str) else set()
    if len(days) > 1:
        raise ValueError(f"{text!r} could be day/month or month/day; write it as year-month-day")
    return days.pop() if days else text


Number = Annotated[float, BeforeValidator(_with_a_point)]
Zone = Annotated[ZoneInfo, BeforeValidator(_a_zone)]
Day = Annotated[date, BeforeValidator(_a_day)]
