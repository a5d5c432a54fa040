"""The views of a tag that the networks see. Training and reading both cut them here."""

import math

import cv2
import numpy as np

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


def square_frame(centre: Array | tuple[float, float], size: float, turn: float = 0) -> Array:
    """The 2 by 3 map from tag widths around a tag's centre to the picture. `turn` is in radians."""
    cos, sin = size * math.cos(turn), size * math.sin(turn)
    return np.array([[cos, -sin, centre[0]], [sin, cos, centre[1]]])


def square(image: Image, frame: Array) -> Image:
    """A whole tag and a little around it."""
    return cut(image, frame, (SQUARE_PX, SQUARE_PX), (SQUARE_PX / SQUARE_TAG_PX / 2,) * 2)


def strip(image: Image, line: Array) -> Image:
    """The number, upright. `line` is described at `TagPose.line`."""
    return cut(image, line, STRIP_SIZE, STRIP_REACH)


def cut(image: Image, frame: Array, size: tuple[int, int], reach: tuple[float, ...]) -> Image:
    """Sample `image` out to `reach` times each axis of `frame`, into `size` (width, height)."""
    (ax, bx, x), (ay, by, y) = frame.tolist()
    step_x, step_y = 2 * reach[0] / size[0], 2 * reach[1] / size[1]
    # Sampling finer and then averaging keeps barcodes and slats from aliasing.
    fine = (
        min(math.ceil(max(math.hypot(ax, ay) * step_x, math.hypot(bx, by) * step_y) / 1.3), 8) or 1
    )
    step_x, step_y = step_x / fine, step_y / fine
    left, top = step_x / 2 - reach[0], step_y / 2 - reach[1]
    matrix = np.array(
        [
            [ax * step_x, bx * step_y, x + ax * left + bx * top],
            [ay * step_x, by * step_y, y + ay * left + by * top],
        ]
    )
    crop = cv2.warpAffine(
        image,
        matrix,
        (size[0] * fine, size[1] * fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return crop if fine == 1 else cv2.resize(crop, size, interpolation=cv2.INTER_AREA)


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
    return cut(image, np.column_stack([axes, centre]), (side_px, side_px), (0.75, 0.75))
