"""Writing Parquet, some rows at a time."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import IO, Any

import pyarrow as pa
from pyarrow import parquet

from herdmark.formats.columns import Columns

_TYPES: dict[object, Any] = {
    str: pa.string(), int: pa.int64(), date: pa.date32(), datetime: pa.timestamp("ms", "UTC"),
}  # fmt: skip
_GROUP_ROWS = 200_000


def arrow_type(kind: type | int) -> Any:
    return _TYPES.get(kind, pa.float64())


def write_parquet(chunks: Iterable[Sequence[Any]], columns: Columns, file: IO[bytes]) -> None:
    """Each chunk has the values of each column."""
    schema = pa.schema({name: arrow_type(kind) for name, kind in columns.items()})
    with parquet.ParquetWriter(file, schema) as writer:
        group, rows = [], 0
        for chunk in chunks:
            group.append(pa.record_batch(list(chunk), schema=schema))
            if (rows := rows + len(chunk[0])) >= _GROUP_ROWS:
                writer.write_table(pa.Table.from_batches(group))
                group, rows = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
