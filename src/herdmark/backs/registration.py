"""Laying height maps over each other, with posture fitted out.

A map may be slid along the spine and turned end for end. What then differs is explained, as far as
it plausibly can be, by posture. The rest is the distance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from herdmark.backs.posture import Deformations, deformations
from herdmark.backs.straightening import CELL_M, COLUMNS, MOST_ROWS
from herdmark.core.arrays import Array

FAR = 5.0
"""The distance of maps that cannot be laid over each other."""
_SLIDE = round(0.3 / CELL_M)
_TRIES = 6
_SIDESTEPS = (-1, 0, 1)
_REFITS = 3
_OVERLAP = 0.5
_SHORTFALL = 0.5
"""What a pair pays in distance for the share of the smaller map that they do not share."""
_INDEPENDENT = 30.0
"""About how many independent errors a map holds. Raising it lets the fit use stranger postures."""
_FLOOR_MM = 0.2
_ALONG_WEIGHT = 2.5
"""A back curves much less along than across, but that says more about where on her one is."""
_SAMPLE, _RUNNERS = 0.12, 64
"""In a large herd, this share of the curvatures picks so many maps to compare in full."""


@dataclass(frozen=True, eq=False)
class Fit:
    """How each map on a shelf lies over one probe."""

    maps: Array
    """The places on the shelf of those that were fitted."""
    distances: Array
    """The natural logarithm of the misfit in millimetres, plus what the posture cost."""
    starts: Array
    """The place on the shelf that meets the probe's first cell."""
    postures: Array
    """(map, term): what takes the probe to it."""
    residuals: Array
    """(map, the probe's seen cells): millimetres left unexplained, or NaN."""


