"""From misfits to odds, by how this barn's animals differ from themselves and from each other."""

from dataclasses import dataclass

import numpy as np

from herdmark.backs.misfit import USUAL_WEIGHTS
from herdmark.backs.registration import FAR
from herdmark.core.arrays import Array

RIVALS = 2
FEWEST_TRIALS = 4
"""Fewer than this say nothing of a spread."""
NO_TRIALS = np.zeros((0, 1 + RIVALS, len(USUAL_WEIGHTS)))
_USUAL_RIVAL, _USUAL_GAP, _USUAL_SPREAD = -0.35, 0.6, 0.1
"""What a barn with next to no trials is taken to be like."""
_PRIOR_TRIALS = 2
_UNTRIED_GAP = 2.2
"""With no second visit of any animal, her own misfit is put this many spreads below a rival's."""
_DOUBT = 1.0
"""Log-odds that are held back until second visits have shown how much one animal varies."""
_RIDGE = 0.01
"""Raising it keeps the weights nearer the usual ones."""
_LEAST_OWN_SPREAD = 0.8
"""Against the rivals' spread. An animal changes more from day to day than one day's visits show."""


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: Array
    even: float
    """The score at which an animal's own back and a stranger's best match are equally likely."""
    slope: float
    doubt: float

    def scores(self, misfits: Array) -> Array:
        """Lower is more alike."""
        return np.where(misfits[:, 0] < FAR, misfits @ self.weights, 2 * FAR)

    def log_odds(self, misfits: Array) -> Array:
        """For each row: that it is that animal, against a stranger who looks most like her."""
        return self.slope * (self.even - self.scores(misfits)) - self.doubt


def trial(misfits: Array, own: int | None) -> Array:
    """One visit's misfits to her own profile and to the nearest others. NaN for what is lacking."""
    rows = np.full(NO_TRIALS.shape[1:], np.nan)
    rivals = [i for i in np.argsort(misfits[:, 0]) if i != own and misfits[i, 0] < FAR][:RIVALS]
    rows[1 : 1 + len(rivals)] = misfits[rivals]
    if own is not None and misfits[own, 0] < FAR:
        rows[0] = misfits[own]
    return rows


def calibrate(trials: Array) -> Calibration:
    weights = _weights(trials)
    scores = trials @ weights
    own, rival = (s[s == s] for s in (scores[:, 0], np.fmin.reduce(scores[:, 1:], 1)))
    rival_spread = _spread(rival, _USUAL_SPREAD * (1 + 8 / (len(rival) + 1) ** 2))
    own_spread = max(_spread(own, rival_spread), _LEAST_OWN_SPREAD * rival_spread)
    expected = float(np.median(own)) + _USUAL_GAP if len(own) else _USUAL_RIVAL
    rival_middle = float(np.median(rival)) if len(rival) else expected
    untried = rival_middle - _UNTRIED_GAP * rival_spread
    own_middle = _pooled(own, untried, 0.5)
    gap, spreads = max(rival_middle - own_middle, 0), own_spread + rival_spread
    slope, doubt = gap / (spreads / 2) ** 2, _DOUBT * 10 / (10 + len(own))
    return Calibration(weights, rival_middle - gap * rival_spread / spreads, slope, doubt)


def _weights(trials: Array) -> Array:
    """Fisher's discriminant between own and rival misfits, drawn towards the usual weights."""
    whole = trials[~np.isnan(trials[:, :2, 0]).any(1)]
    whole = whole[np.argsort(whole[:, 0, 0])[: len(whole) * 19 // 20]]  # some labels are wrong
    if len(whole) < 2 * len(USUAL_WEIGHTS):
        return USUAL_WEIGHTS
    own, rival = whole[:, 0], whole[:, 1]
    gap, scatter = rival.mean(0) - own.mean(0), np.cov(own.T) + np.cov(rival.T)
    usual_gap, ridge = gap @ USUAL_WEIGHTS, _RIDGE * (1 + 50 / len(whole))
    if usual_gap <= 0:
        return USUAL_WEIGHTS
    usual = USUAL_WEIGHTS * usual_gap / (USUAL_WEIGHTS @ scatter @ USUAL_WEIGHTS + 1e-9)
    weights = np.linalg.solve(scatter + ridge * np.eye(len(gap)), gap + ridge * usual)
    return weights * usual_gap / (gap @ weights)


def _pooled(values: Array, usual: float, worth: float) -> float:
    middle = float(np.median(values)) if len(values) else 0
    return (middle * len(values) + usual * worth) / (len(values) + worth)


def _spread(values: Array, usual: float) -> float:
    if len(values) < FEWEST_TRIALS:
        return usual
    low, high = np.quantile(values, [0.1, 0.9])
    return float(
        ((high - low) / 2.56 * len(values) + usual * _PRIOR_TRIALS) / (len(values) + _PRIOR_TRIALS)
    )
