"""The tags on a barn's named tracks as a model-labelled data set, from which the reader learns."""

import math
import shutil
from collections.abc import Sequence
from pathlib import Path

import cv2

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import spread
from herdmark.core.tracks import Sighting
from herdmark.formats import number_list
from herdmark.formats.picture_file import save_picture
from herdmark.tags.verdict import weigh
from herdmark.workflows.barn import Barn
from herdmark.workflows.labels.moments import Moment, moments, pictured
from herdmark.workflows.pens.naming_blocks import named_barn

_TAGS = 1500
_HARD = 0.9
_CROP = 2.4
"""In widths of the tag."""


def write_own_examples(barn: Path, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    with named_barn(barn) as opened:
        _write(opened, moments(opened), folder)
    return folder


def save_tag(folder: Path, moment: Moment, place: int, image: Image, tag: Sighting) -> str:
    """Gives the file's name."""
    crop = cv2.getRectSubPix(image, (math.ceil(_CROP * tag.size),) * 2, (tag.x, tag.y))
    save_picture(folder / (name := f"{moment.stem}{place:02}.png"), crop)
    return name


def _write(barn: Barn, found: Sequence[Moment], folder: Path) -> None:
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
            rows.append((save_tag(folder, moment, place, image, tag), number))
    number_list.write_numbers(folder, rows)
