"""The chance of each link between pieces, from motion alone, and the stretches that follow."""

from collections.abc import Mapping

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.tracks import PAUSE_S, PIECE, Links
from herdmark.tracks.motion import APPEARS, VANISHES, link_weights, not_a_pig

_RIVALS = 12
"""How many earlier pieces each one may continue."""
_MOST_PAIRS = 200_000
_ROUNDS = 150
_SHARPNESS = 1.5
"""Balancing gives about the root of the true odds, so weights are raised to a power first."""
_SURE = 0.997


def weigh_links(pieces: Array, longest_gap_s: float) -> Links:
    """`pieces` are in order of their starts. Each has one past and one future, or is false."""
    count = len(pieces)
    before, after, weights = _candidates(pieces, longest_gap_s)
    # A false piece is one that follows itself.
    before, after = (np.r_[side, np.arange(count)] for side in (before, after))
    false = not_a_pig(pieces["score"], pieces["frames"])
    # It is no wonder that a pig appears when the video starts, or vanishes when it ends.
    starts, ends = pieces["first"]["time_s"], pieces["last"]["time_s"]
    false += APPEARS * _at_an_edge(starts, ends) + VANISHES * _at_an_edge(-ends, -starts)
    weights = np.r_[weights, false.clip(-30, 10)]
    odds = np.exp((weights - APPEARS - VANISHES) * _SHARPNESS)
    futures = pasts = np.exp(np.full(count, (APPEARS + VANISHES) / 2))
    for round_ in range(_ROUNDS):
        haste = 0.8 * (5 < round_ < _ROUNDS - 5)  # overshooting settles far sooner
        balanced = 1 / (1 + np.bincount(before, odds * pasts[after]))
        futures = balanced * ((balanced / futures) ** haste).clip(0.3, 3)
        balanced = 1 / (1 + np.bincount(after, odds * futures[before]))
        pasts = balanced * ((balanced / pasts) ** haste).clip(0.3, 3)
    chances = odds * futures[before] * pasts[after]
    kept = (before != after) & (chances > 1e-9)
    return Links(before[kept], after[kept], chances[kept], pasts, futures, chances[-count:])


def stretches(
    pieces: Array, links: Links, claims: Mapping[int, str], longest_s: float
) -> tuple[Array, Array]:
    """Pieces joined along their sure links, and the stretch of each.

    `claims` are what some pieces are read as. Between two that differ, no pieces are joined.
    """
    sure = links.chances > _SURE
    previous = dict(zip(links.after[sure].tolist(), links.before[sure].tolist(), strict=True))
    for piece in sorted(claims, reverse=True):
        between = [piece]
        while (earlier := previous.get(between[-1])) is not None and earlier not in claims:
            between.append(earlier)
        if earlier is not None and claims[earlier] != claims[piece]:
            for doubtful in between:
                del previous[doubtful]
    starts, owners = pieces["first"]["time_s"].tolist(), list[int]()
    firsts: list[int] = []
    lasts: list[int] = []
    for piece, start in enumerate(starts):
        owner = owners[previous[piece]] if piece in previous else None
        if owner is None or start - starts[firsts[owner]] > longest_s:
            owner = len(firsts)
            firsts.append(piece)
            lasts.append(piece)
        owners.append(owner)
        lasts[owner] = piece
    joined = np.zeros(len(firsts), PIECE)
    joined["first"], joined["last"] = pieces["first"][firsts], pieces["last"][lasts]
    joined["frames"] = np.bincount(owners, pieces["frames"])
    joined["score"] = np.bincount(owners, pieces["score"] * pieces["frames"]) / joined["frames"]
    return joined, np.array(owners)


def _at_an_edge(starts: Array, ends: Array) -> Array:
    """Whether each span starts in the first frame after a time with no pig at all."""
    order = np.argsort(starts, kind="stable")
    reached = np.r_[-np.inf, np.maximum.accumulate(ends[order])[:-1]]
    return np.isin(starts, starts[order][starts[order] > reached + PAUSE_S])


def _candidates(pieces: Array, longest_gap_s: float) -> tuple[Array, Array, Array]:
    """For each piece, the best of those that ended a little before it and not far away."""
    ended = np.argsort(pieces["last"]["time_s"], kind="stable")
    lasts, firsts = pieces["last"][ended], pieces["first"]
    low, high = (
        np.searchsorted(lasts["time_s"], firsts["time_s"] - back_s)
        for back_s in (longest_gap_s + firsts["step_s"], 1e-4)
    )
    places, found = np.ascontiguousarray(lasts["centre"]).view(np.complex64)[:, 0], []
    batches = np.cumsum(high - low) // _MOST_PAIRS
    for batch in np.split(np.arange(len(pieces)), np.flatnonzero(np.diff(batches)) + 1):
        counts, own = (high - low)[batch], firsts[batch]
        after = np.repeat(np.arange(len(batch)), counts)
        before = np.arange(len(after)) + (high[batch] - counts.cumsum())[after]
        distance = np.abs(places[before] - (own["centre"] @ (1, 1j))[after])
        before, after = (side[distance < 3 * own["length"][after]] for side in (before, after))
        weights = link_weights(lasts[before], own[after])
        order = np.lexsort((-weights, after))
        rank = np.arange(len(order)) - np.searchsorted(after, after)
        best = order[(rank < _RIVALS) & (weights[order] > APPEARS + VANISHES - 4)]
        found.append((ended[before[best]], batch[after[best]], weights[best]))
    before, after, weights = map(np.concatenate, zip(*found, strict=True))
    return before, after, weights
