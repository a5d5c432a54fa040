"""A barn's own tracks as a data set, model-labelled, so that it can learn with no labels."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.datasets import Stage
from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import spread
from herdmark.core.tracks import Sighting
from herdmark.formats import number_list
from herdmark.formats.tables import write_rows
from herdmark.tags.verdict import weigh
from herdmark.workflows.barn import Barn
from herdmark.workflows.moments import Moment, moments, pictured
from herdmark.workflows.naming_blocks import named_barn

_FRAMES, _TAGS = 200, 1500
_HARD = 0.9
_CROP = 2.4
"""In widths of the tag."""


def write_own_examples(barn: Path, stage: Stage, folder: Path) -> Path:
    if stage not in ("pigs", "digits"):
        raise HerdmarkError(
            f"{stage} need a labelled DATASET; `herdmark export dataset` begins one"
        )
    shutil.rmtree(folder, ignore_errors=True)
    with named_barn(barn) as opened:
        found = moments(opened)
        (_write_pigs if stage == "pigs" else _write_digits)(opened, found, folder)
    return folder


def tag_crop(image: Image, tag: Sighting) -> Image:
    return cv2.getRectSubPix(image, (math.ceil(_CROP * tag.size),) * 2, (tag.x, tag.y))


def save_picture(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


def _write_digits(barn: Barn, found: Sequence[Moment], folder: Path) -> None:
    """The tags that were hard to read on a pig who is surely named, and as many easy ones."""
    worn = [(moment, tag, number) for moment in found for tag, number in moment.tags if number]
    chances = [
        max(weigh(tag.readings, mirrored)[0].get(number, 0) for mirrored in (-math.inf, math.inf))
        for _, tag, number in worn
    ]
    hard = spread(
        [own for own, chance in zip(worn, chances, strict=True) if chance < _HARD], _TAGS // 2
    )
    easy = [own for own, chance in zip(worn, chances, strict=True) if chance >= _HARD]
    if not hard:
        raise HerdmarkError(
            f"{barn.folder}: no surely named pig has shown a tag that was hard to read"
        )
    chosen, rows = hard + spread(easy, len(hard)), []
    for moment, image in pictured(barn, (moment for moment, *_ in chosen)):
        for place, (_, tag, number) in enumerate(own for own in chosen if own[0] is moment):
            save_picture(folder / (name := f"{moment.stem}{place:02}.png"), tag_crop(image, tag))
            rows.append((name, number))
    write_rows(rows, {"file": str, "number": str}, folder / number_list.NAME)


def _write_pigs(barn: Barn, found: Sequence[Moment], folder: Path) -> None:
    """The tracker's boxes: it has dropped false ones, and bridged some that were missed."""
    (folder / "labels").mkdir(parents=True)
    for moment, image in pictured(barn, spread(found, _FRAMES)):
        save_picture(folder / f"images/{moment.stem}.jpg", image)
        boxes = (moment.pigs / (image.shape[1::-1] * 2)).clip(0, 1)
        rows = np.c_[(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]
        lines = (f"0 {x:.5f} {y:.5f} {w:.5f} {h:.5f}\n" for x, y, w, h in rows if min(w, h) > 1e-3)
        (folder / f"labels/{moment.stem}.txt").write_text("".join(lines))
