"""Smooth-edged drawing at fractions of a pixel."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from herdmark.core.arrays import Array, Image

Point = Array | Sequence[float]
_SHIFT = 4


def _fixed_point(points: ArrayLike) -> Array:
    return (np.asarray(points) * (1 << _SHIFT)).round().astype(np.int32)


def fill(canvas: Image, points: ArrayLike, colour: Any = 255) -> Image:
    return cv2.fillPoly(canvas, [_fixed_point(points)], colour, cv2.LINE_AA, _SHIFT)


def stroke(canvas: Image, paths: Sequence[ArrayLike] | Array, colour: Any, width: float) -> Image:
    lines = [_fixed_point(path) for path in paths]
    return cv2.polylines(canvas, lines, False, colour, max(round(width), 1), cv2.LINE_AA, _SHIFT)


def arc(
    x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360, power: float = 1
) -> Array:
    """Points of an ellipse, in degrees anticlockwise from the right. A `power` under 1 is boxy."""
    angles = np.radians(start + (end - start) / 24 * np.arange(25))
    unit = np.column_stack([np.cos(angles), -np.sin(angles)])
    return np.asarray(np.sign(unit) * np.abs(unit) ** power * (rx, ry) + (x, y))


def curve(start: Point, pull: Point, end: Point) -> Array:
    """Points of a quadratic Bezier curve."""
    t = np.arange(9)[:, None] / 8
    return np.asarray((1 - t) ** 2 * start + 2 * t * (1 - t) * pull + t**2 * end)


def blur(image: Image, sigma: float) -> Image:
    side = 2 * int(2.5 * sigma + 0.6) + 1
    return cv2.GaussianBlur(image, (side, side), sigma)


def blend(image: Image, paint: Any, cover: Image) -> None:
    """Lay `paint` (a value, colour or picture) on a float `image` where `cover` (0 to 1) says."""
    image += (paint - image) * (cover[..., None] if image.ndim == 3 else cover)


def as_cover(mask: Image) -> Image:
    return mask.astype(np.float32) * np.float32(1 / 255)


def as_bytes(image: Image) -> Image:
    return np.asarray(np.clip(image, 0, 255), np.uint8)


def overlap(
    shape: tuple[int, ...], piece: tuple[int, ...], left: int, top: int
) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """Slices of a canvas and of a piece laid on it at (`left`, `top`) where the two meet."""
    x0, y0 = max(left, 0), max(top, 0)
    x1, y1 = max(min(left + piece[1], shape[1]), x0), max(min(top + piece[0], shape[0]), y0)
    return np.s_[y0:y1, x0:x1], np.s_[y0 - top : y1 - top, x0 - left : x1 - left]


def stamp(canvas: Image, mask: Image, left: float, top: float, width: float, height: float) -> None:
    """Print `mask`, stretched to the given box, onto a mask `canvas`."""
    size = max(round(width), 1), max(round(height), 1)
    piece = cv2.resize(mask, size, interpolation=cv2.INTER_AREA)
    there, here = overlap(canvas.shape, piece.shape, round(left), round(top))
    np.maximum(canvas[there], piece[here], out=canvas[there])


def trim(mask: Image) -> Image:
    left, top, width, height = cv2.boundingRect(mask)
    return mask[top : top + height, left : left + width]
