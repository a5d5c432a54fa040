"""Writing rows as CSV, Parquet or a workbook, as they come."""

import csv
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from herdmark.core.errors import HerdmarkError
from herdmark.core.text import printable

Columns = Mapping[str, type | int]
"""Each column's type; a whole number means a float with that many decimals."""

_FRAME: Columns = {"file": str, "frame": int, "time_s": 3}
_BOX: Columns = {"left": 1, "top": 1, "width": 1, "height": 1}
READ_COLUMNS: Columns = {
    **_FRAME, "x": 1, "y": 1, "size": 1, "angle": 1,
    "number": str, "colour": str, "confidence": 4, **_BOX,
}  # fmt: skip
DETECT_COLUMNS: Columns = {**_FRAME, **_BOX, "confidence": 4}
VISIT_COLUMNS: Columns = {
    "start": datetime, "end": datetime, "station": str, "animal": str,
    "status": str, "basis": str, "confidence": 4, "frames": int,
}  # fmt: skip
FEED_COLUMNS: Columns = {"intake_kg": 3, "weight_kg": 3}
EVIDENCE_COLUMNS: Columns = dict.fromkeys(("number", "tag", "back", "label", "stranger"), str)
ALERT_COLUMNS: Columns = {
    "time": datetime, "kind": str, "animal": str, "station": str, "message": str,
}  # fmt: skip
STRANGER_COLUMNS: Columns = {
    "stranger": str, "visits": int, "first": datetime, "last": datetime, "station": str,
    "number": str,
}  # fmt: skip
ROSTER_COLUMNS: Columns = {
    "tag": str, "animal": str, "colour": str, "pen": str, "from": date, "to": date,
}  # fmt: skip
RISK_COLUMNS: Columns = {
    "tag": str, "other": str, "animal": str, "other_animal": str, "risk": 4, "cause": str,
}  # fmt: skip
TRAINING_COLUMNS: Columns = {"number": int, "stage": str, "state": str}
PROVENANCE_COLUMNS: Columns = {"version": str, "weights": str, "settings": str}
MATCH_COLUMNS: Columns = {"probe": str, "closest": str, "animal": str, "confidence": 4}
HISTORY_COLUMNS: Columns = {
    "version": int,
    "day": str,
    "animals": int,
    "change": str,
    "state": str,
    "weights": str,
}
_MOMENT: Columns = {"time": datetime, "camera": str, "file": str, "frame": int}
POSITION_COLUMNS: Columns = {
    **_MOMENT, "track": int, "animal": str, **dict.fromkeys(_BOX, float),
    "confidence": 4, "basis": str,
}  # fmt: skip
PEN_READ_COLUMNS: Columns = {
    **_MOMENT, "x": 1, "y": 1, "size": 1, "number": str, "colour": str, "confidence": 4,
    "track": int, "animal": str,
}  # fmt: skip
_ANIMAL_DAY: Columns = {"day": date, "camera": str, "animal": str}
DAY_COLUMNS: Columns = {
    **_ANIMAL_DAY, "observed_s": 1, "named_s": 1, "distance_m": 2, "distance_px": 0, "active_s": 1,
}  # fmt: skip
CONTACT_COLUMNS: Columns = {
    **_ANIMAL_DAY, "other": str, "both_named_s": 1, "near_s": 1, "contacts": int,
}  # fmt: skip
GAP_COLUMNS: Columns = {
    "start": datetime, "end": datetime, "camera": str, "kind": str, "seconds": 1,
    "file": str, "note": str,
}  # fmt: skip
_FORMULA = tuple("=+-@\t\r")
_SHEET_ROWS = 1_048_575


def write_table(
    records: Iterable[object], columns: Columns, path: Path | None, form: str | None = None
) -> None:
    """Write each record's attributes to `path` or standard output, as csv, parquet or xlsx.

    Without a `form`, the path's ending gives it, and standard output gets CSV.
    """
    write_rows(([getattr(r, name) for name in columns] for r in records), columns, path, form)


