"""The ways in which a back fails to match, as numbers that a barn can learn to weigh."""

import numpy as np

from herdmark.backs.posture import WAYS
from herdmark.backs.registration import Fit
from herdmark.core.arrays import Array

USUAL_WEIGHTS = np.array([0.8, -0.3, 0.5, 0.3, -0.1, 0, 0.5, 0.2, -0.5])
"""What counts until a barn's own visits say otherwise. From afar, fine detail is sensor noise."""
_GIRTH_STEPS, _RISE_STEPS = 0.7, 0.04
"""How much one animal's girth and height above the floor vary, in steps of their terms."""


def misfits(probe: Array, fit: Fit) -> Array:
    """(map, kind): the distance; fine detail; what is alike on both flanks; arch; how much was
    compared; taper; girth; height above the floor; and a zero, where a gallery puts its oddness."""
    left = np.full((len(fit.distances), *probe.shape), np.nan, np.float32)
    left[:, probe == probe] = fit.residuals
    girth = fit.postures[:, WAYS == "girth"]
    return np.column_stack(
        [
            fit.distances,
            _log_size(left[:, 1:] - left[:, :-1]),
            _log_size(left + left[:, :, ::-1]),
            _cost(np.linalg.norm(fit.postures[:, WAYS == "arch"], axis=1)),
            np.log1p(np.count_nonzero(left == left, (1, 2))),
            _cost(np.linalg.norm(girth[:, 1:], axis=1)),
            _cost(girth[:, 0] / _GIRTH_STEPS),
            _cost(fit.postures[:, WAYS == "rise"][:, 0] / _RISE_STEPS),
            np.zeros(len(left)),
        ]
    )


def is_mere_noise(misfit: Array) -> bool:
    """Whether two views differ only as one visit's frames do: slightly, or in fine detail alone."""
    score = misfit @ USUAL_WEIGHTS
    return bool(score < -0.75 or score < misfit[1] - 0.2)


def _cost(spreads: Array) -> Array:
    return np.log1p(spreads**2) / 5


def _log_size(errors: Array) -> Array:
    sizes = np.abs(errors.reshape(len(errors), -1))
    return np.log((np.fmax(sizes, 0).sum(1) + 5) / (np.count_nonzero(sizes == sizes, 1) + 1) + 0.05)
