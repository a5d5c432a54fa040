"""Finding the back in a depth picture: the largest smooth ridge of an animal's girth.

Floors and walls are flat, and rails are thin, so no crop or distance has to be given.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.depth import Depth, Intrinsics

_SEARCH_FOCAL_PX = 80
_PIXEL_M = 0.007
_STEEPEST = 2.2
"""A surface that falls faster than this is an edge. Raising it keeps more flank, and more wall."""
_RADIUS_M = (0.05, 1.1)
_NARROWEST_M, _WIDEST_M = 0.11, 1.0
_RAIL_M = 0.11
"""Anything nearer than the back that hides less than this of it is bridged."""
_PROUD_M = 0.015
_CONTACT_M = 0.06
_DISCS = 16
_MISFIT = 0.33
"""How far a back may stray from a quadric, against how much it curves."""
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Ridge:
    centre: tuple[float, float, float]
    """Metres, in the camera's frame."""
    heading: float
    """Radians from the picture's x axis to the spine, towards either end."""
    half_width_m: float


@dataclass(frozen=True, eq=False)
class Isolated:
    ridge: Ridge
    camera: Intrinsics
    z: Array
    """Metres. Rails and holes over the back are bridged."""
    body: Array
    """1 on the animal, bridges included."""
    measured: Array
    """1 where the animal herself was seen."""
    floor_m: float
    """The depth of the farthest large thing in view."""


