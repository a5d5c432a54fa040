"""From a frame with boxes to a scene that the pig network can learn from."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.boxes import overlaps
from herdmark.core.pigs import Pig
from herdmark.pigs.detector import resized
from herdmark.synth.pen_scenes import PenScene

_MOST_PIGS = 254
_SAME = 0.6


def real_scene(
    image: Image, boxes: Array, outlines: Sequence[Array | None], found: Sequence[Pig], scale: float
) -> PenScene:
    """`boxes` and `outlines` are in shares of the picture, and `found` is what a detector saw.

    A box does not say which of its pixels are hers, nor where her head is. Where the detector found
    her too, it does; elsewhere she is taken to fill the middle of her box.
    """
    full = np.array(image.shape[1::-1])
    size = np.maximum(full * scale, 1).round().astype(int)
    boxes = boxes[:_MOST_PIGS] * np.tile(size, 2)
    theirs = np.reshape([pig.box for pig in found], (-1, 4)) * np.tile(size / full, 2)
    x, y = np.indices(size[::-1], np.float32)[::-1] + 0.5
    owners, claims = np.zeros(size[::-1], np.uint8), np.zeros(size[::-1], np.float32)
    heads = np.full((len(boxes), 2), np.nan)
    for place, (box, fits) in enumerate(zip(boxes, overlaps(boxes, theirs), strict=True)):
        left, top, right, bottom = box
        there = np.s_[int(top) : int(bottom) + 1, int(left) : int(right) + 1]
        away = np.hypot(
            (2 * x[there] - left - right) / (right - left),
            (2 * y[there] - top - bottom) / (bottom - top),
        )
        claim = (0.85 - away).clip(0)
        pig = found[int(fits.argmax())] if fits.max(initial=0) > _SAME else None
        if pig and pig.head:
            heads[place] = np.multiply(pig.head, size / full)
        if (outline := outlines[place]) is not None:
            points = (outline * size - (int(left), int(top))).round().astype(np.int32)
            claim = cv2.fillPoly(np.zeros_like(claim), [points], 1) * (3 - away)
        elif pig and pig.skin is not None:
            skin = np.zeros_like(claim)
            for at_x, at_y in (
                pig.skin[pig.skin[:, 2] > 0.4, :2] * size / full - (left, top)
            ).tolist():
                cv2.circle(skin, (round(at_x), round(at_y)), 6, 1, cv2.FILLED)
            claim = np.maximum(skin * (1.2 - away) * 0.7, (0.45 - away) * 1.8)
        hers = claim > claims[there]
        owners[there][hers], claims[there][hers] = place + 1, claim[hers]
    return PenScene(resized(image, size.tolist()), owners, boxes, heads, overhead=False)
