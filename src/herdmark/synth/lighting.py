"""The tag paper's changes of lighting, and motion blur."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.synth.camera import motion_blur
from herdmark.synth.chance import Rng

Change = Callable[[Rng, Image, float], Image]
"""Takes a picture, and the size in pixels of what is sought in it."""
_SURROUND = 8
_BLUR, _LEAST_BLUR_PX = 0.1, 4


def retinex(image: Image) -> Image:
    """Single-scale, with a surround of an eighth of the longer side, stretched to 0-255."""
    shrink = max(max(image.shape) // 128, 1)
    size = [max(side // shrink, 1) for side in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    surround = cv2.resize(
        cv2.GaussianBlur(small, (0, 0), max(size) / _SURROUND), image.shape[1::-1]
    )
    ratio = cv2.log((image + np.float32(1)) / (surround + 1))
    return np.asarray(cv2.normalize(ratio, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))


CHANGES: dict[str, Change] = {
    "As given": lambda rng, image, px: image,
    "Underexposed": lambda rng, image, px: cv2.convertScaleAbs(image, alpha=rng.uniform(0.4, 0.6)),
    "Overexposed": lambda rng, image, px: cv2.convertScaleAbs(image, alpha=rng.uniform(1.1, 1.3)),
    "Retinex": lambda rng, image, px: retinex(image),
    "Motion blur": lambda rng, image, px: motion_blur(
        image, max(_BLUR * px, _LEAST_BLUR_PX), rng.uniform(0, math.pi)
    ),
}
