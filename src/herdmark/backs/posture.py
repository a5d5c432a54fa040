"""The ways in which posture and a camera's aim deform a height map."""

from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.backs.straightening import CELL_M, COLUMNS
from herdmark.core.arrays import Array

SPREADS = {
    "rise": (1000,),
    "pitch": (0.2,),
    "arch": (0, 0, 150, 200, 200),
    "roll": (0.25, 0.2, 0.2),
    "sway": (0.015, 0.05, 0.1, 0.15),
    "girth": (0.03, 0.04, 0.08),
    "slide": (0.01, 0.02),
}
"""For each way, the usual size of its terms in 1, s, s², ... where s is metres along the spine.
Raising one forgives more of that posture, and more of a pen-mate's real difference."""
_TERMS = [
    (way, power, size) for way, sizes in SPREADS.items() for power, size in enumerate(sizes) if size
]
WAYS, _POWERS, _SIZES = map(np.array, zip(*_TERMS, strict=True))
_STEEP = 0.7


@dataclass(frozen=True, eq=False)
class Deformations:
    """At each seen cell of one map, what one usual step of each term does. Arrays are float32."""

    rows: Array
    columns: Array
    heights: Array
    moves: Array
    """(along or across, term, cell), in cells."""
    terms: Array
    """(term, cell): millimetres of height, from the move and the lift together."""
    slopes: Array
    """(along or across, cell), in millimetres a cell."""
    curves: Array
    """The same, in millimetres a cell squared."""
    weights: Array
    """On a steep flank, a slight slip sideways is a large error in height."""


def deformations(heights: Array) -> Deformations:
    rows, columns = np.nonzero(heights == heights)
    slopes = np.array([_slope(heights), _slope(heights.T).T])
    curves = np.array([_slope(slopes[0]), _slope(slopes[1].T).T])[:, rows, columns]
    slopes = slopes[:, rows, columns]
    s = ((rows - (len(heights) - 1) / 2) * CELL_M).astype(np.float32)
    t = ((columns - COLUMNS // 2) * CELL_M).astype(np.float32)
    drop = (heights - np.fmax.reduce(heights, 1, keepdims=True))[rows, columns] / 1000
    none, unit = np.zeros_like(s), np.ones_like(s)
    # Each is a lift in millimetres, and a move along and across in metres.
    ways = {
        "rise": (unit, none, none),
        "pitch": (1000 * s, drop, none),
        "arch": (unit, none, none),
        "roll": (1000 * t, none, drop),
        "sway": (none, none, unit),
        "girth": (none, none, t),
        "slide": (none, unit, none),
    }
    along = (np.vander(s, 5, increasing=True).T[_POWERS] * _SIZES[:, None]).astype(np.float32)
    effects = np.array([ways[way] for way, *_ in _TERMS]).transpose(1, 0, 2) * along
    moves = effects[1:] / np.float32(CELL_M)
    terms = effects[0] + (moves * slopes[:, None]).sum(0)
    weights = 1 / (1 + (slopes**2).sum(0) / np.float32((_STEEP * 1000 * CELL_M) ** 2))
    return Deformations(
        rows, columns, heights[rows, columns], moves, terms, slopes, curves, weights
    )


def _slope(heights: Array) -> Array:
    """From row to row, by whichever neighbours were seen. NaN where the map is."""
    steps = np.full((len(heights) + 1, heights.shape[1]), np.nan, np.float32)
    steps[1:-1] = heights[1:] - heights[:-1]
    both = (np.fmax(steps[1:], steps[:-1]) + np.fmin(steps[1:], steps[:-1])) / 2
    return cv2.patchNaNs(both, 0) + heights * 0
