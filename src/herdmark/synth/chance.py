"""Random draws that the renderers share."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image

type Rng = np.random.Generator


def pick[T](rng: Rng, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def grain(rng: Rng, shape: tuple[int, ...]) -> Image:
    """White noise of unit spread. Slicing one long draw is far quicker than drawing afresh."""
    count, noise = math.prod(shape), _noise()
    start = rng.integers(len(noise) - count)
    return noise[start : start + count].reshape(shape)


@cache
def _noise() -> Array:
    return np.random.default_rng(0).standard_normal(1 << 23, np.float32)


def clouds(rng: Rng, shape: tuple[int, ...], cell_px: float) -> Image:
    """Smooth noise of about unit spread, with features `cell_px` across."""
    height, width = shape[:2]
    coarse = grain(rng, (int(height / cell_px) + 2, int(width / cell_px) + 2))
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def blotches(rng: Rng, shape: tuple[int, ...], cell_px: float, rarity: float) -> Image:
    """Ragged patches, 0 to 1. A `rarity` of 0 covers half the picture, and 2 almost none of it."""
    noise = clouds(rng, shape, cell_px) + 0.5 * clouds(rng, shape, max(cell_px / 4, 1.2))
    return np.clip((noise - rarity) * log_uniform(rng, 0.7, 5), 0, 1)


def rotation(radians: float) -> Array:
    """A 2 by 2 turn, clockwise on the screen."""
    cos, sin = math.cos(radians), math.sin(radians)
    return np.array([[cos, -sin], [sin, cos]])


def patch_of(rng: Rng, image: Image, size: tuple[int, int], zoom: float) -> Image:
    """A piece of `image`, `size` (width, height) large, turned and magnified, from anywhere."""
    turn = rng.uniform(0, 2 * math.pi) if rng.random() < 0.6 else rng.integers(4) * math.pi / 2
    linear = rotation(turn) / zoom
    centre = rng.uniform(0.1, 0.9, 2) * image.shape[1::-1]
    matrix = np.column_stack([linear, centre - linear @ size / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT)
