"""Small grey photographs of a tag, or of no tag, with the truth about each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import as_cover, blend, blur, fill, stroke
from herdmark.synth.camera import motion_blur, photograph
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, patch_of, pick, rotation
from herdmark.synth.coats import lobe, paint_hair, paint_skin
from herdmark.synth.lookalikes import paint_clock, paint_sign, paint_speck
from herdmark.synth.tag_faces import WIDTH_PX, TagFace
from herdmark.synth.tag_painting import paint_tag, placement, project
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


def tag_photo(rng: Rng, face: TagFace, backdrops: Sequence[Image]) -> TagPhoto:
    """A tag as a barn camera might see it. Some are too blurred or hidden for anyone to read."""
    u = rng.uniform
    least = max(14, 6 * len(face.number) + 2)
    size = log_uniform(rng, least, max(least * 1.6, 34)) if rng.random() < 0.75 else u(40, 72)
    image, centre, skin = _setting(rng, size, backdrops, on_ear=rng.random() < 0.8)
    squash = pick(rng, [u(0.85, 1), u(0.8, 1), u(0.7, 1), u(0.6, 0.9), u(0.42, 0.8)])
    turn = u(0, 2 * math.pi)
    matrix = placement(face, centre, size, turn, squash, u(0, math.pi))
    lean = np.eye(3)
    lean[2, :2] = rng.normal(0, 0.08 / WIDTH_PX, 2)
    lean[2, 2] -= lean[2, :2] @ face.centre
    matrix = matrix @ lean

    worn, plastic, ink = _weather(rng, face)
    clean = rng.random() < 0.3
    shadow = np.array([*rng.normal(0, size * 0.035, 2), pick(rng, [0, u(0, 0.3), u(0.2, 0.8)])])
    paint_tag(image, face if clean else worn, matrix, plastic, ink, shadow)
    if not clean:
        _obstruct(rng, image, centre, size, turn, skin)
    if not clean and rng.random() < 0.22:
        image = motion_blur(image, size * log_uniform(rng, 0.04, 0.24), u(0, math.pi))
    sharp = rng.random() < 0.5
    picture = photograph(rng, image, u(0.2, 0.6) if sharp else u(0.6, 0.7 + size / 70))
    if rng.random() < (0.15 if size > 40 else 0.04):
        _cut_at_edge(rng, picture, centre, size, turn)

    across, down, middle = face.line.T
    ends = project(matrix, middle + np.array([across, -across, down, -down]))
    line = np.column_stack([(ends[0] - ends[1]) / 2, (ends[2] - ends[3]) / 2, ends[2:].mean(0)])
    pin = None if face.pin is None else project(matrix, face.pin)[0]
    return TagPhoto(picture, centre, size, face.number, line, pin)


def lookalike_photo(rng: Rng, typeface: Typeface, backdrops: Sequence[Image]) -> TagPhoto:
    """Something that a careless finder would take for a tag."""
    size, kind = log_uniform(rng, 13, 40), rng.random()
    image, centre, skin = _setting(rng, size, backdrops, on_ear=kind > 0.5)
    if kind < 0.15:
        paint_clock(rng, image, centre, size, typeface)
    elif kind < 0.35:
        paint_sign(rng, image, centre, size, typeface)
    elif kind < 0.85:
        if rng.random() < 0.3:
            paint_skin(rng, image, lobe(rng, centre, size * 0.45), rng.uniform(60, 250), size / 2)
        paint_speck(rng, image, centre, size)
    _obstruct(rng, image, centre, size, rng.uniform(0, 7), skin)
    return TagPhoto(photograph(rng, image, rng.uniform(0.3, 1)), centre, size)


def _setting(
    rng: Rng, size: float, backdrops: Sequence[Image], *, on_ear: bool
) -> tuple[Image, Array, float]:
    """What lies behind a tag, where the tag goes, and the tone of the animal's skin."""
    u = rng.uniform
    side = max(MIN_SIDE_PX, int(size * 2))
    centre = side / 2 + u(-4, 4, 2)
    skin = u(110, 235) if rng.random() < 0.8 else u(20, 130)
    if not on_ear and rng.random() < 0.5:
        tone = pick(rng, [u(3, 40), u(3, 255)])
        return tone * (1 + clouds(rng, (side, side), side) * u(0, 0.15)), centre, skin
    image = patch_of(rng, pick(rng, backdrops), (side, side), log_uniform(rng, 0.7, 2.2))
    image = image.astype(np.float32) * u(0.6, 1.3)
    if on_ear:
        if rng.random() < 0.75:
            head = centre + rotation(u(0, 7))[0] * size * u(0.8, 2.4)
            paint_skin(rng, image, lobe(rng, head, size * u(1.4, 2.6)), skin * u(0.85, 1.1), size)
        ear = lobe(rng, centre + rng.normal(0, size * 0.28, 2), size * u(0.55, 1.1))
        paint_skin(rng, image, ear, skin, size)
        if rng.random() < 0.25:
            blend(
                image, skin * u(0.3, 0.8), blotches(rng, image.shape, size * u(0.1, 0.5), u(0.8, 2))
            )
    return image, centre, skin


