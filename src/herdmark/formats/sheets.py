"""The cells of a CSV file or a workbook, as people really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from herdmark.core.errors import HerdmarkError

MAX_BYTES = 20_000_000
_LOWEST_HEADER = 100
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NOTHING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]
    """By column name. Empty cells are left out."""


def read_rows(
    path: Path,
    names: Mapping[str, Collection[str]],
    required: str,
    max_bytes: int = MAX_BYTES,
    advice: str = "",
) -> list[Row]:
    """The rows under the first header that has the `required` column.

    `names` gives each wanted column's spellings. Case, spaces and punctuation do not count.
    """
    spellings = {_plain(spelling): name for name, forms in names.items() for spelling in forms}
    for grid in _grids(path, max_bytes):
        for top, cells in enumerate(grid[:_LOWEST_HEADER]):
            header = [spellings.get(_plain(cell)) for cell in cells]
            if required in header:
                return list(_body(path, grid, top, header))
    raise HerdmarkError(
        f"{path}: expected a header row with a column named '{next(iter(names[required]))}', but "
        f"found none{advice}"
    )


def read_headless(path: Path, columns: Sequence[str | None], max_bytes: int) -> list[Row]:
    """The rows of a file that has no header, and begins with `columns`."""
    for grid in _grids(path, max_bytes):
        if (width := max(map(len, grid), default=0)) >= len(columns):
            return list(_body(path, grid, -1, [*columns, *[None] * (width - len(columns))]))
    raise HerdmarkError(f"{path}: expected rows of at least {len(columns)} cells, but found none")


def identifier(text: str) -> str:
    """Spreadsheets guard text as '007 or ="007", and turn 26 into 26.0."""
    guarded = re.fullmatch(r"""'(.+)|="(.+)"|(\d+)[.,]00?""", text)
    return guarded[guarded.lastindex or 0] if guarded else text


def _body(path: Path, grid: list[list[str]], top: int, header: list[str | None]) -> Iterator[Row]:
    if repeated := [name for name in header if name and header.count(name) > 1]:
        raise HerdmarkError(f"{path}, line {top + 1}: two columns mean '{repeated[0]}'; rename one")
    for line, cells in enumerate(grid[top + 1 :], top + 2):
        texts = [cell.strip() for cell in cells]
        if any(texts[len(header) :]):
            raise HerdmarkError(f"{path}, line {line}: more cells than the header has columns")
        named = {
            name: text
            for name, text in zip(header, texts, strict=False)
            if name and text.lower() not in _NOTHING
        }
        if named and (top < 0 or cells != grid[top]):
            yield Row(line, named)


def _grids(path: Path, max_bytes: int) -> Iterator[list[list[str]]]:
    try:
        if path.stat().st_size > max_bytes:
            raise HerdmarkError(f"{path}: larger than the limit of {max_bytes // 10**6} MB")
        yield from _sheets(path)
    except OSError as error:
        raise HerdmarkError(f"{path}: {(error.strerror or str(error)).lower()}") from None
    except (CalamineError, csv.Error) as error:
        raise HerdmarkError(
            f"{path}: not a CSV file or workbook that can be read ({error})"
        ) from None


def _sheets(path: Path) -> Iterator[list[list[str]]]:
    """Each sheet of a workbook, or a text file split by each separator in turn."""
    if path.suffix.lower() in _WORKBOOKS:
        book = CalamineWorkbook.from_path(path)
        for name in book.sheet_names:
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield [[_text(cell) for cell in row] for row in cells]
    else:
        text = str(from_bytes(path.read_bytes()).best() or "")
        for separator in sorted(",;\t|", key=text.count, reverse=True):
            yield list(
                csv.reader(
                    io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
                )
            )


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name)).lower()
