"""One height map from several of the same animal."""

from collections.abc import Sequence

import numpy as np

from herdmark.backs.posture import deformations
from herdmark.backs.registration import FAR, Fit, Shelf
from herdmark.core.arrays import Array

_OUTLIER = 0.5
"""A map this much farther than the usual from the rest counts half."""
_QUORUM = 0.1


def blend(maps: Sequence[Array], weights: Sequence[float] | None = None) -> Array:
    """The mean back in the mean posture, over all that enough of the maps show."""
    if len(maps) == 1:
        return maps[0]
    shelf, mean = Shelf(maps), fullest(maps) if weights is None else maps[int(np.argmax(weights))]
    for reach in (3, 3, 0) if weights is None else (2, 0):
        mean = mean_of(shelf, mean, shelf.fit(mean), reach, weights)
    return mean


def fullest(maps: Sequence[Array]) -> Array:
    """A large map, but not the largest, which may be so by a fault."""
    order = np.argsort([np.count_nonzero(m == m) for m in maps], kind="stable")
    return maps[order[len(maps) * 3 // 4]]


def mean_of(
    shelf: Shelf, reference: Array, fit: Fit, reach: int, weights: Sequence[float] | None = None
) -> Array:
    """Average the shelf's maps as `fit` lays them over `reference`, up to `reach` rows past it."""
    usual = np.sort(fit.distances)[len(fit.distances) // 2]
    trust = (fit.distances < FAR) / (1 + (np.maximum(fit.distances - usual, 0) / _OUTLIER) ** 4)
    trust *= 1 if weights is None else weights
    if not trust.any():
        return reference
    trust = (trust / trust.sum()).astype(np.float32)
    mean = _extended(reference, reach)
    own = deformations(mean)
    left = (
        shelf.gaps(own, fit.starts - reach * mean.shape[1], fit.postures) - fit.postures @ own.terms
    )
    votes = trust @ (left == left)
    usual_posture = (trust @ fit.postures) @ own.terms
    change = trust @ np.nan_to_num(left) / (votes + 1e-9) + usual_posture
    mean[own.rows, own.columns] += np.where(votes > _QUORUM, change, np.nan)
    filled = np.flatnonzero((mean == mean).any(1))
    return mean[filled[0] : filled[-1] + 1]


def _extended(heights: Array, reach: int) -> Array:
    """A guess at the surface just past the map's ends and edges, and in its holes."""
    wider = np.pad(heights, ((reach, reach), (0, 0)), constant_values=np.nan)
    for view, steps in (
        (wider, reach),
        (wider[::-1], reach),
        (wider.T, reach > 0),
        (wider.T[::-1], reach > 0),
    ):
        for _ in range(steps):
            np.copyto(view[2:], 2 * view[1:-1] - view[:-2], where=np.isnan(view[2:]))
    return wider
