"""Sows as height fields: her own shape, and what posture and pregnancy do to it.

A field has a row for each `CELL_M` from tail to head and a column for each across. Heights are
metres above the top of her back. Off her edge they carry on down.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng, clouds

CELL_M = 0.008
SHAPE = (241, 81)
_S = (np.arange(SHAPE[0], dtype=np.float32)[:, None] - SHAPE[0] // 2) * np.float32(CELL_M)
_T = (np.arange(SHAPE[1], dtype=np.float32) - SHAPE[1] // 2) * np.float32(CELL_M)
BOTTOM_M = -0.3
"""Below this she is out of the camera's sight."""

POSTURE = {
    "forward_m": 0.04, "sideways_m": 0.018, "yaw": 0.045, "pitch": 0.03, "roll": 0.05,
    "rise_m": 0.015, "bend": 0.1, "snake": 0.1, "arch": 0.045, "head_m": 0.025, "twist": 0.08,
    "stretch": 0.01, "girth": 0.008, "belly": 0.012, "legs_m": 0.002,
}  # fmt: skip
"""The spread of each part of a posture. Angles are radians, and curves are per metre."""


@dataclass(frozen=True, eq=False)
class Body:
    heights: Array
    standing_m: float
    litter: float
    """How much wider her belly is at term, as a share."""
    growth: float
    """How much larger she is all over at term, as a share."""
    change: Array
    """What else a gestation adds to `heights`, as she gains and loses fat and muscle."""


def drawn_body(rng: Rng, likeness: float) -> Body:
    """A sow of one breed. A `likeness` of 2 halves how much she differs from her pen-mates."""

    def vary(usual: float, spread: float) -> float:
        return usual + spread * rng.normal() / likeness

    size = vary(1, 0.05)
    s = _S / size / vary(1, 0.03)

    def swell(at: float, length: float) -> Array:
        return np.exp(-(((s - vary(at, 0.025)) / vary(length, length * 0.12)) ** 2))

    hams, belly, shoulders = swell(-0.5, 0.16), swell(-0.02, 0.28), swell(0.42, 0.14)
    half_width = size * (
        vary(0.175, 0.008) + vary(0.025, 0.008) * hams + vary(0.022, 0.008) * belly
        + vary(0.025, 0.008) * shoulders - 0.085 / (1 + np.exp((0.66 - s) / 0.04))
    )  # fmt: skip
    top = vary(0.012, 0.007) * hams - vary(0.09, 0.025) * (s + 0.1) ** 2
    top += vary(0.008, 0.006) * shoulders - 0.5 * np.maximum(s - 0.55, 0) ** 1.5
    squareness = vary(2.25, 0.12) + vary(0.2, 0.12) * hams + vary(-0.1, 0.12) * shoulders
    ends = np.maximum(-0.5 - s, 0) / 0.24 + np.maximum(s - 0.75, 0) / 0.15
    outwards = np.abs(_T / half_width) ** squareness + ends**2.2
    heights = top + half_width * vary(1.05, 0.06) * (np.sqrt(np.maximum(1 - outwards, 0)) - 1)
    heights += (
        vary(0, 0.002) * np.exp(-((_T / 0.03) ** 2)) * (1 + 0.6 * clouds(rng, (len(s), 1), 40))
    )
    heights += (_lumps(rng, 0.16, 0.002) + _lumps(rng, 0.06, 0.0007)) / likeness
    return with_life(rng, np.where(outwards < 1, heights, np.nan))


def with_life(rng: Rng, heights: Array) -> Body:
    """An animal from a field of any size, with NaN where it was not seen."""
    field = np.full(SHAPE, np.nan, np.float32)
    rows, columns = (min(a, b) for a, b in zip(SHAPE, heights.shape, strict=True))

    def middle(array: Array) -> Array:
        top, left = (array.shape[0] - rows) // 2, (array.shape[1] - columns) // 2
        return array[top : top + rows, left : left + columns]

    middle(field)[:] = middle(heights) - np.nanpercentile(heights, 98)
    return Body(
        _carried_on_down(field),
        rng.normal(0.85, 0.025),
        rng.uniform(0.1, 0.22),
        rng.uniform(0.01, 0.07),
        _lumps(rng, 0.2, 0.003) + _lumps(rng, 0.07, 0.0007),
    )


def on_day(rng: Rng, body: Body, term: float) -> Array:
    """Her field for one visit, `term` of the way through a gestation.

    Muscle tone and gut fill dent it in ways that no posture describes.
    """
    size = 1 + body.growth * term
    belly = 1 + body.litter * term**2 * np.exp(-(((_S + 0.08) / 0.35) ** 2))
    dents = _lumps(rng, 0.18, 0.0007, 0.5) + _lumps(rng, 0.06, 0.00025, 0.5)
    changed = body.heights + body.change * np.float32(term) + dents
    return _sampled(changed, _S / size, _T / belly / size) * np.float32(size)


def posed(field: Array, posture: dict[str, float]) -> Array:
    """The bending parts of a posture. The rigid ones are left to the camera."""
    p, s = posture, _S
    t = _T - p["bend"] * s**2 - p["snake"] * s**3
    along = s * (1 + p["stretch"]) + t * (2 * p["bend"] * s + 3 * p["snake"] * s**2)
    girth = 1 + p["girth"] + p["belly"] * np.exp(-((s / 0.3) ** 2))
    lift = p["head_m"] * np.maximum(s / 0.5, 0) ** 2.5 - p["arch"] * s**2
    # A step lifts one shoulder blade and the opposite hip.
    legs = p["legs_m"] * (np.exp(-(((s - 0.42) / 0.12) ** 2)) - np.exp(-(((s + 0.5) / 0.12) ** 2)))
    return _sampled(field, along, t / girth) + lift + t * (p["twist"] * s + legs / 0.12)


def _sampled(field: Array, s: Array, t: Array) -> Array:
    rows, columns = (
        np.broadcast_to(metres / CELL_M + cells // 2, SHAPE).astype(np.float32)
        for metres, cells in zip((s, t), SHAPE, strict=True)
    )
    return cv2.remap(field, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _lumps(rng: Rng, length_m: float, height_m: float, symmetry: float = 0.8) -> Array:
    noise = clouds(rng, SHAPE, length_m / CELL_M)
    return (noise + symmetry * noise[:, ::-1]) * np.float32(height_m / np.hypot(1, symmetry))


def _carried_on_down(field: Array) -> Array:
    unseen = np.isnan(field)
    away, nearest = cv2.distanceTransformWithLabels(
        unseen.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    edge = field[~unseen][nearest.astype(int) - 1]
    fallen = cv2.GaussianBlur(edge - (away * CELL_M) * (1.5 + away * 0.7), (0, 0), 0.7)
    return np.maximum(np.where(unseen, fallen, field), np.float32(2 * BOTTOM_M))
