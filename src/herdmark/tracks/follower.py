"""Following the pigs of one clip from frame to frame, and cutting where a swap is possible."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from herdmark.core.arrays import Array
from herdmark.core.tracks import BOX, PIECE, STATE, boxes_of
from herdmark.tracks.motion import APPEARS, VANISHES, follow, link_weights, not_a_pig

_DOUBT = 0.0005
"""A link with higher odds of being wrong is left for later, when tags can have a say."""
_MEMORY_S = 3


class Follower:
    """Every box gets a number, in the order given, and lies on one run of sure links."""

    def __init__(self) -> None:
        self._live, self._live_runs = np.zeros(0, STATE), np.zeros(0, int)
        self._states: list[Array] = []
        self._runs: list[Array] = []
        self._run_count = 0

    def add(self, time_s: float, seen: Array) -> Array:
        """Take the next frame's `STATE`s, and give the run of each."""
        recent = time_s - self._live["time_s"] <= _MEMORY_S
        live, live_runs = self._live[recent], self._live_runs[recent]
        rows, columns, sure = _matched(live, seen)
        seen = seen.copy()
        seen[columns] = follow(live[rows], seen[columns])
        sure &= time_s - live["time_s"][rows] < seen["step_s"][columns] + 1e-3
        runs = np.full(len(seen), -1)
        runs[columns[sure]] = live_runs[rows[sure]]
        fresh = np.flatnonzero(runs < 0)
        runs[fresh] = self._run_count + np.arange(len(fresh))
        self._run_count += len(fresh)
        self._live = np.concatenate([seen, np.delete(live, rows)], dtype=STATE)
        self._live_runs = np.concatenate([runs, np.delete(live_runs, rows)])
        self._states.append(seen)
        self._runs.append(runs)
        return runs

    def pieces(self, cuts: set[tuple[int, int]]) -> tuple[Array, Array]:
        """The `BOX`es in order and their `PIECE`s. A cut is a run, and a frame that starts anew."""
        seen, runs = np.concatenate(self._states, dtype=STATE), np.concatenate(self._runs)
        frames = np.repeat(np.arange(len(self._runs)), [len(runs) for runs in self._runs])
        order = np.argsort(runs, kind="stable")
        starts = np.diff(runs[order], prepend=-1) != 0
        for run, frame in cuts:
            starts |= (runs[order] == run) & (frames[order] == frame)
        boxes, pieces = np.zeros(len(seen), BOX), np.zeros(starts.sum(), PIECE)
        first, last = order[starts], order[np.roll(starts, -1)]
        by_start = np.argsort(first)
        boxes["frame"], boxes["piece"][order] = frames, np.argsort(by_start)[starts.cumsum() - 1]
        boxes["box"] = boxes_of(seen).round()
        pieces["first"], pieces["last"] = seen[first[by_start]], seen[last[by_start]]
        pieces["frames"] = np.bincount(boxes["piece"])
        pieces["score"] = np.bincount(boxes["piece"], seen["score"]) / pieces["frames"]
        return boxes, pieces


def _matched(live: Array, seen: Array) -> tuple[Array, Array, Array]:
    """The likeliest pairs, and whether each is sure."""
    appears = np.logaddexp(APPEARS, not_a_pig(seen["score"], np.ones(1)))
    gains = link_weights(live[:, None], seen) - appears - VANISHES
    rows, columns = linear_sum_assignment(gains.clip(0), maximize=True)
    rows, columns = (side[gains[rows, columns] > 0] for side in (rows, columns))
    # Another matching differs by a ring of pigs, each taking the next one's box. The last row and
    # column stand for all that is unmatched.
    odds = np.exp(gains)
    ring = np.zeros((len(rows) + 1,) * 2)
    ring[:-1, :-1] = odds[rows][:, columns]
    ring[:-1, -1] = 1 + np.delete(odds[rows], columns, 1).sum(1)
    ring[-1, :-1] = 1 + np.delete(odds[:, columns], rows, 0).sum(0)
    ring[:-1] /= odds[rows, columns][:, None]
    np.fill_diagonal(ring, 0)
    doubts = ((ring + ring @ ring) * ring.T).sum(1)[:-1]
    return rows, columns, doubts < _DOUBT
