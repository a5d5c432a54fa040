"""Pen floors seen from above: slats, grids, straw, concrete and mats."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import as_bytes, as_cover, blend, fill, stroke
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, patch_of, pick, rotation
from herdmark.synth.coats import lobe


def building_colour(rng: Rng) -> Array:
    """Mostly greys and browns, sometimes paint or plastic of any colour."""
    if rng.random() < 0.18:
        return rng.uniform(15, 230, 3).astype(np.float32)
    tint = 1 + rng.normal(0, 0.05, 3) + np.array([-1, 0.1, 0.5]) * rng.uniform(-0.08, 0.25)
    return np.asarray(tint * rng.uniform(25, 225), np.float32)


def floor(rng: Rng, side_px: int, pig_px: float, textures: Sequence[Image] = ()) -> Image:
    """A square of floor in colour, at a scale at which a pig is `pig_px` long."""
    u, shape = rng.uniform, (side_px, side_px)
    image = _material(rng, side_px, textures)
    kind = rng.random()
    if kind < 0.7:
        gaps = slots(rng, side_px, pig_px)
        if rng.random() < 0.25:
            gaps[: int(side_px * u(0.3, 0.6))] = 0
        blend(image, 0, gaps * u(0.5, 1))
    elif kind < 0.8:
        for _ in range(6):
            stalks = u(0, side_px, (900, 1, 2)) + rng.normal(0, pig_px * 0.07, (900, 2, 2))
            straw = np.array([0.45, 0.8, 1], np.float32) * u(70, 240)
            blend(image, straw, as_cover(stroke(np.zeros(shape, np.uint8), stalks, 220, 1)))
    for _ in range(rng.integers(7)):
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * u(0.25, 1.1, 2) * pig_px
        if rng.random() < 0.45:  # a chewed mat, a puddle or spilt feed
            corners = lobe(rng, np.zeros(2), pig_px * u(0.2, 0.6)) + rng.normal(
                0, pig_px * 0.015, (25, 2)
            )
        mat = fill(
            np.zeros(shape, np.uint8), corners @ rotation(u(0, 7)) + u(0.2, 0.8, 2) * side_px
        )
        blend(image, _material(rng, side_px, textures), as_cover(mat))
    for _ in range(2):
        stains = blotches(rng, shape, pig_px * log_uniform(rng, 0.05, 1.5), u(0.3, 1.8))
        blend(image, building_colour(rng) * u(0.3, 1), stains * u(0.2, 0.8))
    return as_bytes(image)


def _material(rng: Rng, side_px: int, textures: Sequence[Image]) -> Image:
    shape = (side_px, side_px)
    mottle: Image
    if textures and rng.random() < 0.65:
        image = patch_of(rng, pick(rng, textures), shape, log_uniform(rng, 0.4, 1.5)).astype(
            np.float32
        )
        if rng.random() < 0.4:
            return image
        mottle = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        mottle = 1 + (mottle / (mottle.mean() + 1) - 1) * rng.uniform(0.3, 1)
    else:
        mottle = 1 + np.sum(
            [clouds(rng, shape, px) * rng.uniform(0, 0.09) for px in (1.5, 6, 70)], 0
        )
    return np.asarray(mottle[..., None] * building_colour(rng), np.float32)


def slatted_concrete(rng: Rng, size: tuple[int, int], pig_px: float) -> Image:
    """A plain floor of `size` (width, height), as floats."""
    width, height = size
    concrete = 1 + sum(clouds(rng, (height, width), px) * 0.04 for px in (2, 25, 250))
    gaps = slots(rng, max(size), pig_px * 1.5)[:height, :width]
    return np.asarray((concrete * (1 - 0.7 * gaps))[..., None] * (98, 108, 112), np.float32)


def slots(rng: Rng, side_px: int, pig_px: float) -> Image:
    """The gaps of a slatted floor, 0 to 1."""
    u, along = rng.uniform, np.arange(side_px, dtype=np.float32)
    pitch = max(pig_px * log_uniform(rng, 0.035, 0.17), 3)
    gaps = np.clip(pitch * u(0.08, 0.25) + 0.5 - np.abs(along % pitch - pitch / 2), 0, 1)
    length = pitch * log_uniform(rng, 1.2, 25)
    stagger = (along // pitch % 2) * length * pick(rng, [0, 0, 0.5])
    open_part = (along[:, None] + stagger) % length < length * u(0.6, 0.95)
    return np.asarray(gaps * open_part, np.float32)


def grey_floors(rng: Rng) -> list[Image]:
    """Backdrops for the tags on which the reader is measured."""
    return [cv2.cvtColor(floor(rng, 384, 300), cv2.COLOR_BGR2GRAY) for _ in range(40)]
