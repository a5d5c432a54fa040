"""Small grey photographs of a tag, or of no tag, with the truth about each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.camera import photograph, stream
from herdmark.synth.chance import Rng, clouds, log_uniform, patch_of, pick, rotation
from herdmark.synth.coats import lobe, paint_ear, paint_skin, skin_tone
from herdmark.synth.lookalikes import paint_lookalike, paint_sign
from herdmark.synth.tag_faces import TagFace
from herdmark.synth.tag_wear import clarity, obstruct, paint_worn_tag
from herdmark.synth.typefaces import Typeface

MIN_SIDE_PX = 64


@dataclass(frozen=True)
class TagPhoto:
    """A picture and, in its pixels, the landmarks that `TagFace` describes."""

    image: Image
    centre: Array
    size: float
    """The tag's width if it faced the camera."""
    number: str = ""
    line: Array | None = None
    """None if the thing at `centre` is not a tag."""
    pin: Array | None = None
    clarity: float = 0
    """At 0, its `line` is no more than a guess."""
    false_line: Array | None = None
    """Where the aligner took something that is no tag for a tag's number."""


def tag_photo(rng: Rng, face: TagFace, backdrops: Sequence[Image]) -> TagPhoto:
    """A tag as a barn camera might see it. Some are too blurred or hidden for anyone to read."""
    u = rng.uniform
    least = max(14, 6 * len(face.number) + 2)
    size = log_uniform(rng, least, max(least * 1.6, 34)) if rng.random() < 0.75 else u(40, 72)
    weaner = face.make == "weaner"
    size = u(least + 2, 34) if weaner else size
    image, centre, skin = _setting(rng, size, backdrops, on_ear=weaner or rng.random() < 0.8)
    line, pin = paint_worn_tag(rng, image, face, centre, size, skin)
    defocus_px = pick(rng, [u(0.2, 0.6), u(0.6, 0.7 + size / 70)])
    picture = stream(rng, image) if weaner else photograph(rng, image, defocus_px)
    if rng.random() < (0.15 if size > 40 else 0.04):
        _cut_at_edge(rng, picture, centre, size, math.atan2(line[1, 0], line[0, 0]))
    return TagPhoto(picture, centre, size, face.number, line, pin, clarity(picture, line, face))


def lookalike_photo(rng: Rng, typeface: Typeface, backdrops: Sequence[Image]) -> TagPhoto:
    """Something that a careless finder would take for a tag."""
    size, on_ear = log_uniform(rng, 13, 56), rng.random() < 0.5
    image, centre, skin = _setting(rng, size, backdrops, on_ear=on_ear)
    paint_lookalike(rng, image, centre, size, typeface, on_ear=on_ear)
    obstruct(rng, image, centre, size, rng.uniform(0, 7), skin)
    picture = (
        stream(rng, image) if rng.random() < 0.5 else photograph(rng, image, rng.uniform(0.3, 1))
    )
    return TagPhoto(picture, centre, size)


def sign_photo(rng: Rng, typeface: Typeface, backdrops: Sequence[Image]) -> TagPhoto:
    """A sign alone on a wall or floor: the lookalike with the clearest digits."""
    size = log_uniform(rng, 16, 48)
    image, centre, _ = _setting(rng, size, backdrops, on_ear=False)
    paint_sign(rng, image, centre, size * 0.8, typeface)
    return TagPhoto(photograph(rng, image, rng.uniform(0.2, 0.8)), centre, size)


def _setting(
    rng: Rng, size: float, backdrops: Sequence[Image], *, on_ear: bool
) -> tuple[Image, Array, float]:
    """What lies behind a tag, where the tag goes, and the tone of the animal's skin."""
    u, side, skin = rng.uniform, max(MIN_SIDE_PX, int(size * 2)), skin_tone(rng)
    centre, image = side / 2 + u(-4, 4, 2), backdrop(rng, side, backdrops, 0 if on_ear else 0.5)
    if on_ear:
        if rng.random() < 0.75:
            head = centre + rotation(u(0, 7))[0] * size * u(0.8, 2.4)
            paint_skin(rng, image, lobe(rng, head, size * u(1.4, 2.6)), skin * u(0.85, 1.1), size)
        paint_ear(rng, image, centre, size, skin)
    return image, centre, skin


def backdrop(rng: Rng, side_px: int, backdrops: Sequence[Image], plain_share: float) -> Image:
    """A grey float square from one of `backdrops`, or a plain one."""
    u, shape = rng.uniform, (side_px, side_px)
    if rng.random() < plain_share:
        return pick(rng, [u(3, 40), u(3, 255)]) * (1 + clouds(rng, shape, side_px) * u(0, 0.15))
    image = patch_of(rng, pick(rng, backdrops), shape, log_uniform(rng, 0.7, 2.2))
    return image.astype(np.float32) * u(0.7, 1.6)


def _cut_at_edge(rng: Rng, picture: Image, centre: Array, size: float, turn: float) -> None:
    """Smear the picture beyond a line, as a crop that crosses the frame's edge is."""
    quarter = round(turn / (math.pi / 2)) if rng.random() < 0.5 else int(rng.integers(4))
    view = np.rot90(picture, quarter)
    edge = int(centre.mean() + size * rng.uniform(0.25, 0.55))
    view[edge:] = view[edge - 1]
