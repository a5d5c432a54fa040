"""Reading a roster from a CSV file or a workbook."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from herdmark.core.errors import HerdmarkError
from herdmark.core.roster import RosterEntry
from herdmark.core.tags import COLOURS, MAX_DIGITS
from herdmark.formats.dates import date_readings, possible_orders
from herdmark.formats.sheets import Row, read_rows

_COLUMNS = {
    "tag": ("ear tag", "tag number", "tag no"),
    "animal": (),
    "colour": ("color", "tag colour", "tag color"),
    "pen": (),
    "from": (),
    "to": (),
}


def load_roster(path: Path) -> list[RosterEntry]:
    rows = read_rows(path, _COLUMNS, "tag")
    if not rows:
        raise HerdmarkError(f"{path}: the roster lists no tags")
    days = _days(path, rows)
    entries: dict[RosterEntry, None] = {}
    for row in rows:
        entry = _entry(f"{path}, line {row.line}", row, days)
        if entry in entries and entry.animal is None:  # pen-mates that share a number
            entry = replace(entry, animal=f"{entry.tag} (line {row.line})")
        entries[entry] = None
    return list(entries)


def _entry(where: str, row: Row, days: dict[str, date]) -> RosterEntry:
    cells = row.cells
    # Spreadsheets guard text as '007 or ="007", and turn 26 into 26.0.
    tag = re.fullmatch(
        f"""(?:'|=")?([0-9]{{1,{MAX_DIGITS}}})(?:[.,]00?)?"?""", cells.get("tag", "")
    )
    if not tag:
        raise HerdmarkError(
            f"{where}: expected a tag of 1 to {MAX_DIGITS} digits, "
            f"but found {cells.get('tag', '')!r}"
        )
    colour = cells.get("colour", "").lower() or None
    if colour not in (*COLOURS, None):
        raise HerdmarkError(
            f"{where}: expected a colour among {', '.join(COLOURS)}, but found {colour!r}"
        )
    first, last = days.get(cells.get("from", ""), date.min), days.get(cells.get("to", ""), date.max)
    if last < first:
        raise HerdmarkError(f"{where}: 'to' ({last}) is before 'from' ({first})")
    return RosterEntry(tag[1], cells.get("animal"), colour, cells.get("pen"), first, last)


def _days(path: Path, rows: list[Row]) -> dict[str, date]:
    """The date that each cell's text means, taking the whole file to use one order."""
    lines = {
        row.cells[name]: row.line
        for row in reversed(rows)
        for name in ("to", "from")
        if name in row.cells
    }
    readings = {text: date_readings(text) for text in sorted(lines, key=lines.__getitem__)}
    orders = possible_orders([reading for reading in readings.values() if reading])
    days = {}
    for text, reading in readings.items():
        meanings = {day for order, day in reading.items() if order in orders or not orders}
        if len(meanings) != 1:
            cause = "could be day/month or month/day" if meanings else "is not a date"
            raise HerdmarkError(
                f"{path}, line {lines[text]}: {text!r} {cause}; write it as year-month-day"
            )
        days[text] = meanings.pop()
    return days
