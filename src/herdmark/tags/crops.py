"""The views of a tag that the networks see. Training and reading both cut them here."""

import math
from collections import defaultdict
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike

from herdmark.core.arrays import Array, Image
from herdmark.core.tags import Reading

SQUARE_PX = 40
SQUARE_TAG_PX = 24
"""How wide a tag of the expected size is in its square."""
STRIP_SIZE = (64, 24)
STRIP_REACH = (1.14, 1.55)
"""The strip spans this many tag widths and digit heights, so the tag's edges show."""
VIEWS = ("upright", "upside down", "mirrored", "mirrored and upside down")
"""One view after another is the view at the exclusive-or of their places in this list."""
_AT_ONCE = 64
"""OpenCV takes fewer than 32,767 rows."""


def square_frame(centre: Array | tuple[float, float], size: float, turn: float = 0) -> Array:
    """The 2 by 3 map from tag widths around a tag's centre to the picture. `turn` is in radians."""
    cos, sin = size * math.cos(turn), size * math.sin(turn)
    return np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]]])


def squares(image: Image, frames: ArrayLike) -> Image:
    """Whole tags and a little around them."""
    return cuts(image, frames, (SQUARE_PX, SQUARE_PX), (SQUARE_PX / SQUARE_TAG_PX / 2,) * 2)


def strips(image: Image, lines: ArrayLike) -> Image:
    """The numbers, upright. A line is described at `TagPose.line`."""
    return cuts(image, lines, STRIP_SIZE, STRIP_REACH)


def cuts(image: Image, frames: ArrayLike, size: tuple[int, int], reach: tuple[float, ...]) -> Image:
    """Sample `image` out to `reach` times each axis of each frame, into `size` (width, height).

    They are cut together, because threads that make many short calls wait on each other.
    """
    maps = np.reshape(frames, (-1, 2, 3))
    steps = np.hypot(maps[:, 0, :2], maps[:, 1, :2]) * reach * 2 / size
    alike = defaultdict(list)
    for place, step in enumerate(steps.max(1).tolist()):
        # Sampling finer and then averaging keeps barcodes and slats from aliasing.
        alike[min(math.ceil(step / 1.3), 8) or 1, place // _AT_ONCE].append(place)
    crops = np.empty((len(maps), *size[::-1], *image.shape[2:]), image.dtype)
    for (fine, _), places in alike.items():
        grid = _grid(size[0] * fine, size[1] * fine, reach)
        x, y = (maps[places].swapaxes(0, 1).astype(np.float32) @ grid).reshape(
            2, -1, size[0] * fine
        )
        stack = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        if fine > 1:
            stack = cv2.resize(stack, (size[0], len(stack) // fine), interpolation=cv2.INTER_AREA)
        crops[places] = stack.reshape(-1, *crops.shape[1:])
    return crops


@lru_cache(32)
def _grid(width: int, height: int, reach: tuple[float, ...]) -> Array:
    """A column of x, y and 1 for the middle of each pixel."""
    y, x = np.indices((height, width)).reshape(2, -1) * 2 + 1
    rows = (x / width - 1) * reach[0], (y / height - 1) * reach[1], np.ones(len(x))
    return np.array(rows, np.float32)


def directions(view: int) -> tuple[int, int]:
    """Whether x and y run forwards (1) or backwards (-1) in one of `VIEWS`."""
    return -1 if view in (1, 2) else 1, -1 if view & 1 else 1


def flipped(upright: Image, view: int) -> Image:
    """A strip as it looks in one of `VIEWS`. Doing it twice undoes it."""
    across, down = directions(view)
    return upright[::down, ::across]


def as_read(line: Array, reading: Reading) -> Array:
    """`line` the way round that `reading` takes it."""
    way_up = -1 if reading.upside_down else 1
    return line * (-way_up if reading.mirrored else way_up, way_up, 1)


def portrait(
    image: Image, centre: tuple[float, float], size: float, line: Array, side_px: int = 128
) -> Image:
    """A whole tag, upright and unmirrored, for a person to look at."""
    axes = line[:, :2] / np.linalg.norm(line[:, :2], axis=0) * size
    return cuts(image, np.column_stack([axes, centre]), (side_px, side_px), (0.75, 0.75))[0]
