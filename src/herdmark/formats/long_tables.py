"""Writing millions of rows, with no step of Python for each."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import pyarrow as pa
from pyarrow import compute

from herdmark.core.arrays import Array
from herdmark.core.blocks import Block, Coded, rows_of
from herdmark.formats.columns import Columns
from herdmark.formats.output import output
from herdmark.formats.parquet import arrow_type, write_parquet
from herdmark.formats.tables import cell, write_rows

_LINE = csv.writer(SimpleNamespace(write=str))


def write_blocks(blocks: Iterable[Block], columns: Columns, path: Path | None, form: str) -> None:
    """As `write_rows` would write their rows."""
    if form == "xlsx":
        write_rows((row for block in blocks for row in rows_of(block)), columns, path, form)
        return
    with output(path, binary=form != "csv") as file:
        if form == "csv":
            file.write(f"{','.join(columns)}\n")
            write_lines(blocks, columns, file)
        else:
            write_parquet(_chunks(blocks, columns, form), columns, file)


def write_lines(blocks: Iterable[Block], columns: Columns, file: IO[str]) -> None:
    """CSV with no header."""
    for texts in _chunks(blocks, columns, "csv"):
        lines = compute.binary_join_element_wise(*texts, ",", null_handling="replace")
        whole = pa.ListArray.from_arrays([0, len(lines)], lines)
        file.write(compute.binary_join(whole, "\n")[0].as_py() + "\n" * bool(len(lines)))


def _chunks(blocks: Iterable[Block], columns: Columns, form: str) -> Iterator[Sequence[Any]]:
    for block in blocks:
        yield [_column(block[name], name, kind, form) for name, kind in columns.items()]


def _column(column: Coded | Array, name: str, kind: type | int, form: str) -> Any:
    if isinstance(column, Coded):
        cells = [cell(value, name, kind, form) for value in column.values]
        if form == "csv" and kind is str:
            cells = [text and _quoted(text) for text in cells]
        return pa.array(cells, pa.string() if form == "csv" else arrow_type(kind)).take(
            column.places
        )
    if isinstance(kind, int):
        column = column.round(kind)
    numbers = pa.array(column, from_pandas=True)
    return numbers.cast(pa.string() if form == "csv" else arrow_type(kind))


@lru_cache(1000)
def _quoted(text: str) -> str:
    return _LINE.writerow([text]).removesuffix("\r\n")
