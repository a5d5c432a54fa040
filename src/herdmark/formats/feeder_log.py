"""A feeder's log of visits: Gestal, Nedap, FIRE, Insentec, or any table with a column mapping."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from herdmark.core.errors import HerdmarkError
from herdmark.core.times import in_order, seconds
from herdmark.core.visits import Record
from herdmark.formats.dates import settle_dates, split_moment
from herdmark.formats.settings_file import LogSettings
from herdmark.formats.sheets import Row, identifier, read_headless, read_rows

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
_HEAVIEST_KG = {"intake": 60, "weight": 2000}
"""A column with no unit in its name is in grams if it runs higher than this."""
_DAY_S = 86_400


def load_log(path: Path, settings: LogSettings, zone: tzinfo) -> list[Record]:
    """Each visit once. One whose animal the feeder did not read has none."""
    rows = [
        row for row in _rows(path, settings) if row.cells.get("animal", "").lower() != "filling"
    ]
    while rows and not rows[-1].cells.keys() & {"start", "end"}:  # totals
        rows.pop()
    if not any("animal" in row.cells or "tag" in row.cells for row in rows):
        raise HerdmarkError(
            f"{path}: expected rows with a column for the animal, but found none; "
            "name it under [log.columns] in barn.toml"
        )
    moments = _moments(path, rows, settings.day_first)
    intakes, weights = (_kilograms(path, rows, name) for name in ("intake", "weight"))
    # Rows may be in order of their ends, but a visit is short beside the repeated hour.
    starts = in_order((start for start, _ in moments), zone)
    records = {}
    for row, start, (_, until), intake, weight in zip(
        rows, starts, moments, intakes, weights, strict=True
    ):
        if isinstance(until, float):
            end = start + until
        else:
            end = seconds(until, zone)
            end = seconds(until.replace(fold=1), zone) if end < start else end
        if not 0 <= end - start < _DAY_S:
            raise HerdmarkError(
                f"{path}, line {row.line}: the visit ends before it starts, or lasts over a day"
            )
        animal = identifier(row.cells.get("animal") or row.cells.get("tag", "0"))
        if re.fullmatch(r"[1-9]\d{0,2}([\s,.]\d{3})+", animal):  # a spreadsheet's 35,877
            animal = re.sub(r"\D", "", animal)
        record = Record(
            identifier(row.cells.get("feeder", "feeder")),
            start,
            end,
            None if animal.lower() in _NO_ANIMAL else animal,
        )
        records[record] = replace(record, intake_kg=intake, weight_kg=weight or None)
    return list(records.values())


def _rows(path: Path, settings: LogSettings) -> list[Row]:
    if named := re.match(r"(?i)VR(\d\d)(\d\d)(\d\d)(?!\d)", path.stem):
        rows, day = read_headless(path, _INSENTEC, _MAX_BYTES), "20{}-{}-{}".format(*named.groups())
        # Rows for animal 0 are the bins weighing themselves.
        return [
            Row(row.line, {**row.cells, "end_date": day})
            for row in rows
            if row.cells.get("animal") != "0"
        ]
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


def _moments(
    path: Path, rows: list[Row], day_first: bool | None
) -> list[tuple[datetime, datetime | float]]:
    """Each row's start, and its end or its length in seconds."""
    lines: dict[str, int] = {}
    parts = []
    for row in rows:
        cells, where = row.cells, f"{path}, line {row.line}"
        day, start = split_moment(where, cells.get("start", ""))
        end_day, end = split_moment(where, cells["end"]) if "end" in cells else ("", None)
        day, end_day = day or cells.get("date", ""), end_day or cells.get("end_date", "")
        if not day and not (end_day and end):
            raise HerdmarkError(f"{where}: the visit has no date")
        length = (
            _length(where, cells["duration_s"]) if end is None and "duration_s" in cells else None
        )
        if end is None and length is None:
            raise HerdmarkError(f"{where}: the visit has no end and no duration")
        for text in filter(None, (day, end_day)):
            lines.setdefault(text, row.line)
        parts.append((day, start, end_day, end, length))
    days = settle_dates(path, lines, day_first, ", or set day_first under [log] in barn.toml")
    moments: list[tuple[datetime, datetime | float]] = []
    for day, start, end_day, end, length in parts:
        first = datetime.combine(days[day or end_day], start)
        if end is None:
            moments.append((first, length or 0.0))
            continue
        last = datetime.combine(days[end_day or day], end, end.tzinfo or start.tzinfo)
        overnight = timedelta(not (day and end_day) and start.hour > end.hour + 1)
        moments.append((first, last + overnight) if day else (first - overnight, last))
    return moments


def _length(where: str, text: str) -> float:
    if re.fullmatch(r"\d+:\d\d:\d\d", text):
        return float(sum(int(part) * 60**power for power, part in enumerate(text.split(":")[::-1])))
    if (length := _number(text)) is None:
        raise HerdmarkError(f"{where}: expected a duration in seconds, but found {text!r}")
    return length


def _kilograms(path: Path, rows: list[Row], name: str) -> list[float | None]:
    for column, grams in ((f"{name}_kg", False), (f"{name}_g", True), (name, None)):
        amounts = [_amount(path, row, column) for row in rows]
        if known := sorted(a for a in amounts if a):
            if grams is None:
                grams = known[len(known) * 9 // 10] > _HEAVIEST_KG[name]
            # Among grams, 1,234 is a thousand and more, and so already reads as kilograms.
            grouped = (
                re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", row.cells.get(column, "")) for row in rows
            )
            return [
                a / 1000 if a and grams and not g else a
                for a, g in zip(amounts, grouped, strict=True)
            ]
    return amounts


def _amount(path: Path, row: Row, column: str) -> float | None:
    if (text := row.cells.get(column)) is None:
        return None
    if (number := _number(text)) is not None:
        return number
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise HerdmarkError(
            f"{path}, line {row.line}: expected a number for the {column}, but found {text!r}"
        )
    # A spreadsheet took the number for a date, which 1.1 and 1.01 share.
    before, after = (_number(row.cells.get(side, "")) for side in ("feed_before", "feed_after"))
    return round(before - after, 3) if column == "intake" and before and after else None


def _number(text: str) -> float | None:
    text = re.sub(r"\s", "", text).replace(",", ".")
    return float(text) if re.fullmatch(r"(?i)[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?", text) else None
