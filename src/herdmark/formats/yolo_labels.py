"""A data set in YOLO's layout: a text file of boxes or polygons for each picture."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from herdmark.core.arrays import Array, Image
from herdmark.core.datasets import Labelled, Split, split_in
from herdmark.core.errors import HerdmarkError
from herdmark.formats.picture_file import save_picture

_SPILL = 0.05
"""Labelling tools let a box stick out of the picture by a little."""


class _Index(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    names: list[str] | dict[int, str] = []
    train: str | list[str] | None = None
    val: str | list[str] | None = None
    test: str | list[str] | None = None


def load_yolo(
    root: Path, files: Sequence[Path], pictures: Sequence[Path], faults: list[str]
) -> tuple[list[Labelled], dict[int, str]]:
    """The `pictures` that have labels among `files`, and the classes' names if any are given."""
    index, names = _index(root, files)
    there, listed = set(files), dict(_listed(root, index))
    labelled = []
    for picture in pictures:
        within = picture.relative_to(root)
        if file := next((root / f for f in _label_files(within) if root / f in there), None):
            known = (
                listed[key] for key in (picture.name, *map(str, within.parents)) if key in listed
            )
            split = next(known, split_in(str(within.parent)))
            labelled.append(_labelled(picture, file, split, names, faults))
    return labelled, names


def _index(root: Path, files: Sequence[Path]) -> tuple[_Index, dict[int, str]]:
    index = _Index()
    for file in sorted(files, key=lambda f: (f.stem != "data", len(f.parts), f.name)):
        if file.suffix.lower() in (".yaml", ".yml"):
            try:
                index = _Index.model_validate(yaml.safe_load(file.read_bytes()))
            except (yaml.YAMLError, ValidationError) as error:
                cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
                raise HerdmarkError(f"{file}: not a data.yaml that can be read ({cause})") from None
        elif file.name in ("classes.txt", "obj.names"):
            index = index.model_copy(update={"names": [name for name in _lines(file) if name]})
        if index.names:
            break
    return index, index.names if isinstance(index.names, dict) else dict(enumerate(index.names))


def _listed(root: Path, index: _Index) -> Iterator[tuple[str, Split]]:
    """The folders and pictures that data.yaml puts in each split. Of two, the later counts."""
    splits: tuple[Split, ...] = "test", "val", "train"
    for split in splits:
        entries = getattr(index, split) or []
        for entry in [entries] if isinstance(entries, str) else entries:
            # Its paths are often those of another machine, so the longest end that exists counts.
            parts = [part for part in entry.replace("\\", "/").split("/") if part.strip(".")]
            ends = (Path(*parts[first:]) for first in range(len(parts)))
            if (found := next((end for end in ends if os.path.lexists(root / end)), None)) is None:
                continue
            if (root / found).is_dir():
                yield str(found), split
            else:
                lines = (line.replace("\\", "/") for line in _lines(root / found))
                yield from ((line.rpartition("/")[2], split) for line in lines)


def _lines(file: Path) -> list[str]:
    return [line.strip() for line in file.read_text("utf-8-sig", "replace").splitlines()]


def _label_files(picture: Path) -> Iterator[Path]:
    parts = picture.with_suffix(".txt").parts
    for place in reversed(range(len(parts) - 1)):
        if parts[place].lower() == "images":
            for labels in ("labels", "Labels"):
                yield Path(*parts[:place], labels, *parts[place + 1 :])
    yield Path(*parts)


def _labelled(
    picture: Path, file: Path, split: Split | None, names: dict[int, str], faults: list[str]
) -> Labelled:
    shapes = []
    for line, text in enumerate(_lines(file), 1):
        try:
            if text:
                shapes.append(_shape(text, names))
        except ValueError as error:
            faults.append(f"{file}, line {line}: {error}")
    classes, boxes, outlines = zip(*shapes, strict=True) if shapes else ((), (), ())
    return Labelled(picture, np.reshape(boxes, (-1, 4)), classes, outlines, split=split)


def _shape(text: str, names: dict[int, str]) -> tuple[int, Array, Array | None]:
    try:
        kind, *values = (float(word) for word in text.replace(",", ".").split())
    except ValueError:
        raise ValueError(f"expected numbers, but found {text[:60]!r}") from None
    if not (kind.is_integer() and kind >= 0 and (not names or kind in names)):
        raise ValueError(f"there is no class {kind:g}")
    if len(values) not in (4, 5) and (len(values) < 6 or len(values) % 2):
        raise ValueError(
            "expected a class and x y width height, or a polygon's points, but found "
            f"{len(values)} numbers after the class"
        )
    if not all(math.isfinite(value) and -_SPILL <= value <= 1 + _SPILL for value in values):
        raise ValueError("expected shares of the picture's size, from 0 to 1; these may be pixels")
    outline = np.reshape(values, (-1, 2)).clip(0, 1) if len(values) > 5 else None
    if outline is None:  # a fifth number is a detector's confidence
        middle, half = np.array(values[:2]), np.array(values[2:4]) / 2
        box = np.r_[middle - half, middle + half].clip(0, 1)
    else:
        box = np.r_[outline.min(0), outline.max(0)]
    if (box[2:] <= box[:2]).any():
        raise ValueError("the box has no area")
    return int(kind), box, outline


def write_yolo(root: Path, stem: str, image: Image, boxes: Array, classes: Sequence[int]) -> None:
    """One picture and its boxes, which are shares of it."""
    save_picture(root / f"images/{stem}.jpg", image)
    rows = np.c_[(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]
    lines = (
        f"{kind} {x:.5f} {y:.5f} {width:.5f} {height:.5f}\n"
        for kind, (x, y, width, height) in zip(classes, rows, strict=True)
        if min(width, height) > 1e-3
    )
    (file := root / f"labels/{stem}.txt").parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(lines))
