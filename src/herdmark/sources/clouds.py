"""Point clouds, turned into the depth picture that a camera would have taken."""

import math
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.depth import FARTHEST_M, NEAREST_M, Depth, Intrinsics
from herdmark.core.errors import UnreadableFileError

_POINTS_A_PIXEL = 1.5
_MAX_SIDE_PX = 640


def load_points(path: Path) -> Array:
    """(point, xyz) from a PLY or PCD file."""
    # Neither library has an error type of its own for a damaged file.
    try:
        if path.suffix.lower() == ".pcd":
            from pypcd4.pypcd4 import PointCloud

            return np.asarray(PointCloud.from_path(path).numpy(("x", "y", "z")), float)
        from trimesh.exchange.ply import load_ply

        with path.open("rb") as file:
            return np.asarray(
                load_ply(file, fix_texture=False, skip_materials=True)["vertices"], float
            )
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise UnreadableFileError(path, f"not a point cloud that can be read ({cause})") from None


def as_depth(path: Path, points: Array) -> Depth:
    """`points` are metres or millimetres in the camera's frame, with z away or towards it."""
    points = points[np.isfinite(points).all(1) & (points[:, 2] != 0)]
    if len(points) < 100:
        raise UnreadableFileError(path, "the cloud has fewer than 100 points")
    typical = float(np.median(points[:, 2]))
    points = points * (1, np.sign(typical), np.sign(typical)) / (1000 if abs(typical) > 20 else 1)
    if not NEAREST_M < np.median(points[:, 2]) < FARTHEST_M:
        raise UnreadableFileError(
            path,
            f"an implausible unit or origin: its typical z is {typical:.3g}, but expected the "
            "distance from the camera in metres or millimetres",
        )
    points = points[points[:, 2] > NEAREST_M / 2]
    rays = points[:, :2] / points[:, 2:]
    low, high = np.quantile(rays[:: len(rays) // 5000 + 1], [0.001, 0.999], axis=0)
    span = high - low + 1e-3
    focal = min(math.sqrt(len(points) / _POINTS_A_PIXEL / span.prod()), _MAX_SIDE_PX / span.max())
    width, height = (span * focal).astype(int) + 17
    centre = 8 - low * focal
    columns, rows = np.rint(rays * focal + centre).astype(int).T
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    pixels, z = (rows * width + columns)[inside], points[inside, 2]
    nearest = np.full(width * height, np.inf)
    np.minimum.at(nearest, pixels, z)
    front = z < nearest[pixels] * (1 + 3 / focal)
    counts, sums = (
        np.bincount(pixels[front], weights, width * height)
        .reshape(height, width)
        .astype(np.float32)
        for weights in (None, z[front])
    )
    # A thinned cloud leaves pinholes where the camera saw more points than were kept.
    seen = cv2.morphologyEx((counts > 0).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    around = cv2.blur(sums, (3, 3)) / (cv2.blur(counts, (3, 3)) + np.float32(1e-9))
    values = np.where(counts > 0, sums / np.maximum(counts, 1), around * seen)
    return Depth(values, Intrinsics(int(width), int(height), focal, focal, *centre.tolist()), 1)
