"""From an isolated animal to a height map of her trunk, laid out along a straight spine.

A height map has a row for each `CELL_M` along the spine and `COLUMNS` across, with the spine in
the middle one. Heights are millimetres above the floor; NaN is not seen.
"""

import math

import cv2
import numpy as np
from numpy.polynomial import polynomial

from herdmark.backs.isolation import Isolated
from herdmark.core.arrays import Array

CELL_M = 0.02
COLUMNS = 29
MOST_ROWS = 140
_CAP_M = 0.06
"""The spine runs through the middle of the top this much of each cross-section."""
_TRUNK_SHARE = 0.55
"""A cross-section narrower than this share of the widest is neck, head or tail."""
_SHORTEST_M = 0.16
_CREASE_MM = 12.0
"""Going down a flank, a rise of this much is a rail or a wall that she leans on."""
_BAR_MM = 4.0
_MIN_CELLS = 60
_ALONG, _ACROSS = (np.arange(-n, n + 1, dtype=np.float32) * CELL_M for n in (60, 22))


def height_map(animal: Isolated, cell_m: float = CELL_M) -> Array | None:
    """None if too little of the trunk shows."""
    # Just off her edge, the surface is taken to stay level.
    z = np.where(
        animal.body, animal.z, cv2.dilate(animal.z * animal.body, np.ones((9, 9), np.uint8))
    )
    z[z == 0] = animal.ridge.centre[2] + 0.1
    spine = _spine(animal, z)
    if spine is None:
        return None
    curve, first, last = spine
    # Each cell is the mean of four samples.
    rows, columns = int((last - first) / cell_m) + 1, round(COLUMNS * CELL_M / cell_m) | 1
    dense = np.linspace(first - cell_m, last + 2 * cell_m, 32)
    slopes = polynomial.polyval(dense, curve[1:] * np.arange(1, len(curve)))
    arc = np.cumsum(np.hypot(1, slopes)) * (dense[1] - dense[0])
    along = np.interp(arc[0] + (np.arange(2 * rows) + 1.5) * cell_m / 2, arc, dense)
    turn = np.arctan(np.interp(along, dense, slopes))
    spine_at = (along, polynomial.polyval(along, curve), np.sin(turn), np.cos(turn))
    s, t, sin, cos = np.array(spine_at, np.float32)[..., None]
    out = (np.arange(2 * columns, dtype=np.float32) - columns + 0.5) * np.float32(cell_m / 2)
    seen = _seen_from_above(animal, z, animal.measured, s - out * sin, t + out * cos)
    heights = cv2.resize(seen, (columns, rows), interpolation=cv2.INTER_AREA)
    heights = _without_bars(_down_to_creases((np.float32(animal.floor_m) - heights) * 1000))
    return heights if np.count_nonzero(heights == heights) >= _MIN_CELLS else None


def _spine(animal: Isolated, z: Array) -> tuple[Array, float, float] | None:
    """A polynomial for the spine's sideways offset, and the trunk's ends, from the ridge."""
    camera = animal.camera
    reach = math.hypot(camera.width, camera.height) / camera.fx * animal.ridge.centre[2] * 0.7
    along = _ALONG[np.abs(_ALONG) < reach]
    across = _ACROSS[np.abs(_ACROSS) < 1.3 * animal.ridge.half_width_m + 0.1]
    depths = _seen_from_above(animal, z, animal.body, along[:, None], across, steps=2)
    tops = np.fmin.reduce(depths, 1, keepdims=True)
    cap = np.fmax(tops + _CAP_M - depths, 0)
    mass = cap.sum(1)
    widths = np.convolve(np.count_nonzero(depths < tops + 3 * _CAP_M, 1), np.ones(3) / 3, "same")
    thin = np.flatnonzero(np.r_[0, widths, 0] <= _TRUNK_SHARE * np.sort(widths)[-7:][0])
    longest = np.argmax(np.diff(thin))
    trunk = slice(thin[longest], thin[longest + 1] - 1)
    along, cap, mass = along[trunk].astype(float), cap[trunk], mass[trunk]
    if len(along) * CELL_M < _SHORTEST_M:
        return None
    weights = np.minimum(mass / (np.median(mass) + 1e-9), 1) ** 4
    terms = along ** np.arange(4 if len(along) * CELL_M > 0.9 else 3)[:, None]
    offsets = cap @ across / (mass + 1e-9)
    gram = terms * weights @ terms.T + 1e-9 * np.eye(len(terms))
    return np.linalg.solve(gram, terms @ (weights * offsets)), along[0], along[-1]


def _seen_from_above(
    animal: Isolated, z: Array, mask: Array, along: Array, across: Array, steps: int = 4
) -> Array:
    """The depth at places on a plane that faces the camera, with perspective taken out.

    Which pixel shows a place depends on its depth, so the two are refined in turn.
    """
    (x, y, distance), heading, camera = animal.ridge.centre, animal.ridge.heading, animal.camera
    cos, sin = math.cos(heading), math.sin(heading)
    right = (x + along * cos) * camera.fx - across * (sin * camera.fx)
    down = (y + along * sin) * camera.fy + across * (cos * camera.fy)
    guess = np.full(1, distance + 0.03, np.float32)
    for _ in range(steps):
        columns, rows = right / guess + camera.cx, down / guess + camera.cy
        found = cv2.remap(z, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        guess, error = guess + 0.75 * (found - guess), found - guess
    inside = cv2.remap(mask * np.uint8(255), columns, rows, cv2.INTER_LINEAR) > 200
    return np.where(inside & (np.abs(error) < 0.4 / 2.5**steps), guess, np.float32(np.nan))


def _down_to_creases(heights: Array) -> Array:
    middle = heights.shape[1] // 2
    for flank in (heights[:, middle + middle // 5 :], heights[:, middle - middle // 5 :: -1]):
        risen = flank > np.fmin.accumulate(flank, 1) + _CREASE_MM
        risen[:, :-1] |= risen[:, 1:]
        flank[np.logical_or.accumulate(risen, 1)] = np.nan
    return heights


def _without_bars(heights: Array) -> Array:
    """A bar that lies on her back is a ridge across the spine, far sharper than the rest of her."""
    middle = heights.shape[1] // 2
    spine = heights[:, middle - 1 : middle + 2].mean(1)
    proud = spine[2:-2] - (spine[:-4] + spine[4:]) / 2
    roughness = np.sort(np.abs(proud[proud == proud]))
    if len(roughness):
        for row in np.flatnonzero(proud > _BAR_MM + 4 * roughness[len(roughness) // 3]):
            heights[row + 1 : row + 4] = np.nan
    return heights
