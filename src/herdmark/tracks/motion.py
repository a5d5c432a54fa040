"""How well a pig seen later fits one seen earlier. Every link of a track is weighed here."""

import numpy as np

from herdmark.core.arrays import Array

APPEARS, VANISHES = np.log(1e-3), np.log(1e-2)
"""The weights that a link must beat: of a pig that comes from nowhere, and of one that goes."""
_JITTER = 0.012
"""How much a still pig's box shakes, in her lengths."""
_MISSED = 0.03
"""The chance that a pig is missed in the next frame."""
_HEADWAY_S = 0.8
"""How long a pig is expected to keep going."""


def link_weights(before: Array, after: Array) -> Array:
    """Log-weights that each pair is one pig. The two arrays of `STATE` broadcast."""
    gap_s = (after["time_s"] - before["time_s"]).astype(np.float32)
    length = np.maximum(before["length"], 0.5 * (before["length"] + after["length"]))
    missed = np.maximum(gap_s / after["step_s"] - 1, 0)
    off, moved = _norm(_off_course(before, after)) / length, _norm(_shift(before, after)) / length
    spread = _JITTER + (before["unrest"] + 0.01) * _reach(gap_s) + 0.055 * np.minimum(missed, 2)
    weights = _heavy_tailed(off, spread, 3) - np.log(2 * np.pi * spread**2)
    weights -= 0.5 * (moved / (0.6 + 2 * gap_s)) ** 4  # no pig is faster than this

    change = np.hypot(1.5 * _JITTER + 0.7 * spread, 0.6 * np.minimum(moved, 0.5))
    weights += _likeness(_norm(after["size"] - before["size"]) / length, change, 0.3)
    weights += _likeness(_norm(after["head"] - before["head"]) / length, change, 0.4)
    weights += _likeness(_norm(after["lie"] - before["lie"]), 2 * change, 0.8)
    weights += _likeness(_norm(after["look"] - before["look"]), 0.01 + 0.15 * change, 0.04)
    return weights + np.where(missed > 0.5, np.log(_MISSED) - 1.2 * np.log(missed + 1e-3), 0)


def not_a_pig(scores: Array, frames: Array) -> Array:
    """Log-weights that boxes with these mean scores, in so many frames in a row, are false."""
    return -2.5 - 2 * np.log(scores / (1.02 - scores)) * np.sqrt(frames)


def follow(before: Array, after: Array) -> Array:
    """`after`, with what its pigs' past says of them."""
    gap_s = (after["time_s"] - before["time_s"]).astype(np.float32)
    after, share = after.copy(), 1 - np.exp(-gap_s / 0.4)
    surprise = _norm(_off_course(before, after)) / before["length"] / _reach(gap_s)
    after["unrest"] = before["unrest"] + (surprise - before["unrest"]) * (1 - np.exp(-gap_s / 1.5))
    velocity = _shift(before, after) / gap_s[:, None]
    after["velocity"] = before["velocity"] + (velocity - before["velocity"]) * share[:, None]
    after["length"] = 0.8 * before["length"] + 0.2 * after["length"]
    return after


def _shift(before: Array, after: Array) -> Array:
    return after["centre"] - before["centre"]


def _off_course(before: Array, after: Array) -> Array:
    gap_s = (after["time_s"] - before["time_s"]).astype(np.float32)
    # A slow drift is mostly the shaking of the box.
    speed = _norm(before["velocity"]) / before["length"]
    going_s = _HEADWAY_S * (1 - np.exp(-gap_s / _HEADWAY_S)) * speed / (speed + 0.1)
    return _shift(before, after) - before["velocity"] * going_s[..., None]


def _reach(gap_s: Array) -> Array:
    return np.sqrt(2 * np.log1p(gap_s / 2))


def _heavy_tailed(distance: Array, spread: Array, freedom: float) -> Array:
    """A Student density in two dimensions, but for its scale."""
    return -(freedom / 2 + 1) * np.log1p((distance / spread) ** 2 / freedom)


def _likeness(distance: Array, own: Array, anyones: float) -> Array:
    """Log-odds from a change that is about `own` for one pig, and `anyones` between two."""
    own = np.minimum(own, anyones)
    odds = np.exp(_heavy_tailed(distance, own, 3) + 0.5 * (distance / anyones).clip(0, 2) ** 2)
    return np.nan_to_num(np.log(0.05 + 0.95 * odds * (anyones / own) ** 2))


def _norm(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))