class Shelf:
    """Maps that are ready to be compared with many probes.

    Frames of `one_visit` face one way and move little, so fewer places need trying.
    """

    def __init__(self, maps: Sequence[Array], *, one_visit: bool = False) -> None:
        self._slide, self._ways = (_SLIDE // 2, 1) if one_visit else (_SLIDE, 2)
        self._rows = max(len(m) for m in maps) + 2
        # Empty rows after each map let any probe hang over its ends.
        shape = len(maps), self._ways, self._rows + MOST_ROWS // 2 + _SLIDE, COLUMNS
        spaced = np.full(shape, np.nan, np.float32)
        heights = spaced[:, :, : self._rows]
        for padded, one in zip(heights, maps, strict=True):
            top = (self._rows - len(one)) // 2
            padded[:, top : top + len(one)] = (one, one[::-1, ::-1])[: self._ways]
        self._heights, self._pitch = spaced.ravel(), spaced[0, 0].size
        self._cells = np.count_nonzero(heights[:, 0] == heights[:, 0], (1, 2))
        # Curvature is compared only as far out as most of the maps reach.
        seen = np.count_nonzero(heights == heights, (0, 1, 2))
        margin = min(int(np.argmax(seen > seen.max() // 4)), COLUMNS // 2 - 3)
        self._columns = np.s_[..., margin : COLUMNS - margin]
        self._moments = _curvature_moments(heights[self._columns]).reshape(3, *shape[:2], -1)

    def fit(self, probe: Array, tries: int = _TRIES, most: int | None = None) -> Fit:
        """Each map is tried at the `tries` places where its curvature is most like the probe's.

        Only the `most` maps that are likest there are fitted at all.
        """
        own, (fitted, starts) = deformations(probe), self._likely_starts(probe, tries, most)
        solver, maps = _Solver(own), np.arange(len(fitted))
        cells = np.minimum(len(own.rows), self._cells[fitted])
        gaps = self.gaps(own, starts.ravel(), None)
        distances, postures, left, scale = solver.solve(gaps, own.weights, np.full(1, 4))
        distances += _shortfall(gaps, cells.repeat(starts.shape[1]))
        best = maps * starts.shape[1] + np.argmin(distances.reshape(starts.shape), 1)
        starts, postures, left, scale = (
            starts.ravel()[best],
            postures[best],
            left[best],
            scale[best],
        )
        for _ in range(_REFITS):
            # Ears, hair and flies leave large errors in few places.
            weights = own.weights / (1 + left**2 / (6 * scale[:, None]))
            gaps = self.gaps(own, starts, postures)
            distances, postures, left, scale = solver.solve(gaps, weights, scale)
        distances = np.minimum(distances + _shortfall(gaps, cells), FAR)
        return Fit(fitted, distances, starts, postures, left + gaps * 0)

    def gaps(self, own: Deformations, starts: Array, postures: Array | None) -> Array:
        """(start, cell): how far the shelf's maps lie above the probe, or NaN.

        Given `postures`, each is read where that posture moves the cell to. The gap is then put as
        if it had not been moved, so that the same linear terms still explain it.
        """
        places = starts[:, None] + (own.rows * COLUMNS + own.columns)
        if postures is None:
            return self._heights.take(places, mode="clip") - own.heights
        moves = postures @ own.moves
        whole = np.rint(moves)
        expected = whole * own.slopes[:, None] - (moves - whole) ** 2 * (own.curves[:, None] / 2)
        places -= (whole[0] * COLUMNS + whole[1]).astype(int)
        return self._heights.take(places, mode="clip") - own.heights + expected[0] + expected[1]

    @cached_property
    def _sample(self) -> tuple[Array, Array]:
        """The places of a few of the curvatures, and every map's moments there."""
        count = self._moments.shape[-1]
        places = np.sort(np.random.default_rng(0).permutation(count)[: round(count * _SAMPLE)])
        return places, self._moments.take(places, -1)

    def _likely_starts(self, probe: Array, tries: int, most: int | None) -> tuple[Array, Array]:
        """The `most` likest maps, and (map, try) their likeliest turns and slides."""
        tops = (self._rows - len(probe)) // 2 + np.arange(-self._slide, self._slide + 1)
        lead = max(tops[-1], 0) + 1
        moments = _curvature_moments(probe[self._columns])
        width = moments.shape[-1]
        padded = np.zeros(
            (3, lead - tops[0] + 1 + max(self._rows, len(probe) + _SLIDE), width), np.float32
        )
        padded[:, lead : lead + len(probe)] = moments
        # On a round back, a roll looks like a sideways step of the detail.
        tops, steps = tops.repeat(len(_SIDESTEPS)), np.tile(_SIDESTEPS, len(tops))
        slid = sliding_window_view(padded.reshape(3, -1), self._rows * width, 1)
        own, whole = slid[:, (lead - tops) * width - 2 * steps], moments[0].sum()
        maps, theirs = np.arange(len(self._cells)), self._moments
        if most and len(maps) > 2 * _RUNNERS:
            places, sample = self._sample
            rough = _curvature_misfits(own.take(places, -1), whole * _SAMPLE, sample)
            theirs = theirs[:, maps := _least(rough, _RUNNERS)]
        costs = _curvature_misfits(own, whole, theirs)
        maps, costs = maps[kept := _least(costs, most)], costs[kept]
        best = np.argpartition(costs, min(tries, len(tops) - 1), 1)[:, :tries]
        ways = self._ways * maps[:, None] + best // len(tops)
        return maps, ways * self._pitch + (tops * COLUMNS + steps)[best % len(tops)]


def _curvature_misfits(own: Array, whole: float, theirs: Array) -> Array:
    """(map, way and slide), from the moments of each slide of a probe that has `whole` cells."""
    (seen, values, squares), flat = own.transpose(0, 2, 1), theirs.reshape(3, -1, theirs.shape[-1])
    count = flat[0] @ seen
    misfit = flat[0] @ squares + flat[2] @ seen - 2 * (flat[1] @ values)
    share = count / np.minimum(whole, flat[0].sum(1, keepdims=True)).clip(1)
    costs = np.where(share < _OVERLAP, np.inf, misfit / (count * share + 1e-6))
    return costs.reshape(theirs.shape[1], -1)


def _least(costs: Array, count: int | None) -> Array:
    """In order, the places of the rows with the lowest costs."""
    return np.sort(np.argsort(costs.min(1), kind="stable")[:count])


def _shortfall(gaps: Array, cells: Array) -> Array:
    overlap = np.minimum(np.count_nonzero(gaps == gaps, 1) / cells, 1)
    return np.where(overlap < _OVERLAP, 2 * FAR, _SHORTFALL * (1 - overlap))


class _Solver:
    """Weighted least squares with a prior on posture, for many rows of gaps at once."""

    def __init__(self, own: Deformations) -> None:
        self._terms, count = own.terms, len(own.terms)
        first, second = np.triu_indices(count)
        self._products = (own.terms[first] * own.terms[second]).T
        self._square = np.zeros((count, count), int)
        self._square[first, second] = self._square[second, first] = np.arange(len(first))

    def solve(self, gaps: Array, weights: Array, scale: Array) -> tuple[Array, Array, Array, Array]:
        """Distances, postures, residuals and mean squared residuals, given a guess at the last."""
        shared = gaps == gaps
        gaps, weights = np.where(shared, gaps, 0), weights * shared
        weights /= weights.sum(1, keepdims=True) + np.float32(1e-6)
        gram = (weights @ self._products).astype(float)
        gram[:, self._square.diagonal()] += scale[:, None] / _INDEPENDENT + 0.02
        gram = gram.take(self._square, 1)
        pulls = (weights * gaps) @ self._terms.T
        postures = np.linalg.solve(gram, pulls[..., None])[..., 0].astype(np.float32)
        left = (gaps - postures @ self._terms) * shared
        scale = np.einsum("ij,ij,ij->i", weights, left, left) + np.float32(_FLOOR_MM**2)
        return (np.log(scale) + (postures**2).sum(1) / _INDEPENDENT) / 2, postures, left, scale


def _curvature_moments(heights: Array) -> Array:
    """Whether seen, value and square of the curvatures, which posture hardly changes."""
    curves = np.full((*heights.shape, 2), np.nan, np.float32)
    along = heights[..., 4:, :] + heights[..., :-4, :] - 2 * heights[..., 2:-2, :]
    curves[..., 2:-2, :, 0] = along * _ALONG_WEIGHT
    curves[..., 2:-2, 1] = heights[..., 4:] + heights[..., :-4] - 2 * heights[..., 2:-2]
    curves = curves.reshape(*heights.shape[:-1], -1)
    seen = curves == curves
    curves = np.where(seen, curves, 0).clip(-30, 30)
    return np.array([seen, curves, curves * curves], np.float32)
