"""One hour of one camera, summed up: who was named for how long, and which tracks are in doubt."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from herdmark.core.tracks import BASES, Clip, Naming, piece_numbers
from herdmark.store.clips import StoredClip
from herdmark.store.hours import HOUR_S, Hour, TrackDoubt
from herdmark.tracks import habits
from herdmark.tracks.seconds import by_the_second
from herdmark.workflows.barn import Barn

Summed = tuple[str, int, list[Hour], list[TrackDoubt]]
"""A camera and an hour, with its animals and its doubts."""
_SURE = 0.9
_MOST_DOUBTS, _LEAST_S = 25, 5
"""Of an hour. The rest come up as these are settled."""


def hours_of(start: float, end: float) -> range:
    return range(int(start // HOUR_S), int(end // HOUR_S) + 1)


def sum_up(barn: Barn, camera: str, hour: int) -> None:
    clips = barn.clips.between(camera, hour * HOUR_S, (hour + 1) * HOUR_S)
    summary = summed_up(camera, hour, ((clip, clip.naming) for clip in clips))
    with barn.transaction:
        barn.hours.put(*summary)


def summed_up(camera: str, hour: int, clips: Iterable[tuple[StoredClip, Naming]]) -> Summed:
    """A clip counts for the hour in which it starts."""
    own = [(clip, naming) for clip, naming in clips if clip.start // HOUR_S == hour]
    if not own:
        return camera, hour, [], []
    named = [(clip.pigs, naming) for clip, naming in own]
    seconds = by_the_second(named, (-math.inf, math.inf))
    measures = (
        seconds.spans @ seconds.named,
        seconds.spans @ habits.moving(seconds),
        np.where(seconds.named, seconds.times[:, None], -np.inf).max(0),
    )
    animals = zip(seconds.animals, np.transpose(measures).tolist(), strict=True)
    doubts = _doubts(camera, hour, named, [clip.key for clip, _ in own])
    return camera, hour, [Hour(name, hour, camera, *row) for name, row in animals], list(doubts)


def _doubts(
    camera: str, hour: int, clips: Sequence[tuple[Clip, Naming]], keys: Sequence[int]
) -> Iterator[TrackDoubt]:
    pieces, numbers = (
        np.concatenate([naming.pieces for _, naming in clips]),
        piece_numbers(keys, [clip for clip, _ in clips]),
    )
    ends = np.concatenate([clip.pieces for clip, _ in clips])
    lengths_s = np.concatenate(
        [
            np.bincount(c.boxes["piece"], c.frames["span_s"][c.boxes["frame"]], len(c.pieces))
            for c, _ in clips
        ]
    )
    names = [(*n.animals, None)[animal] for _, n in clips for animal in n.pieces["animal"].tolist()]
    unsure = (pieces["animal"] < 0) | (pieces["confidence"] < _SURE)
    unsure &= (pieces["track"] > 0) & (pieces["basis"] != BASES.index("person"))
    of_track = np.unique(pieces["track"], return_inverse=True)[1]
    weights = np.bincount(of_track, lengths_s * unsure)
    for track in np.argsort(-weights, kind="stable")[:_MOST_DOUBTS].tolist():
        if weights[track] >= _LEAST_S:
            own = np.flatnonzero(of_track == track)
            doubted = own[unsure[own]]
            yield TrackDoubt(
                camera, hour, int(numbers[doubted[lengths_s[doubted].argmax()]]),
                float(ends["first"]["time_s"][doubted].min()),
                float(ends["last"]["time_s"][doubted].max()),
                float(weights[track]), next(filter(None, (names[i] for i in own)), None),
            )  # fmt: skip
