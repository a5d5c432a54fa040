"""Writing rows as CSV or Parquet, as they come."""

import csv
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from herdmark.core.errors import HerdmarkError

Columns = Mapping[str, type | int]
"""Each column's type; a whole number means a float with that many decimals."""

_FRAME: Columns = {"file": str, "frame": int, "time_s": 3}
_BOX: Columns = {"left": 1, "top": 1, "width": 1, "height": 1}
READ_COLUMNS: Columns = {
    **_FRAME, "x": 1, "y": 1, "size": 1, "angle": 1,
    "number": str, "colour": str, "confidence": 4, **_BOX,
}  # fmt: skip
DETECT_COLUMNS: Columns = {**_FRAME, **_BOX, "confidence": 4}


def write_table(records: Iterable[object], columns: Columns, path: Path | None) -> None:
    """Write each record's attributes to `path`, or as CSV to standard output.

    `path` is replaced only once all the rows are there; until then they go to `<path>.partial`.
    """
    rows = (
        [_cell(getattr(record, name), kind) for name, kind in columns.items()] for record in records
    )
    if path is None:
        _write_csv(rows, columns, sys.stdout)
        return
    if path.suffix.lower() not in (".csv", ".parquet") or path.is_dir():
        raise HerdmarkError(f"{path}: expected a file name that ends in .csv or .parquet")
    partial = path.with_name(f"{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if path.suffix.lower() == ".parquet":
            _write_parquet(rows, columns, partial)
        else:
            with partial.open("w", encoding="utf-8", newline="") as file:
                _write_csv(rows, columns, file)
    except HerdmarkError:
        partial.unlink()
        raise
    partial.replace(path)


def _cell(value: Any, kind: type | int) -> Any:
    if isinstance(value, str):
        # Only file names can start like a formula, and `./` leaves them valid.
        text = f".{os.sep}{value}" if value.startswith(tuple("=+-@\t\r")) else value
        return text.encode(errors="backslashreplace").decode()
    return round(value, kind) if isinstance(kind, int) and value is not None else value


def _write_csv(rows: Iterator[list[Any]], columns: Columns, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(rows)
    file.flush()


def _write_parquet(rows: Iterator[list[Any]], columns: Columns, path: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types: dict[object, Any] = {str: pa.string(), int: pa.int64()}
    schema = pa.schema({name: types.get(kind, pa.float64()) for name, kind in columns.items()})
    with parquet.ParquetWriter(path, schema) as writer:
        while chunk := list(islice(rows, 20_000)):
            writer.write_table(
                pa.table([list(column) for column in zip(*chunk, strict=True)], schema=schema)
            )
