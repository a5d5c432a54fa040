"""Boxes as rows of left, top, right and bottom."""

import numpy as np

from herdmark.core.arrays import Array


def overlaps(boxes: Array, others: Array) -> Array:
    """Intersection over union of each of `boxes` (rows) with each of `others` (columns)."""
    left, top, right, bottom = boxes.T[:, :, None]
    width = np.minimum(right, others[:, 2]) - np.maximum(left, others[:, 0])
    height = np.minimum(bottom, others[:, 3]) - np.maximum(top, others[:, 1])
    shared = np.maximum(width, 0) * np.maximum(height, 0)
    areas = (right - left) * (bottom - top) + (others[:, 2] - others[:, 0]) * (
        others[:, 3] - others[:, 1]
    )
    return np.asarray(shared / (areas - shared + 1e-9))
