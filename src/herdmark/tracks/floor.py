"""Places on a pen's floor: areas drawn on the picture, and metres."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Array

Polygon = Sequence[tuple[float, float]]


def inside(points: Array, polygon: Polygon) -> Array:
    """For each point (x and y on the last axis), whether it lies in the polygon. NaN does not."""
    x, y = points[..., 0], points[..., 1]
    within = np.zeros(x.shape, bool)
    for (x0, y0), (x1, y1) in zip(polygon, [*polygon[1:], polygon[0]], strict=True):
        if y0 != y1:
            within ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return within


def on_floor(points: Array, pixels: Polygon, metres: Polygon) -> Array:
    """The points in metres, given four that are known both ways."""
    matrix = cv2.getPerspectiveTransform(np.array(pixels, np.float32), np.array(metres, np.float32))
    placed = points @ matrix[:, :2].T + matrix[:, 2]
    return placed[..., :2] / placed[..., 2:]
