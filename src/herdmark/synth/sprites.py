"""Flat pigs, cut from photographs or drawn by code, and how to lay them on a floor."""

from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import blend, blur, overlap
from herdmark.synth.chance import Rng, clouds, rotation
from herdmark.synth.hides import skin_colour


@dataclass(frozen=True)
class Sprite:
    """A pig lying along x, with its middle in the middle of the picture."""

    colours: Image
    cover: Image
    length_px: float
    ears: Array | None = None
    """The two ears' x and y from the middle, in pig lengths, where they are known."""


def cut_out(image: Image, outline: Array) -> Sprite:
    """The pig inside `outline` (points in pixels)."""
    (x, y), (length, width), degrees = cv2.minAreaRect(outline.astype(np.float32))
    if width > length:
        length, width, degrees = width, length, degrees + 90
    size = int(length) + 8, int(width) + 8
    matrix = cv2.getRotationMatrix2D((x, y), degrees, 1)
    matrix[:, 2] += np.array(size) / 2 - (x, y)
    mask = cv2.fillPoly(
        np.zeros(image.shape[:2], np.float32), [outline.round().astype(np.int32)], 1
    )
    cover = np.clip(blur(cv2.warpAffine(mask, matrix, size), 1.5) * 2 - 1, 0, 1)
    return Sprite(cv2.warpAffine(image, matrix, size), cover, length)


def drawn_pig(rng: Rng, length_px: int) -> Sprite:
    """A pig from above, facing +x, modelled as a handful of merged ellipsoids."""
    u = rng.uniform
    rows, columns = int(length_px * 0.62), int(length_px * 1.12)
    y, x = (
        np.indices((rows, columns), np.float32) - np.array([[[rows]], [[columns]]], np.float32) / 2
    ) / length_px
    bend, girth, spread = u(-0.25, 0.25), u(0.135, 0.165), u(0.115, 0.135)
    y = y - bend * x * x

    def dome(cx: float, cy: float, rx: float, ry: float, turn: float = 0) -> Image:
        (a, b), (c, d) = rotation(-turn).tolist()
        along, across = a * (x - cx) + b * (y - cy), c * (x - cx) + d * (y - cy)
        return np.asarray(np.clip(1 - (along / rx) ** 2 - (across / ry) ** 2, 0, 1) ** 0.5 * ry)

    parts = [
        dome(-0.1, 0, 0.37, girth),
        dome(-0.32, 0, 0.17, girth * 0.97),
        dome(0.1, 0, 0.2, girth * 0.92),
        dome(0.29, 0, 0.14, 0.1),
        dome(0.42, 0, 0.085, 0.045),
        dome(-0.5, 0, 0.04, 0.012, u(-0.8, 0.8)),
    ]
    body = np.sum(np.power(parts, 6), 0) ** (1 / 6)
    ears = np.maximum(
        dome(0.33, spread, 0.095, 0.068, 0.9), dome(0.33, -spread, 0.095, 0.068, -0.9)
    )
    slope_y, slope_x = np.gradient(
        blur(np.where(ears > 0, 0.06 + ears * 0.4, body), length_px / 150) * length_px
    )
    light = (1 + u(-0.3, 0.3) * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    shade = (0.45 + 0.5 * light) * (
        1 + 0.025 * clouds(rng, body.shape, length_px / 9) + 0.012 * clouds(rng, body.shape, 2)
    )
    colours = (
        shade[..., None] * skin_colour(rng) * (1 - (ears > 0)[..., None] * np.array([0.08, 0.1, 0]))
    )
    cover = blur((np.maximum(body, ears) > 0).astype(np.float32), 0.7)
    where = np.array([(0.335, spread + 0.01), (0.335, -spread - 0.01)]) + (0, bend * 0.11)
    return Sprite(colours.astype(np.float32), cover, length_px, where)


def lay(
    image: Image, sprite: Sprite, centre: Array, linear: Array, shadow: float
) -> tuple[tuple[slice, slice], Image]:
    """Paint onto a float `image`; `linear` (2 by 2) turns pig lengths into pixels.

    Gives the part of the picture that was touched, and the pig's cover within it.
    """
    half = np.array(sprite.cover.shape[::-1]) / 2
    linear, soft = linear / sprite.length_px, int(np.linalg.norm(linear[:, 0]) * 0.08) | 1
    reach = (np.abs(linear) @ half).astype(int) + soft
    corner = centre.astype(int) - reach
    there, _ = overlap(image.shape, tuple(2 * reach[::-1]), *corner)
    view = image[there]
    if not view.size:
        return there, np.zeros(view.shape[:2], np.float32)
    matrix = np.column_stack([linear, centre - (there[1].start, there[0].start) - linear @ half])
    cover = cv2.warpAffine(sprite.cover, matrix, view.shape[1::-1])
    blend(view, 0, np.minimum(cv2.blur(cover, (soft, soft)) * 1.5, 1) * shadow)
    blend(view, cv2.warpAffine(sprite.colours, matrix, view.shape[1::-1]), cover)
    return there, cover
