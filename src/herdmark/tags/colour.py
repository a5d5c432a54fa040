"""The colour of a tag's plastic."""

import colorsys
from collections.abc import Collection, Sequence

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.tags import COLOURS, TagPose
from herdmark.tags import crops

Bgr = tuple[float, float, float]

_HUES = {
    "red": (335, 14), "orange": (14, 42), "yellow": (42, 85),
    "green": (85, 175), "blue": (175, 245), "purple": (245, 335),
}  # fmt: skip
_PALE = 0.13
"""Plastic with less saturation than this is white."""
_GREY_SPREAD = 6


def plastics(image: Image, poses: Sequence[TagPose]) -> list[Bgr | None]:
    """The blue, green and red between each tag's digits; None if the picture is grey."""
    pixels = crops.cuts(image, [p.line for p in poses], (16, 8), (0.8, 1.0)).reshape(-1, 128, 3)
    levels, tags = pixels @ np.ones(3), np.arange(len(poses))[:, None]
    order = np.argsort(levels)
    low, middle, high = levels[tags, order[:, [6, 64, -7]]].T[..., None]
    # Plastic covers more than ink does, so the median lies on its side.
    sample = np.where(middle - low > 0.6 * (high - middle), order[:, 64:116], order[:, 12:64])
    colours = pixels[tags, sample].mean(1)
    grey = np.ptp(colours, axis=1) < _GREY_SPREAD
    grey &= grey.any() and _is_grey(image)
    return [None if no else tuple(bgr) for bgr, no in zip(colours.tolist(), grey, strict=True)]


def _is_grey(image: Image) -> bool:
    step = max(len(image) // 24, 1)
    return bool((np.ptp(image[::step, ::step], axis=2) > _GREY_SPREAD).mean() < 0.02)


def colour_name(bgr: Bgr | None, choices: Collection[str] = ()) -> str | None:
    """The nearest of `choices`, or of all the colours. Black plastic has no name."""
    if bgr is None:
        return None
    hue, saturation, value = colorsys.rgb_to_hsv(*bgr[::-1])
    if value < 60 and saturation < 2 * _PALE and not choices:
        return None

    def distance(name: str) -> float:
        if name == "white":
            return max(saturation - _PALE, 0) * 250
        start, end = _HUES[name]
        half = (end - start) % 360 / 2
        beyond = abs((hue * 360 - start - half + 180) % 360 - 180) - half
        return max(beyond, 0) + max(_PALE - saturation, 0) * 250

    return min(sorted(choices) or COLOURS, key=distance)
