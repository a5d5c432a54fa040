"""What a pig's colour says of who she is, learned from the stretches that are surely named.

How much one animal's colour varies is measured there too: where it tells little, it counts little.
"""

import numpy as np

from herdmark.core.arrays import Array

_SURE, _LEAST_S = 0.95, 30
_AFRESH_S, _MOST_LOOKS = 30, 4
"""The time after which a pig's look is new evidence, and how often it can be on one track."""
_GREY = 0.04
_FREEDOM = 4
_NOISE = 0.002


def appearance_odds(looks: Array, seconds: Array, chances: Array, tracks: Array) -> Array:
    """Stretches by animals: log-odds against a pig of unknown colour. `looks` are two tints.

    It speaks only where the `chances` leave a doubt, and has a bounded say on each of the `tracks`.
    """
    seen = np.hypot(*looks.T) > _GREY
    looks, seconds = np.where(seen[:, None], looks, 0), seconds * seen
    taught = (chances > _SURE) * seconds[:, None]
    taught_s, odds = taught.sum(0), np.zeros(chances.shape)
    if len(known := np.flatnonzero(taught_s >= _LEAST_S)) < 3:
        return odds
    means, total_s = taught[:, known].T @ looks / taught_s[known, None], taught_s[known].sum()
    within = _NOISE**2 * np.eye(looks.shape[1])
    for animal, mean in zip(known, means, strict=True):
        within += (looks - mean).T * taught[:, animal] @ (looks - mean) / total_s
    fits = np.column_stack(
        [
            _density(looks - mean, within * (1 + _AFRESH_S / taught_s[animal]))
            for animal, mean in zip(known, means, strict=True)
        ]
    )
    anyones = _density(looks - means.mean(0), within + np.cov(means.T))
    doubted_s = seconds * (chances.max(1) <= _SURE)
    weights = doubted_s / np.maximum(
        _AFRESH_S, np.bincount(tracks, doubted_s)[tracks] / _MOST_LOOKS
    )
    odds[:, known] = (fits - anyones[:, None]) * weights[:, None]
    return odds


def _density(offsets: Array, spread: Array) -> Array:
    """The logarithm of a Student density, but for a constant."""
    far = np.einsum("ij,ij->i", offsets @ np.linalg.inv(spread), offsets)
    return (
        -(_FREEDOM + len(spread)) / 2 * np.log1p(far / _FREEDOM) - np.linalg.slogdet(spread)[1] / 2
    )
