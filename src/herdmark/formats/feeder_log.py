"""A feeder's log of visits: Gestal, Nedap, FIRE, Insentec, or any table with a column mapping."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import tee
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from herdmark.core.errors import HerdmarkError
from herdmark.core.roster import MAX_TAGS
from herdmark.core.times import DAY_S, in_order, seconds
from herdmark.core.visits import Record
from herdmark.formats.dates import settle_dates, split_moment
from herdmark.formats.settings_file import LogSettings
from herdmark.formats.sheets import Row, animal_identifier, identifier, read_headless, read_rows

_MAX_BYTES = 200_000_000
_COLUMNS = {
    "animal": ("sow", "sow id", "animal", "animal number", "animal id", "cow", "pig"),
    "tag": ("tag",),
    "feeder": ("feeder", "location", "station", "bin", "parc"),
    "start": ("start", "start time", "entry", "visit time", "tdebut"),
    "end": ("end", "end time", "exit", "tfin"),
    "date": ("date",),
    "end_date": ("date fin",),
    "duration_s": ("duration", "duration s", "duree s"),
    "intake": ("intake", "feed intake", "consumed", "qte aliment"),
    "intake_kg": ("intake kg", "feed intake kg", "consumed kg"),
    "intake_g": ("intake g", "feed intake g", "consumed g"),
    "feed_before": ("ent wt", "poids aliment debut"),
    "feed_after": ("ext wt", "poids aliment fin"),
    "weight": ("weight",),
    "weight_kg": ("weight kg",),
    "weight_g": ("weight g",),
}
_INSENTEC = (None, "animal", "feeder", "start", "end", "duration_s", None, None, None, "intake_kg")
_NO_ANIMAL = ("0", "ghostvisit", "unknown")
_INTAKES, _WEIGHTS = ((f"{name}_kg", f"{name}_g", name) for name in ("intake", "weight"))
_HEAVIEST_KG = {"intake": 60, "weight": 2000}
"""A column with no unit in its name is in grams if it runs higher than this."""
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class _Amount(NamedTuple):
    column: str
    number: float
    grouped: bool = False
    """Among grams, 1,234 is a thousand and more, and so already reads as kilograms."""


class _Entry(NamedTuple):
    """A row, before the whole file has had its say on dates and units."""

    line: int
    feeder: str
    animal: str | None
    """Empty if the feeder did not read her."""
    day: str
    start: time
    end_day: str
    end: time | float
    """Or the visit's length in seconds."""
    intake: _Amount | None
    weight: _Amount | None


def load_log(path: Path, settings: LogSettings, zone: tzinfo) -> list[Record]:
    """Each visit once. One whose animal the feeder did not read has none."""
    entries = list(_entries(path, _rows(path, settings)))
    if all(entry.animal is None for entry in entries):
        raise HerdmarkError(
            f"{path}: expected rows with a column for the animal, but found none; "
            "name it under [log.columns] in barn.toml"
        )
    lines = {text: e.line for e in reversed(entries) for text in (e.day, e.end_day) if text}
    advice = ", or set day_first under [log] in barn.toml"
    days = settle_dates(path, lines, settings.day_first, advice)
    moments, again = tee(_moments(entry, days) for entry in entries)
    intakes = _kilograms([entry.intake for entry in entries], "intake")
    weights = _kilograms([entry.weight for entry in entries], "weight")
    # Rows may be in order of their ends, but a visit is short beside the repeated hour.
    starts, records = in_order((start for start, _ in again), zone), {}
    for entry, start, (_, until), intake, weight in zip(
        entries, starts, moments, intakes, weights, strict=True
    ):
        if isinstance(until, float):
            end = start + until
        elif (end := seconds(until, zone)) < start:
            end = seconds(until.replace(fold=1), zone)
        if not 0 <= end - start < DAY_S:
            raise HerdmarkError(
                f"{path}, line {entry.line}: the visit ends before it starts, or lasts over a day"
            )
        visit = entry.feeder, start, end, entry.animal or None
        records[visit] = Record(*visit, intake, weight or None)
    return list(records.values())


def _rows(path: Path, settings: LogSettings) -> Iterator[Row]:
    if named := re.match(r"(?i)VR(\d\d)(\d\d)(\d\d)(?!\d)", path.stem):
        rows, day = read_headless(path, _INSENTEC, _MAX_BYTES), "20{}-{}-{}".format(*named.groups())
        # Rows for animal 0 are the bins weighing themselves.
        return (
            Row(row.line, {**row.cells, "end_date": day})
            for row in rows
            if row.cells.get("animal") != "0"
        )
    if path.suffix.lower() == ".dat" and not settings.columns:
        raise HerdmarkError(
            f"{path}: an Insentec log is dated by its name, so expected one like VR201101.DAT"
        )
    mapped: Mapping[str, tuple[str, ...]] = {
        name: (header,) for name, header in settings.columns.items()
    }
    usual = {name: spellings for name, spellings in _COLUMNS.items() if name not in mapped}
    return read_rows(
        path, {**usual, **mapped}, "start", _MAX_BYTES, "; name it under [log.columns] in barn.toml"
    )


