"""A feeding station as an overhead RealSense D435 sees it.

The station's axes are metres: x along it, y across, z up from the floor.
"""

import math

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.depth import Depth, Intrinsics
from herdmark.synth.bodies import BOTTOM_M, CELL_M, SHAPE
from herdmark.synth.chance import Rng, clouds

_BACK_M = 0.85
_NEAREST_M = 0.2
_BASELINE_M = 0.05
_DISPARITY_NOISE = 0.06 / 320
"""In focal lengths."""
_TRACED = (160, 90)
"""Rays are traced at this size and interpolated, since the surfaces are smooth."""
_LEVELS = np.r_[0.13:0.03:4j, 0.01:-0.11:7j, -0.14:BOTTOM_M:5j]


class Station:
    """No two have the same height, aim, rails or lens errors."""

    def __init__(
        self, rng: Rng, index: int, distance_m: float, width_px: int, unrest: float
    ) -> None:
        height_px = width_px * 9 // 16
        focal = width_px / 2
        self.camera = Intrinsics(
            width_px, height_px, focal, focal, focal - 0.5, height_px / 2 - 0.5
        )
        traced = self.camera.resized(*(n * (1 + (distance_m > 0.7)) for n in _TRACED))
        self._size = traced.width, traced.height
        self._place = np.array([0.05, 0, _BACK_M + distance_m]) + unrest * rng.normal(
            0, (0.04, 0.012, 0.02)
        )
        aim = _turn(*unrest * rng.normal(0, (0.05, 0.07, 0.04)))
        # In a careless barn, every third camera is mounted the other way round.
        aim = aim @ np.diag([-1.0, 1, -1] if index % 3 == 2 and unrest >= 1 else [1.0, -1, -1])
        lens = np.array([[traced.fx, 0, traced.cx], [0, traced.fy, traced.cy], [0, 0, 1]])
        self._rays = aim @ np.linalg.inv(lens)
        rows, columns = np.indices(self._size[::-1], np.float32)
        self._pixels = np.dstack([columns, rows, np.ones_like(rows)])
        self._fittings = self._fitted(rng, index, distance_m)
        ripple = clouds(rng, rows.shape, self._size[0] / 4) * 0.003 * distance_m
        self._error = np.float32(1 + rng.normal(0, 0.006)) + ripple

    def _fitted(self, rng: Rng, index: int, distance_m: float) -> Array:
        """The depth of the floor and rails: high ones, low ones to lean on, and some crossbars."""
        rays = self._pixels @ self._rays.T
        depth = -self._place[2] / rays[..., 2]
        high = _BACK_M + distance_m * 0.2
        bars = [(1, side * rng.uniform(0.22, 0.25), rng.uniform(0.66, 0.72)) for side in (-1, 1)]
        bars += [(1, side * (0.13 + distance_m * 0.15), high) for side in (-1, 1)]
        if index % 3 == 1:
            bars.append((0, self._place[0] + rng.uniform(0.06, 0.14), high))
        for axis, at, height in bars:
            flat, offset = rays[..., [axis, 2]], self._place[[axis, 2]] - (at, height)
            a, b = (flat**2).sum(2), flat @ offset
            reach = b**2 - a * (offset @ offset - 0.015**2)
            depth = np.where(reach > 0, np.minimum(depth, (-b - np.sqrt(abs(reach))) / a), depth)
        return depth.astype(np.float32)

    def photograph(
        self, rng: Rng, field: Array, standing_m: float, posture: dict[str, float]
    ) -> Depth:
        p = posture
        turn = _turn(p["roll"], p["pitch"], p["yaw"])
        origin = turn.T @ (
            self._place - (p["forward_m"], p["sideways_m"], standing_m + p["rise_m"])
        )
        z = np.minimum(self._trace(field, origin, turn.T @ self._rays), self._fittings)
        return Depth(self._sensed(rng, z), self.camera)

    def _trace(self, field: Array, origin: Array, rays: Array) -> Array:
        """Step every ray down through level planes, and find where it first meets the field."""
        to_cells = np.array(
            [[0, 1 / CELL_M, SHAPE[1] // 2], [1 / CELL_M, 0, SHAPE[0] // 2], [0, 0, 1]]
        )
        hit = np.full(self._size[::-1], np.nan, np.float32)
        above, last = None, 0.0
        for level in _LEVELS[origin[2] - 0.05 > _LEVELS].tolist():
            drop = level - origin[2]
            to_plane = np.array([[drop, 0, origin[0]], [0, drop, origin[1]], [0, 0, 1]]) @ rays
            gap = level - cv2.warpPerspective(
                field, to_cells @ to_plane, self._size,
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=-1,
            )  # fmt: skip
            met = np.flatnonzero((gap <= 0) & np.isnan(hit))
            under = gap.ravel()[met]
            share = 0 if above is None else under / (under - above.ravel()[met])
            hit.ravel()[met] = level + (last - level) * share
            above, last = gap, level
        steepness = cv2.transform(self._pixels, rays[2:])
        return np.fmin((hit - np.float32(origin[2])) / steepness, np.float32(9))

    def _sensed(self, rng: Rng, z: Array) -> Array:
        """Millimetres, with stereo noise, shadows, the blind left band and clipping."""
        width, height = self._size
        noise = clouds(rng, z.shape, width / 100) * np.float32(_DISPARITY_NOISE / _BASELINE_M)
        step = cv2.morphologyEx(z, cv2.MORPH_GRADIENT, np.ones((2, 3), np.uint8))
        blind = (
            (step > 0.03 + 0.04 * z) | (z < _NEAREST_M) | (clouds(rng, z.shape, width / 40) > 2.7)
        )
        blind[:, : round(width / 2 * _BASELINE_M / float(z[height // 2, width // 2]))] = True
        z = np.where(blind, np.nan, (z * self._error + z * z * noise) * 1000)
        full = cv2.resize(z, (self.camera.width, self.camera.height))
        return np.fmax(full + 0.5, 0).astype(np.uint16)


def _turn(roll: float, pitch: float, yaw: float) -> Array:
    cos, sin = math.cos(yaw), math.sin(yaw)
    tilt = cv2.Rodrigues(np.array([roll, pitch, 0]))[0]
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ tilt
