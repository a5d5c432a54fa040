"""Finding a camera's clock offset, and its feeder, from when animals come and go."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.times import DAY_S, SET_SINCE
from herdmark.core.visits import Clock

_SLIPS_S = (1.5, 5.0, 20.0)
"""How far a camera's and a reader's idea of a visit's start or end may typically be apart."""
_SAME_S = 30.0
_NO_OFFSET_S = 2.0
_PEAKS, _MOST_PAIRS = 6, 2_000_000
_SURE = 5.0
"""The log-odds by which a fit must beat chance, and the next best."""
_LIKELY_OFFSET = 8.0
"""The log-odds that favour no offset, or that of another camera."""


@dataclass(frozen=True)
class Given:
    """What was set by hand."""

    offset_s: float | None = None
    feeder: str | None = None


def fit_clocks(
    seen: Mapping[str, Array],
    logged: Mapping[str, Array],
    given: Mapping[str, Given],
    known: Mapping[str, Clock],
) -> dict[str, Clock]:
    """A clock for each station in `seen` that is not `known` already, unless it is ambiguous.

    `seen` has each camera's (start, end) of presences, and `logged` each feeder's, both in order.
    """
    clocks = dict(known)
    for _ in range(2):  # one camera's fit narrows the search for the others
        for station in (s for s in seen if s not in clocks):
            own, likely = given.get(station, Given()), {0.0, *(c.offset_s for c in clocks.values())}
            feeders = {f: spans for f, spans in logged.items() if own.feeder in (None, f)}
            if clock := _fit(seen[station], feeders, own, likely):
                clocks[station] = clock
    fitted = dict(clocks)
    for station in (s for s in seen if s not in fitted and fitted):
        if clock := _without_a_fit(station, seen, given.get(station, Given()), fitted):
            clocks[station] = clock
    return {station: clock for station, clock in clocks.items() if station not in known}


def described(station: str, clock: Clock) -> str:
    error = timedelta(seconds=round(abs(clock.offset_s)))
    offset = f"is {error} {'behind' if clock.offset_s > 0 else 'ahead'}" if error else "is right"
    feeder = f"is feeder {clock.feeder}" if clock.feeder else "matches no feeder in the log"
    how = {
        "hand": ", as set",
        "assumed": ", assumed from the other cameras",
        "camera": ", assumed",
        "log": "",
    }
    return (
        f"{station} {feeder}; its clock {offset}{how[clock.source]} (clock_offset_s = "
        f"{clock.offset_s:.0f})"
    )


def _fit(
    seen: Array, logged: Mapping[str, Array], given: Given, likely: Collection[float]
) -> Clock | None:
    if given.offset_s is not None and given.feeder:
        return Clock(given.offset_s, given.feeder, "hand")
    fits = []
    for feeder, records in logged.items():
        offsets = (
            [given.offset_s] if given.offset_s is not None else [*likely, *_peaks(seen, records)]
        )
        for offset in offsets:
            expected = offset in likely or given.offset_s is not None
            evidence, slip = _evidence(seen + offset, records)
            chance = 0 if expected else math.log(len(seen) * len(records) * len(logged))
            fits.append(
                (
                    evidence + _LIKELY_OFFSET * expected * (evidence > _SURE),
                    evidence - chance,
                    offset + slip,
                    feeder,
                )
            )
    if not fits:
        return None
    score, beyond_chance, offset, feeder = max(fits)
    rival = max((s for s, _, o, f in fits if f != feeder or abs(o - offset) > _SAME_S), default=0)
    # Feeders share the rhythm of the day, so even a wrong one fits a long log better than chance.
    if beyond_chance < _SURE or score - rival < max(_SURE, min(0.3 * score, 40)):
        return None
    if given.offset_s is not None:
        return Clock(given.offset_s, feeder, "hand")
    return Clock(round(offset) * (abs(offset) > _NO_OFFSET_S), feeder, "log")


def _peaks(seen: Array, records: Array) -> Iterator[float]:
    """The offsets on which most pairs of a presence and a record of about its length agree."""
    # The side that spans less time lies within the other, so any sample of it will do.
    if np.ptp(seen) < np.ptp(records):
        seen = seen[:: len(seen) // max(_MOST_PAIRS // len(records), 40) + 1]
    else:
        records = records[:: len(records) // max(_MOST_PAIRS // len(seen), 40) + 1]
    lengths, middles = records[:, 1] - records[:, 0], records.mean(1)
    offsets = np.sort(
        np.concatenate(
            [
                middles[np.abs(lengths - (end - start)) < 2 * _SLIPS_S[-1]] - (start + end) / 2
                for start, end in seen
            ]
        )
    )
    for width in (2 * _SLIPS_S[0], 4 * _SLIPS_S[1]):
        votes = np.searchsorted(offsets, offsets + width) - np.arange(len(offsets))
        for _ in range(_PEAKS if len(offsets) > 200 else len(offsets)):
            if votes.max(initial=0) > 0:
                first = int(votes.argmax())
                yield float(offsets[first + votes[first] // 2])
                votes[np.abs(offsets - offsets[first]) < _SAME_S / 2] = 0


def _evidence(seen: Array, records: Array) -> tuple[float, float]:
    """The log-odds that these presences are those records, against chance; and the offset left."""
    seen = seen[(seen[:, 1] > records[0, 0] - _SAME_S) & (seen[:, 0] < records[-1, 1] + _SAME_S)]
    if not len(seen):
        return 0, 0
    gaps, spacing = np.empty((2, *seen.shape))
    for side in range(2):
        edges = np.sort(records[:, side])
        near = (np.searchsorted(edges, seen[:, side])[:, None] + (-3, -1, 0, 2)).clip(
            0, len(edges) - 1
        )
        around = edges[near] - seen[:, side, None]
        gaps[:, side] = np.where(
            np.abs(around[:, 1]) < np.abs(around[:, 2]), around[:, 1], around[:, 2]
        )
        spacing[:, side] = (np.ptp(around, 1) / np.maximum(np.ptp(near, 1), 1)).clip(_SAME_S, 600)
    scores = []
    for slip in _SLIPS_S:
        ratios = np.exp(-np.abs(gaps) / slip) / (2 * slip) * spacing
        # Both edges of a visit usually match, but one can be hidden by the next animal.
        scores.append(np.log(0.3 + 0.1 * ratios.sum(1) + 0.5 * ratios.prod(1)))
    best = max(scores, key=np.sum)
    return float(best.sum()), float(np.median(gaps[best >= np.median(best)].mean(1)))


def _without_a_fit(
    station: str, seen: Mapping[str, Array], given: Given, fitted: Mapping[str, Clock]
) -> Clock | None:
    """A camera that the log does not cover can do without a feeder, but not without a time."""
    if given.offset_s is not None:
        return Clock(given.offset_s, None, "hand")
    offsets = [clock.offset_s for clock in fitted.values()]
    start, end = seen[station][0, 0] - DAY_S, seen[station][-1, 1] + DAY_S
    alongside = any(seen[s][0, 0] < end and start < seen[s][-1, 1] for s in fitted)
    if alongside and len(offsets) > 1 and np.ptp(offsets) < _SAME_S:
        return Clock(float(np.median(offsets)), None, "assumed")
    return Clock() if start > SET_SINCE.timestamp() and not any(offsets) else None
