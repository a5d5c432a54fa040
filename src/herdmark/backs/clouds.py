"""The TARA paper's preprocessing: from a depth picture to PointNet's input."""

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.depth import Depth

POINTS = 1500
_VOXEL_M = 0.005
_CROP_M = (0.1, 0.6)
_CONNECTED_M = 0.02


def unit_cloud(depth: Depth) -> Array | None:
    """(`POINTS`, 3): the largest connected surface in the crop, in a unit sphere."""
    z = depth.values * np.float32(depth.unit_m)
    z[(z < _CROP_M[0]) | (z > _CROP_M[1])] = 0
    # Neighbours in space are neighbours in the picture, so its grid gives the connectivity.
    step = cv2.morphologyEx(z, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    count, parts = cv2.connectedComponents(((z > 0) & (step < _CONNECTED_M)).view(np.uint8))
    if count < 2:
        return None
    rows, columns = np.nonzero(parts == 1 + np.bincount(parts.astype(np.intp).ravel())[1:].argmax())
    points = np.array(depth.camera.points(rows, columns, z[rows, columns]))
    cells = ((points - points.min(1, keepdims=True)) / _VOXEL_M).astype(int)
    _, voxels, sizes = np.unique(
        np.ravel_multi_index(tuple(cells), cells.max(1) + 1),
        return_inverse=True,
        return_counts=True,
    )
    if len(sizes) < POINTS:
        return None
    cloud = np.array([np.bincount(voxels, axis) / sizes for axis in points]).T
    cloud = np.random.default_rng(len(rows)).choice(cloud, POINTS, replace=False)
    cloud -= cloud.mean(0)
    return (cloud / np.linalg.norm(cloud, axis=1).max()).astype(np.float16)