def _weather(rng: Rng, face: TagFace) -> tuple[TagFace, Image, Image]:
    """Fade, scratch, soil and light a face. Also gives the brightness of plastic and ink."""
    u, shape = rng.uniform, face.plate.shape
    if rng.random() < 0.9:
        plastic = u(85, 260)
        ink = plastic * pick(rng, [u(0.03, 0.25), u(0.1, 0.45), u(0.3, 0.68)])
    else:
        plastic = u(15, 120)
        ink = u(plastic + 70, 255)
    printed, relief = face.ink, face.relief
    if rng.random() < 0.25:
        printed = printed * (
            1 - blotches(rng, shape, log_uniform(rng, 3, 40), u(0, 1.5)) * u(0.3, 0.85)
        )
    if rng.random() < 0.04:  # a laser mark wears from the middle of its strokes
        printed = printed * (1 - np.clip(blur(printed, 1.5) * 3 - 1.9, 0, 1) * u(0.4, 0.9))
    if rng.random() < 0.35:
        relief = relief * (
            1 - blotches(rng, shape, log_uniform(rng, 2, 30), u(0.5, 1.9)) * u(0.2, 0.85)
        )
    if rng.random() < 0.15:
        lines = u(0, 1, (rng.integers(1, 8), 2, 2)) * shape[::-1]
        scratches = as_cover(stroke(np.zeros(shape, np.uint8), lines, u(50, 200), 1))
        printed, relief = printed * (1 - scratches), relief * (1 - scratches * u(-0.3, 0.7))
    light = 1 + clouds(rng, shape, u(50, 150)) * u(0, 0.16)
    glare = blotches(rng, shape, 60, u(0.2, 1)) * u(15, 90) if rng.random() < 0.1 else 0
    return replace(face, ink=printed, relief=relief), plastic * light + glare, ink * light + glare


def _obstruct(rng: Rng, image: Image, centre: Array, size: float, turn: float, skin: float) -> None:
    """Hair, another ear, a bar, mud or a shadow in front of whatever is at `centre`."""
    u = rng.uniform
    up = rotation(turn) @ (0, -1)
    if rng.random() < (0.35 if size > 36 else 0.1):
        for _ in range(rng.integers(1, 3)):
            root = centre + up * size * u(0.3, 0.8) + rng.normal(0, size * 0.25, 2)
            paint_hair(
                rng,
                image,
                root,
                turn + rng.normal(1.57, 0.4),
                size * u(0.7, 1.5),
                skin * u(0.8, 1.2),
            )
    if rng.random() < 0.16:
        side = up if rng.random() < 0.5 else rotation(u(0, 7))[0]
        paint_skin(
            rng, image, lobe(rng, centre + side * size * u(1.05, 1.5), size * 0.8), skin, size
        )
    if rng.random() < 0.06:
        bar = np.array([[-3, 0], [3, 0]]) + (0, u(0, 1))
        mask = stroke(
            np.zeros(image.shape, np.uint8),
            [bar * size @ rotation(u(0, 7)) + centre],
            255,
            size * u(0.03, 0.25),
        )
        blend(image, u(20, 240), as_cover(mask))
    if rng.random() < 0.04:
        mud = lobe(rng, centre + rng.normal(0, size * 0.25, 2), size * u(0.06, 0.2))
        blend(image, u(20, 130), blur(as_cover(fill(np.zeros(image.shape, np.uint8), mud)), 0.7))
    if rng.random() < 0.12:
        shade = fill(
            np.zeros(image.shape, np.uint8), lobe(rng, centre + rng.normal(0, size, 2), size)
        )
        blend(image, 0, blur(as_cover(shade), u(0.6, 3)) * u(0.2, 0.6))
    if rng.random() < 0.15:
        paint_speck(rng, image, centre + rotation(u(0, 7))[0] * size * u(0.8, 1.3), size * 0.7)


def _cut_at_edge(rng: Rng, picture: Image, centre: Array, size: float, turn: float) -> None:
    """Smear the picture beyond a line, as a crop that crosses the frame's edge is."""
    quarter = round(turn / (math.pi / 2)) if rng.random() < 0.5 else int(rng.integers(4))
    view = np.rot90(picture, quarter)
    edge = int(centre.mean() + size * rng.uniform(0.25, 0.55))
    view[edge:] = view[edge - 1]
