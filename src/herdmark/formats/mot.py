"""MOT text: `frame,id,left,top,width,height,conf,...`, with frames and pixels counted from 1."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.blocks import Block
from herdmark.core.errors import UnreadableFileError
from herdmark.core.pigs import Pig

_NO_ROW = re.compile(r"(?i)\W*(?:frame|$)")
_UNSCORED = 0.9
_REST = {"conf": 1, "x": -1, "y": -1, "z": -1}
_MOST_FRAMES, _MOST_PIXELS = 2**31 - 1, 100_000


class MotBoxes(Mapping[int, list[Pig]]):
    """The pigs of each frame that has any, by its index from 0. The file's ids are not used."""

    def __init__(self, path: Path) -> None:
        rows = _numbers(path)
        rows = rows[(rows[:, 4:6] > 0).all(1)]
        if not len(rows):
            raise UnreadableFileError(path, "holds no boxes")
        if rows[:, 0].min() < 1 or rows[:, 0].max() > _MOST_FRAMES or (rows[:, 0] % 1).any():
            raise UnreadableFileError(path, "MOT frames are whole numbers that count from 1")
        if np.abs(rows[:, 2:6]).max() > _MOST_PIXELS or rows[:, 4:6].max() <= 1:
            raise UnreadableFileError(path, "MOT boxes are in pixels, and these are not")
        rows = rows[np.unique(rows[:, [0, 2, 3, 4, 5]], axis=0, return_index=True)[1]]
        scores = rows[:, 6] if rows.shape[1] > 6 else np.zeros(len(rows))
        if scores.min() < 0 or not 0 < scores.max() <= 1:
            scores = np.full(len(rows), _UNSCORED)
        self._rows = np.column_stack([rows[:, 2:6] - (1, 1, 0, 0), scores.clip(0.01)])
        frames, starts, counts = np.unique(rows[:, 0] - 1, return_index=True, return_counts=True)
        self._places = {
            int(frame): slice(start, start + count)
            for frame, start, count in zip(frames, starts, counts, strict=True)
        }
        right, bottom = np.ceil((self._rows[:, :2] + self._rows[:, 2:4]).max(0)).clip(1)
        self.extent = int(right), int(bottom)

    def __getitem__(self, index: int) -> list[Pig]:
        return [Pig(*row) for row in self._rows[self._places[index]].tolist()]

    def __contains__(self, index: object) -> bool:
        return index in self._places

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def write_mot(blocks: Iterable[Block], file: IO[str]) -> None:
    """Blocks of positions, each with an `id`."""
    from herdmark.formats.long_tables import write_lines  # PyArrow is slow to import

    def as_mot(block: Any) -> Block:
        from_one = {name: block[name] + 1 for name in ("frame", "left", "top")}
        rest = {name: np.full(len(block["id"]), value) for name, value in _REST.items()}
        return {**block, **from_one, **rest}

    columns = dict.fromkeys(("frame", "id", "left", "top", "width", "height", *_REST), int)
    write_lines(map(as_mot, blocks), columns, file)


def _numbers(path: Path) -> Array:
    expected = "expected MOT rows, frame,id,left,top,width,height,conf"
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = (_with_commas(line) for line in file if not _NO_ROW.match(line))
            with warnings.catch_warnings(action="ignore"):  # of an empty file
                rows = np.loadtxt(lines, delimiter=",", quotechar='"', ndmin=2)
    except ValueError as error:
        raise UnreadableFileError(path, f"{expected}: {str(error).split('; use')[0]}") from None
    if len(rows) and (rows.shape[1] < 6 or not np.isfinite(rows[:, :7]).all()):
        raise UnreadableFileError(path, f"{expected}, but some of these numbers are missing")
    return rows if len(rows) else np.zeros((0, 6))


def _with_commas(line: str) -> str:
    line = line.rstrip(",; \r\n")
    if ";" in line:
        return line.replace(",", ".").replace(";", ",")
    return line if "," in line else ",".join(line.split())