def isolate(depth: Depth) -> Isolated | None:
    """The animal in the picture, if a back shows."""
    ridge = _find_ridge(depth)
    if ridge is None:
        return None
    x, y, distance = ridge.centre
    z, camera = _reduced(depth, _PIXEL_M * depth.camera.fx / distance)
    px_per_m = camera.fx / distance
    behind = cv2.morphologyEx(z, cv2.MORPH_CLOSE, _square(_RAIL_M * px_per_m))
    # A sharp spine stands as proud as a rail does, but it slopes down into the rest.
    proud = behind - z > _PROUD_M
    count, parts = _parts(_smooth(z, camera))
    grounded = np.bincount(parts[~proud], minlength=count) > np.bincount(
        parts[proud], minlength=count
    )
    grounded[0] = False
    hidden = proud & ~grounded.take(parts.astype(np.intp))
    bridged = np.where(hidden, behind, z)
    # Where she touches a wall or a rail, the contact is narrow.
    contact = _square(_CONTACT_M * px_per_m)
    cores = cv2.erode(_smooth(bridged, camera), contact)
    _, labels = _parts(cores)
    column, row = round(x * px_per_m + camera.cx), round(y / distance * camera.fy + camera.cy)
    near = labels[max(row - 4, 0) : row + 5, max(column - 4, 0) : column + 5]
    if not near.any():
        return None
    body = cv2.dilate((labels == np.bincount(near[near > 0]).argmax()).view(np.uint8), contact)
    # Most animals stand along or across the picture, so those headings must not flip.
    ridge = replace(ridge, heading=(_heading(ridge, body) + math.pi / 4) % math.pi - math.pi / 4)
    measured = body * (cv2.dilate(hidden.view(np.uint8), _CROSS) == 0)
    depths = np.sort(z[::3, ::3], None)
    floor = depths[np.searchsorted(depths, 0.94 * depths[len(depths) * 49 // 50]) :]
    return Isolated(ridge, camera, bridged, body, measured, float(floor[len(floor) // 2]))


def blind_share(depth: Depth) -> float:
    """How much of the picture's middle has no depth, as when something stands too near."""
    rows, columns = depth.values.shape
    middle = depth.values[rows // 3 : -rows // 3 : 4, columns // 6 : -columns // 6 : 4]
    return 1 - np.count_nonzero(middle) / middle.size


def _find_ridge(depth: Depth) -> Ridge | None:
    """Try the smooth discs in the picture, from the largest and most central down."""
    scale = min(_SEARCH_FOCAL_PX / depth.camera.fx, 1)
    size = max(round(depth.camera.width * scale), 3), max(round(depth.camera.height * scale), 3)
    camera = depth.camera.resized(*size)
    z = cv2.medianBlur(cv2.resize(depth.values, size, interpolation=cv2.INTER_NEAREST_EXACT), 3)
    z = np.where(z, z, cv2.morphologyEx(z, cv2.MORPH_CLOSE, _square(7))) * np.float32(depth.unit_m)
    smooth = _smooth(z, camera)
    smooth[[0, -1]] = smooth[:, [0, -1]] = 0
    room = cv2.distanceTransform(smooth, cv2.DIST_L2, 3)
    scores = room * _centrality(camera) * (room * z > _NARROWEST_M / 2 * camera.fx)
    for _ in range(_DISCS):
        _, score, _, (column, row) = cv2.minMaxLoc(scores)
        if not score:
            break
        if ridge := _ridge_at(row, column, z, room, camera):
            return ridge
        cv2.circle(scores, (column, row), round(float(room[row, column]) * 1.2), 0, -1)
    return None


@lru_cache(16)
def _centrality(camera: Intrinsics) -> Array:
    """A neighbour beyond the rails is farther from the middle than the animal in the station."""
    rows, columns = np.indices((camera.height, camera.width), np.float32)
    x, y, _ = camera.points(rows, columns, np.ones((), np.float32))
    return 1 / (1 + (x / 0.8) ** 2 + (y / 0.8) ** 2)


def _ridge_at(row: int, column: int, z: Array, room: Array, camera: Intrinsics) -> Ridge | None:
    """A back curves away from the camera across the spine, and much less along it."""
    radius = float(room[row, column])
    step = max(int(radius / 6), 1)
    reach = int(2.5 * radius / step) * step
    top, left = max(row - reach, row % step), max(column - reach, column % step)
    window = np.s_[top : row + reach + 1 : step, left : column + reach + 1 : step]
    clear = (room[window] > max(step * 0.75, radius * 0.2)).view(np.uint8)
    _, parts = _parts(clear)
    rows, columns = np.nonzero(parts == parts[(row - top) // step, (column - left) // step])
    rows, columns = rows * step + top, columns * step + left
    centre = camera.points(np.array(row), np.array(column), z[row, column])
    u, v, w = np.array(camera.points(rows, columns, z[rows, columns])) - np.c_[[*centre]]
    terms = np.array([u * u, u * v, v * v, u, v, np.ones_like(u)])
    weighted = terms / (1 + ((rows - row) ** 2 + (columns - column) ** 2) / radius**2)
    quadric = np.linalg.solve(weighted @ terms.T + 1e-12 * np.eye(6), weighted @ w)
    uu, uv, vv, slope_u, slope_v, _ = quadric.tolist()
    curvature = uu + vv + math.hypot(uu - vv, uv)
    half_width = radius * float(centre[2]) / camera.fx
    misfit = np.abs(w - quadric @ terms) @ weighted[-1] / weighted[-1].sum()
    if (
        not 1 / _RADIUS_M[1] < curvature < 1 / _RADIUS_M[0]
        or half_width > _WIDEST_M / 2
        or misfit > _MISFIT * curvature * half_width**2
        or math.hypot(slope_u, slope_v) > 1
    ):
        return None
    x, y, distance = map(float, centre)
    return Ridge((x, y, distance), math.atan2(-uv, vv - uu) / 2, half_width)


def _heading(ridge: Ridge, body: Array) -> float:
    """Near the rump, curvature hardly shows which way she stands. A long outline does."""
    m = cv2.moments(body, binaryImage=True)
    total, excess = m["mu20"] + m["mu02"], math.hypot(m["mu20"] - m["mu02"], 2 * m["mu11"])
    # An animal that fills the picture has the picture's outline.
    if excess < 0.4 * total or m["m00"] > 0.85 * body.size:
        return ridge.heading
    return math.atan2(2 * m["mu11"], m["mu20"] - m["mu02"]) / 2


def _square(side_px: float) -> Array:
    return np.ones((round(side_px) | 1,) * 2, np.uint8)


def _reduced(depth: Depth, factor: float) -> tuple[Array, Intrinsics]:
    """Metres, averaged over blocks about `factor` pixels wide. A block with a hole is 0."""
    values, whole = depth.values, depth.camera
    # The noise of neighbouring pixels is alike, so half of each block's rows say as much as all.
    stride = max(int(factor / 2.5), 1)
    block = max(round(factor / stride), 1)
    step = stride * block
    rows, columns = max(whole.height // step, 1), max(whole.width // step, 1)
    values = values[: rows * step : stride, : columns * step : stride].astype(np.float32)
    values[values == 0] = np.nan
    z = cv2.resize(values, (columns, rows), interpolation=cv2.INTER_AREA) * np.float32(depth.unit_m)
    cx, cy = ((c - (block - 1) * stride / 2) / step for c in (whole.cx, whole.cy))
    return np.fmax(z, 0), Intrinsics(columns, rows, whole.fx / step, whole.fy / step, cx, cy)


def _smooth(z: Array, camera: Intrinsics) -> Array:
    """1 where the surface is measured and has no step."""
    rise = cv2.morphologyEx(z, cv2.MORPH_GRADIENT, _CROSS)
    return (rise < z * np.float32(2 * _STEEPEST / camera.fx)).view(np.uint8)


def _parts(mask: Array) -> tuple[int, Array]:
    return cv2.connectedComponents(mask, connectivity=4)
