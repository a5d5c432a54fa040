"""A data set in COCO's JSON."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from herdmark.core.arrays import Array
from herdmark.core.datasets import Labelled, split_in
from herdmark.core.errors import HerdmarkError

MAX_BYTES = 500_000_000


class _Picture(BaseModel):
    id: int | str
    file_name: str
    width: PositiveInt
    height: PositiveInt


class _Annotation(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)
    image_id: int | str
    category_id: int
    bbox: list[float] = []
    segmentation: list[list[float]] | dict[str, Any] | None = None
    iscrowd: bool = False


class _Category(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    id: int
    name: str


class _Coco(BaseModel):
    images: list[_Picture]
    annotations: list[_Annotation]
    categories: list[_Category] = []


def load_coco(
    root: Path, file: Path, pictures: Sequence[Path], faults: list[str]
) -> tuple[list[Labelled], dict[int, str]] | None:
    """The labelled ones of `pictures`, and the classes' names. None if it is some other JSON."""
    if file.stat().st_size > MAX_BYTES:
        raise HerdmarkError(f"{file}: larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        content = json.loads(file.read_bytes())
        if not isinstance(content, dict) or not {"images", "annotations"} <= content.keys():
            return None
        coco = _Coco.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise HerdmarkError(
            f"{file}, {'.'.join(map(str, first['loc'][:3]))}: {first['msg']}"
        ) from None
    except ValueError as error:
        raise HerdmarkError(f"{file}: not valid JSON ({error})") from None
    names = {category.id: category.name for category in coco.categories}
    entries = {entry.id: entry for entry in coco.images}
    shapes, by_name = defaultdict(list), defaultdict(list)
    for place, own in enumerate(coco.annotations):
        try:
            if own.image_id not in entries or (names and own.category_id not in names):
                raise ValueError("its image_id or category_id is not listed")
            if not own.iscrowd:
                shapes[own.image_id].append((own.category_id, *_shape(own, entries[own.image_id])))
        except ValueError as error:
            faults.append(f"{file}, annotations.{place}: {error}")
    for picture in pictures:
        by_name[picture.name].append(picture)
    split, labelled = split_in(str(file.relative_to(root))), []
    for place, entry in enumerate(coco.images):
        parts = tuple(entry.file_name.replace("\\", "/").split("/"))

        def fit(path: Path, parts: tuple[str, ...] = parts) -> tuple[int, bool, int]:
            """Splits and videos use the same names again."""
            same_split = split_in(str(path.parent.relative_to(root))) == split
            return (
                _shared(path.parts[::-1], parts[::-1]),
                same_split,
                _shared(path.parts, file.parts),
            )

        if not (path := max(by_name[parts[-1]], key=fit, default=None)):
            faults.append(f"{file}, images.{place}: there is no picture {entry.file_name}")
            continue
        classes, boxes, outlines = (
            zip(*shapes[entry.id], strict=True) if shapes[entry.id] else [()] * 3
        )
        labelled.append(Labelled(path, np.reshape(boxes, (-1, 4)), classes, outlines, split=split))
    return labelled, names


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other, strict=False))))


def _shape(own: _Annotation, picture: _Picture) -> tuple[Array, Array | None]:
    size, outline = np.array([picture.width, picture.height]), None
    parts = own.segmentation if isinstance(own.segmentation, list) else []
    points = [
        np.reshape(part, (-1, 2)) / size for part in parts if len(part) > 5 and not len(part) % 2
    ]
    if len(points) == 1:
        outline = points[0]
    if len(own.bbox) == 4:
        box = np.r_[own.bbox[:2], np.add(own.bbox[:2], own.bbox[2:])] / np.tile(size, 2)
    elif points:
        box = np.r_[np.vstack(points).min(0), np.vstack(points).max(0)]
    else:
        raise ValueError("expected a bbox of x, y, width and height, or a polygon")
    box = box.clip(0, 1)
    if (box[2:] <= box[:2]).any():
        raise ValueError("the box has no area within the picture")
    return box, outline
