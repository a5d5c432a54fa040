"""`numbers.csv`: the number on each tag in a folder of pictures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from herdmark.core.datasets import Labelled, split_in
from herdmark.core.tags import MAX_DIGITS
from herdmark.formats.sheets import identifier, read_rows
from herdmark.formats.tables import write_rows

NAME = "numbers.csv"
_COLUMNS = {"file": ("file", "filename", "image", "picture"), "number": ("number", "tag", "id")}


def load_numbers(
    root: Path, file: Path, pictures: Sequence[Path], faults: list[str]
) -> list[Labelled]:
    """A picture has a row for each legible tag, or one with no number.

    A list above `root` serves several folders, so the pictures that this one lacks are no fault.
    """
    by_name, numbers = defaultdict(list), defaultdict[Path, list[str]](list)
    for picture in pictures:
        by_name[picture.name.lower()].append(picture)
    shared = root not in file.parents
    for row in read_rows(file, _COLUMNS, "file"):
        name = row.cells.get("file", "").replace("\\", "/")
        number, where = identifier(row.cells.get("number", "")), f"{file}, line {row.line}"
        found = by_name[name.rpartition("/")[2].lower()]
        found = [path for path in found if path == file.parent / name] or found
        if not re.fullmatch(f"[0-9]{{0,{MAX_DIGITS}}}", number := number.replace(" ", "")):
            faults.append(
                f"{where}: expected a number of 1 to {MAX_DIGITS} digits, but found {number!r}"
            )
        elif len(found) > 1:
            faults.append(f"{where}: {name} may be {found[0]} or {found[1]}; give one folder")
        elif found:
            numbers[found[0]] += [number] * bool(number)
        elif not shared:
            faults.append(f"{where}: there is no picture {name!r}")
    return [
        Labelled(path, numbers=tuple(own), split=split_in(str(path.parent.relative_to(root))))
        for path, own in numbers.items()
    ]


def write_numbers(folder: Path, rows: Iterable[tuple[str, str]]) -> None:
    write_rows(rows, dict.fromkeys(_COLUMNS, str), folder / NAME)