def write_rows(
    rows: Iterable[Sequence[Any]], columns: Columns, path: Path | None, form: str | None = None
) -> None:
    """The same for rows that have a value for each column."""
    form = form or (path.suffix.lower()[1:] if path else "csv")
    if form not in _WRITERS:
        raise HerdmarkError(f"{path}: expected a file name that ends in .csv, .parquet or .xlsx")
    with output(path, binary=form != "csv") as file:
        _WRITERS[form](_cleaned(rows, columns, form), columns, file)


@contextmanager
def output(path: Path | None, *, binary: bool) -> Iterator[IO[Any]]:
    """`path` is replaced only once all is written; until then that goes to `<path>.partial`."""
    if path is None:
        if binary and sys.stdout.isatty():
            raise HerdmarkError("this format is not text; give a file with -o")
        yield sys.stdout.buffer if binary else sys.stdout
        sys.stdout.flush()
        return
    if path.is_dir():
        raise HerdmarkError(f"{path}: expected a file name, but this is a folder")
    partial = path.with_name(f"{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            partial.open("wb")
            if binary
            else partial.open("w", encoding="utf-8", newline="") as file
        ):
            yield file
    except HerdmarkError:
        partial.unlink()
        raise
    partial.replace(path)


def _cleaned(rows: Iterable[Sequence[Any]], columns: Columns, form: str) -> Iterator[list[Any]]:
    kinds = [
        (place, *column)
        for place, column in enumerate(columns.items())
        if column[1] not in (int, float)
    ]
    last_row: Sequence[Any] = [None] * len(columns)
    last_cells = list(last_row)
    for row in rows:
        cells = list(row)
        for place, name, kind in kinds:
            same = row[place] is last_row[place]  # most are, in a long table
            cells[place] = last_cells[place] if same else _cell(row[place], name, kind, form)
        last_row, last_cells = row, cells
        yield cells


def _cell(value: Any, name: str, kind: type | int, form: str) -> Any:
    if isinstance(kind, int) and value is not None:
        return round(value, kind)
    if isinstance(value, str):
        # A spreadsheet would run these as formulas. `./` leaves a file's name valid.
        if value.startswith(_FORMULA) and (form == "csv" or name == "file"):
            value = f".{os.sep}{value}" if name == "file" else f"'{value}"
        return printable(value)
    if isinstance(value, date) and form != "parquet":
        # One spelling for the whole column, since readers guess it from the first row.
        exact = isinstance(value, datetime)
        return value.isoformat(timespec="milliseconds") if exact else value.isoformat()  # type: ignore[call-arg]
    return value


def _write_csv(rows: Iterator[list[Any]], columns: Columns, file: IO[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(rows)


def _write_parquet(rows: Iterator[list[Any]], columns: Columns, file: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types: dict[object, Any] = {
        str: pa.string(),
        int: pa.int64(),
        date: pa.date32(),
        datetime: pa.timestamp("ms", "UTC"),
    }
    schema = pa.schema({name: types.get(kind, pa.float64()) for name, kind in columns.items()})
    with parquet.ParquetWriter(file, schema) as writer:
        while chunk := list(islice(rows, 20_000)):
            writer.write_table(
                pa.table([list(column) for column in zip(*chunk, strict=True)], schema=schema)
            )


def _write_workbook(rows: Iterator[list[Any]], columns: Columns, file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file, options) as book:
        for place, row in enumerate(chain([[]], rows)):
            if place % _SHEET_ROWS == 0:
                sheet, line = book.add_worksheet(), 1
                sheet.write_row(0, 0, list(columns))
            if row:
                for column, value in enumerate(row):
                    write = sheet.write_string if isinstance(value, str) else sheet.write
                    write(line, column, value)
                line += 1


_WRITERS: dict[str, Callable[..., None]] = {
    "csv": _write_csv,
    "parquet": _write_parquet,
    "xlsx": _write_workbook,
}
