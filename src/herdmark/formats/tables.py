"""Writing rows as CSV, Parquet or a workbook, as they come."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from herdmark.core.errors import HerdmarkError
from herdmark.core.text import printable
from herdmark.formats.columns import Columns
from herdmark.formats.output import output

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
            cells[place] = last_cells[place] if same else cell(row[place], name, kind, form)
        last_row, last_cells = row, cells
        yield cells


def cell(value: Any, name: str, kind: type | int, form: str) -> Any:
    """A value as it is written in that form."""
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
    from herdmark.formats.parquet import write_parquet  # PyArrow is slow to import

    chunks = iter(lambda: list(islice(rows, 20_000)), [])
    write_parquet((list(zip(*chunk, strict=True)) for chunk in chunks), columns, file)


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
