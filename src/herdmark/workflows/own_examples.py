"""A barn's own tracks as a data set, model-labelled, so that it can learn with no labels."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path

import cv2

from herdmark.core.arrays import Image
from herdmark.core.datasets import Stage
from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import spread
from herdmark.core.tracks import Sighting
from herdmark.formats import number_list
from herdmark.formats.picture_file import save_picture
from herdmark.formats.tables import write_rows
from herdmark.formats.yolo_labels import write_yolo
from herdmark.networks.runtime import WEIGHTS
from herdmark.pigs.second_looks import SecondLooks
from herdmark.store.models import Models
from herdmark.tags.verdict import weigh
from herdmark.workflows.barn import Barn
from herdmark.workflows.moments import Moment, moments, pictured
from herdmark.workflows.naming_blocks import named_barn
from herdmark.workflows.side_by_side import side_by_side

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
    """The camera's own frames, with what the present model finds in them when given more time."""
    teacher = SecondLooks(Models(barn.folder).in_force().get("pigs", WEIGHTS / "pigs.onnx"))
    frames = pictured(barn, spread(found, _FRAMES))
    for (moment, image), boxes in side_by_side(lambda frame: teacher.boxes(frame[1]), frames):
        write_yolo(folder, moment.stem, image, boxes / (image.shape[1::-1] * 2), [0] * len(boxes))
