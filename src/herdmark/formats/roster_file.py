"""Reading a roster from a CSV file or a workbook."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from itertools import islice
from pathlib import Path

from herdmark.core.errors import HerdmarkError
from herdmark.core.roster import MAX_TAGS, RosterEntry
from herdmark.core.tags import COLOURS, MAX_DIGITS
from herdmark.formats.dates import settle_dates
from herdmark.formats.sheets import Row, animal_identifier, identifier, read_rows

_COLUMNS = {
    "tag": ("tag", "ear tag", "tag number", "tag no"),
    "animal": ("animal",),
    "colour": ("colour", "color", "tag colour", "tag color"),
    "pen": ("pen",),
    "from": ("from",),
    "to": ("to",),
}


def load_roster(path: Path, *, any_tag: bool = False) -> list[RosterEntry]:
    """With `any_tag`, a tag may be whatever a feeder calls the animal, such as 542-533."""
    rows = list(islice(read_rows(path, _COLUMNS, "tag"), MAX_TAGS + 1))
    return roster_of_rows(path, rows, any_tag=any_tag)


def roster_of_rows(path: Path, rows: list[Row], *, any_tag: bool) -> list[RosterEntry]:
    if rows and re.match(r"(?i)(grand )?(total|sum|summe|gesamt)\b", rows[-1].cells.get("tag", "")):
        rows = rows[:-1]
    if not rows:
        raise HerdmarkError(f"{path}: the roster lists no tags")
    if len(rows) > MAX_TAGS:
        raise HerdmarkError(f"{path}: more than the limit of {MAX_TAGS:,} rows")
    days = _days(path, rows)
    entries: dict[RosterEntry, None] = {}
    for row in rows:
        try:
            entry = _entry(row.cells, days, any_tag)
        except ValueError as error:
            raise HerdmarkError(f"{path}, line {row.line}: {error}") from None
        if entry in entries and entry.animal is None:  # pen-mates that share a number
            entry = replace(entry, animal=f"{entry.tag} (line {row.line})")
        entries[entry] = None
    return list(entries)


def roster_row(entry: RosterEntry) -> list[str | date | None]:
    """Its cells, in the order of the columns."""
    return [None if cell in (date.min, date.max) else cell for cell in vars(entry).values()]


def _entry(cells: Mapping[str, str], days: dict[str, date], any_tag: bool) -> RosterEntry:
    tag = animal_identifier(cells.get("tag", ""))
    if not (re.fullmatch(".+", tag) if any_tag else RosterEntry(tag).readable):
        raise ValueError(
            f"expected a tag of 1 to {MAX_DIGITS} digits, but found {cells.get('tag', '')!r}"
        )
    colour = cells.get("colour", "").lower() or None
    if colour not in (*COLOURS, None):
        raise ValueError(f"expected a colour among {', '.join(COLOURS)}, but found {colour!r}")
    first, last = days.get(cells.get("from", ""), date.min), days.get(cells.get("to", ""), date.max)
    if last < first:
        raise ValueError(f"'to' ({last}) is before 'from' ({first})")
    animal, pen = animal_identifier(cells.get("animal", "")), identifier(cells.get("pen", ""))
    return RosterEntry(tag, animal or None, colour, pen or None, first, last)


def _days(path: Path, rows: list[Row]) -> dict[str, date]:
    lines = {
        row.cells[name]: row.line
        for row in reversed(rows)
        for name in ("to", "from")
        if name in row.cells
    }
    return settle_dates(path, lines)