def _entries(path: Path, rows: Iterator[Row]) -> Iterator[_Entry]:
    timeless: list[Row] = []  # totals, if no visit follows
    for row in rows:
        if row.cells.get("animal", "").lower() == "filling":
            continue
        if "start" not in row.cells and "end" not in row.cells:
            if any(map(str.isdigit, "".join(row.cells.values()))):  # and not a row of units
                timeless = timeless or [row]
            continue
        for line, cells in (*timeless, row):
            try:
                yield _entry(line, cells)
            except ValueError as error:
                raise HerdmarkError(f"{path}, line {line}: {error}") from None


def _entry(line: int, cells: Mapping[str, str]) -> _Entry:
    day, start = split_moment(cells.get("start", ""))
    end_day, end = split_moment(cells["end"]) if "end" in cells else ("", None)
    day, end_day = day or cells.get("date", ""), end_day or cells.get("end_date", "")
    if not day and not (end_day and end):
        raise ValueError("the visit has no date")
    if end is None and "duration_s" not in cells:
        raise ValueError("the visit has no end and no duration")
    animal = cells.get("animal") or cells.get("tag")
    return _Entry(
        line, _feeder(cells.get("feeder", "feeder")), animal and _animal(animal),
        day, start, end_day, end or _length(cells["duration_s"]),
        _amount(cells, _INTAKES), _amount(cells, _WEIGHTS),
    )  # fmt: skip


_feeder = lru_cache(1000)(identifier)


@lru_cache(MAX_TAGS)
def _animal(text: str) -> str:
    if re.fullmatch(r"[1-9]\d{0,2}([\s,.]\d{3})+", text := animal_identifier(text)):  # as 35,877
        text = re.sub(r"\D", "", text)
    return "" if text.lower() in _NO_ANIMAL else text


def _moments(entry: _Entry, days: Mapping[str, date]) -> tuple[datetime, datetime | float]:
    """Its start, and its end or its length in seconds."""
    day, start, end_day, end = entry[3:7]
    first = datetime.combine(days[day or end_day], start)
    if isinstance(end, float):
        return first, end
    last = datetime.combine(days[end_day or day], end, end.tzinfo or start.tzinfo)
    if (day and end_day) or start.hour <= end.hour + 1:
        return first, last
    return (first, last + timedelta(1)) if day else (first - timedelta(1), last)


def _length(text: str) -> float:
    if re.fullmatch(r"\d+:\d\d:\d\d", text):
        return float(sum(int(part) * 60**power for power, part in enumerate(text.split(":")[::-1])))
    if (length := _number(text)) is None:
        raise ValueError(f"expected a duration in seconds, but found {text!r}")
    return length


def _amount(cells: Mapping[str, str], columns: Sequence[str]) -> _Amount | None:
    for column in columns:
        if column in cells:
            return _typed_amount(column, cells[column]) or _by_the_trough(column, cells)
    return None


@lru_cache(100_000)
def _typed_amount(column: str, text: str) -> _Amount | None:
    """None if a spreadsheet took the number for a date, which 1.1 and 1.01 share."""
    if unit := re.fullmatch(r"(?i)(.*\d)\s*(k?g)", text):
        column, text = f"{column.partition('_')[0]}_{unit[2].lower()}", unit[1]
    if (number := _number(text)) is not None:
        return _Amount(column, number, bool(_GROUPED.fullmatch(text)))
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise ValueError(f"expected a number for the {column}, but found {text!r}")
    return None


def _by_the_trough(column: str, cells: Mapping[str, str]) -> _Amount | None:
    before, after = (_number(cells.get(side, "")) for side in ("feed_before", "feed_after"))
    if column == "intake" and before and after:
        return _Amount(column, round(before - after, 3))
    return None


def _kilograms(amounts: Sequence[_Amount | None], name: str) -> Iterator[float | None]:
    unitless = sorted(a.number for a in amounts if a and a.number and a.column == name)
    heavy = bool(unitless) and unitless[len(unitless) * 9 // 10] > _HEAVIEST_KG[name]
    grams = {f"{name}_g", *[name] * heavy}
    return (a and a.number / (1000 if a.column in grams and not a.grouped else 1) for a in amounts)


def _number(text: str) -> float | None:
    text = re.sub(r"[\s']|([.,])(?=\d{3}(?!\1)[.,])", "", normalize("NFKC", text)).replace(",", ".")
    return float(text) if re.fullmatch(r"(?i)[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?", text) else None
