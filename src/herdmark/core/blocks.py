"""Many rows of a table at once, held by column."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from herdmark.core.arrays import Array


class Coded(NamedTuple):
    """A column with few different values, and for each row the place of its own."""

    values: Sequence[Any]
    places: Array

    @classmethod
    def same(cls, value: object, rows: int) -> Coded:
        return cls([value], np.zeros(rows, int))


Block = dict[str, Coded | Array]
"""By column. An array holds numbers, and NaN where there is none."""


def values_of(column: Coded | Array) -> list[Any]:
    if isinstance(column, Coded):
        return np.fromiter(column.values, object)[column.places].tolist()
    return (np.where(column == column, column, None)).tolist()  # type: ignore[call-overload]


def rows_of(block: Block) -> Iterator[tuple[Any, ...]]:
    return zip(*map(values_of, block.values()), strict=True)
