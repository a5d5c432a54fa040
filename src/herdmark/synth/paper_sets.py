"""Drawn pictures in the forms of the tag paper's pin and digit data sets."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.chance import Rng, pick, rotation
from herdmark.synth.tag_faces import tag_face
from herdmark.synth.tag_photos import TagPhoto, tag_photo
from herdmark.synth.typefaces import Typeface

Example = tuple[Image, Array, Sequence[int]]
"""A picture, its boxes as shares of it, and their classes."""
_LEGIBLE = 0.6
_REACH = 0.66
"""From a crop's centre to its edge, in widths of its tag."""


def pin_crops(
    rng: Rng, typefaces: Sequence[Typeface], backdrops: Sequence[Image]
) -> Iterator[Example]:
    """Tags that lie any way round, at 320 px."""
    for photo in _legible(rng, typefaces, backdrops):
        if photo.pin is not None:
            image, to_shares = _cropped(photo, 0, 320)
            pin = to_shares @ (*photo.pin, 1)
            if pin.min() > 0.05 and pin.max() < 0.95:
                yield image, np.r_[pin - 0.07, pin + 0.07][None].clip(0, 1), [0]


def digit_crops(
    rng: Rng, typefaces: Sequence[Typeface], backdrops: Sequence[Image]
) -> Iterator[Example]:
    """Upright tags at 120 px. The digits' boxes only share out the number's line."""
    for photo in _legible(rng, typefaces, backdrops):
        assert photo.line is not None
        image, to_shares = _cropped(photo, math.atan2(photo.line[1, 0], photo.line[0, 0]), 120)
        line = to_shares @ np.vstack([photo.line, (0, 0, 1)])
        (x, y), width, height = line[:, 2], 0.75 * line[0, 0], abs(line[1, 1])
        boxes = np.array(
            [(x - width, y - height, x, y + height), (x, y - height, x + width, y + height)]
        )
        yield image, boxes.clip(0, 1), list(map(int, photo.number))


def _legible(
    rng: Rng, typefaces: Sequence[Typeface], backdrops: Sequence[Image]
) -> Iterator[TagPhoto]:
    while True:
        face = tag_face(rng, str(rng.integers(10, 100)), pick(rng, typefaces), "plain")
        if (photo := tag_photo(rng, face, backdrops)).clarity > _LEGIBLE:
            yield photo


def _cropped(photo: TagPhoto, turn: float, side_px: int) -> tuple[Image, Array]:
    """The crop, and the map from the photograph to shares of it."""
    linear = rotation(-turn) / (2 * _REACH * photo.size)
    to_shares = np.column_stack([linear, 0.5 - linear @ photo.centre])
    size = side_px, side_px
    return cv2.warpAffine(
        photo.image, to_shares * side_px, size, borderMode=cv2.BORDER_REPLICATE
    ), to_shares
