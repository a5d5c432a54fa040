"""Ears, hair and dirt at the scale of a tag, on grey float pictures."""

import math

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import arc, as_cover, blend, blur, curve, fill, stroke
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, rotation


def lobe(rng: Rng, centre: Array, radius: float) -> Array:
    """The outline of an ear, a cheek or a fold of skin."""
    points = arc(0, 0, radius * rng.uniform(0.9, 1.6), radius * rng.uniform(0.65, 1.1))
    angles = np.linspace(0, 2 * math.pi, len(points))
    ripple = sum(rng.normal(0, 0.08) * np.cos(k * angles + rng.uniform(0, 6)) for k in (2, 3, 4))
    return np.asarray(points * (1 + np.c_[ripple]) @ rotation(rng.uniform(0, 7)) + centre)


def paint_skin(rng: Rng, image: Image, outline: Array, tone: float, size: float) -> None:
    """Fill `outline` with shaded skin that has a rim, creases and a shadow."""
    u = rng.uniform
    cover = as_cover(fill(np.zeros(image.shape, np.uint8), outline))
    soft = cv2.blur(cover, (int(size * u(0.1, 0.5)) | 1,) * 2)
    creases = np.zeros(image.shape, np.uint8)
    for _ in range(rng.integers(4)):
        bends = outline[rng.integers(len(outline), size=3)]
        stroke(
            creases,
            [curve(*(bends + (outline.mean(0) - bends) * u(0, 0.6)))],
            u(30, 255),
            size * u(0, 0.07),
        )
    shading = (
        1
        + clouds(rng, image.shape, size * u(0.5, 1.5)) * u(0.02, 0.13)
        + clouds(rng, image.shape, u(1.2, 3)) * log_uniform(rng, 0.004, 0.05)
        + (soft - 1) * u(-0.4, 0.6)
        - blur(as_cover(creases), u(0.5, 2)) * u(-0.15, 0.55)
    )
    if rng.random() < 0.2:  # wrinkles
        folds = np.abs(clouds(rng, image.shape, size * u(0.25, 0.7)))
        shading -= np.maximum(1 - folds * u(3, 7), 0) * u(0.05, 0.25)
    blend(image, 0, soft * u(0, 0.9))
    blend(image, shading * tone, blur(cover, u(0.3, 1.2)))


def skin_tone(rng: Rng) -> float:
    return rng.uniform(110, 235) if rng.random() < 0.8 else rng.uniform(20, 130)


def paint_ear(rng: Rng, image: Image, centre: Array, size: float, tone: float) -> None:
    """An ear for a tag `size` wide, sometimes a dirty one."""
    u = rng.uniform
    ear = lobe(rng, centre + rng.normal(0, size * 0.28, 2), size * u(0.5, 1.1))
    ear += rng.normal(0, size * u(0, 0.06), ear.shape)
    paint_skin(rng, image, ear, tone, size)
    if rng.random() < 0.35:  # the shadow under its edge
        edge = stroke(np.zeros(image.shape, np.uint8), [ear[: rng.integers(8, 26)]], 255, u(1, 2))
        blend(image, 0, as_cover(edge) * u(0.15, 0.6))
    if rng.random() < 0.25:
        blend(image, tone * u(0.3, 0.8), blotches(rng, image.shape, size * u(0.1, 0.5), u(0.8, 2)))


def paint_hair(
    rng: Rng, image: Image, root: Array, turn: float, length: float, tone: float
) -> None:
    """A tuft of hair growing from `root`: anything from a few strands to a lock that hides."""
    count = int(log_uniform(rng, 3, 45))
    starts = root + rng.normal(0, length * rng.uniform(0.03, 0.2), (count, 1, 2))
    turns = (
        turn
        + rng.normal(0, rng.uniform(0.04, 0.3), (count, 1))
        + np.arange(4) * rng.normal(0, 0.15)
    )
    steps = (
        np.stack([np.cos(turns), np.sin(turns)], -1)
        * length
        * rng.uniform(0.12, 0.3, (count, 1, 1))
    )
    strands = stroke(np.zeros(image.shape, np.uint8), starts + steps.cumsum(1) - steps, 255, 1)
    cover = blur(as_cover(strands), rng.uniform(0.3, 1)) * min(length / 45, 1) * rng.uniform(0.6, 1)
    blend(image, tone * (1 + 0.08 * clouds(rng, image.shape, 2)), cover)
