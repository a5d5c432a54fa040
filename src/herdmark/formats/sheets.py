"""The cells of a CSV file or a workbook, as people really save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from herdmark.core.errors import HerdmarkError, UnreadableFileError

MAX_BYTES, _MAX_LINES = 20_000_000, 5_000_000
_LOWEST_HEADER = 100
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NOTHING = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "null", "none"))
_AS_A_DATE = (
    r"(?i)(19|20)\d\d-[01]\d-[0-3]\d|\d\d?-(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_Lines = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    line: int
    cells: Mapping[str, str]
    """By column name. Empty cells are left out."""


def read_rows(
    path: Path,
    names: Mapping[str, Collection[str]],
    required: str,
    max_bytes: int = MAX_BYTES,
    advice: str = "",
) -> Iterator[Row]:
    """The rows under the first header that has the `required` column.

    `names` gives each wanted column's spellings. Case, spaces and punctuation do not count.
    """
    spellings = {_plain(spelling): name for name, forms in names.items() for spelling in forms}
    with _sheets(path, max_bytes) as sheets:
        for lines in sheets:
            for line, cells in islice(lines, _LOWEST_HEADER):
                header = [spellings.get(_plain(cell)) for cell in cells]
                if required in header:
                    if twice := [name for name in header if name and header.count(name) > 1]:
                        raise HerdmarkError(
                            f"{path}, line {line}: two columns mean '{twice[0]}'; rename one"
                        )
                    yield from _body(path, (own for own in lines if own[1] != cells), header)
                    return
    raise HerdmarkError(
        f"{path}: expected a header row with a column named '{next(iter(names[required]))}', but "
        f"found none{advice}"
    )


def read_headless(path: Path, columns: Sequence[str | None], max_bytes: int) -> Iterator[Row]:
    """The rows of a file that has no header, and begins with `columns`."""
    with _sheets(path, max_bytes) as sheets:
        for lines in sheets:
            top = list(islice(lines, _LOWEST_HEADER))
            if any(len(cells) >= len(columns) for _, cells in top):
                known = ((line, cells[: len(columns)]) for line, cells in chain(top, lines))
                yield from _body(path, known, columns)
                return
    raise HerdmarkError(f"{path}: expected rows of at least {len(columns)} cells, but found none")


def identifier(text: str) -> str:
    """Spreadsheets guard text as '007 or ="007", and turn 26 into 26.0 or 2.6E+01."""
    if guarded := re.fullmatch(r"""'(.+)|="(.+)"|(\d+)(?:[.,]00?)?""", text):
        return unicodedata.normalize("NFKC", guarded[guarded.lastindex or 0])
    if power := re.fullmatch(r"(?i)([1-9])(?:[.,]([0-9]+))?e\+([0-9]{1,2})", text):
        digits, count = power[1] + (power[2] or ""), int(power[3]) + 1
        if len(digits) >= count and not digits[count:].strip("0"):
            return digits[:count]
    return text


def animal_identifier(text: str) -> str:
    """The same, but raises ValueError for what a spreadsheet has spoiled."""
    if re.fullmatch(r"(?i)[1-9]([.,][0-9]+)?e\+[0-9]+", text := identifier(text)):
        raise ValueError(f"a spreadsheet has rounded a number to {text}; save that column as text")
    if re.fullmatch(_AS_A_DATE, text):
        raise ValueError(
            f"a spreadsheet has made a date, {text}, of a tag; save that column as text"
        )
    return text


def _body(path: Path, lines: _Lines, header: Sequence[str | None]) -> Iterator[Row]:
    for line, cells in lines:
        if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
            raise HerdmarkError(f"{path}, line {line}: more cells than the header has columns")
        if named := {
            name: text
            for name, cell in zip(header, cells, strict=False)
            if name and (text := cell.strip()).lower() not in _NOTHING
        }:
            yield Row(line, named)


@contextmanager
def _sheets(path: Path, max_bytes: int) -> Iterator[Iterator[_Lines]]:
    try:
        if path.stat().st_size > max_bytes:
            raise HerdmarkError(f"{path}: larger than the limit of {max_bytes // 10**6} MB")
        grids = _of_workbook(path) if path.suffix.lower() in _WORKBOOKS else _of_text(path)
        yield (enumerate(grid, 1) for grid in grids)
    except OSError as error:
        raise UnreadableFileError.of(path, error) from None
    except (CalamineError, csv.Error) as error:
        raise HerdmarkError(
            f"{path}: not a CSV file or workbook that can be read ({error})"
        ) from None


def _of_workbook(path: Path) -> Iterator[Iterator[list[str]]]:
    book = CalamineWorkbook.from_path(path)
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height:
            yield (list(map(_text, row)) for row in sheet.iter_rows())


def _of_text(path: Path) -> Iterator[Iterator[list[str]]]:
    """Split by each separator in turn."""
    text = str(from_bytes(path.read_bytes()).best() or "").encode().replace(b"\0", b"")
    if text.count(b"\n") > _MAX_LINES:
        raise HerdmarkError(f"{path}: more than the limit of {_MAX_LINES:,} rows")
    for separator in sorted(b",;\t|", key=text.count, reverse=True):
        lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
        yield csv.reader(lines, delimiter=chr(separator), skipinitialspace=True)


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name)).lower()
