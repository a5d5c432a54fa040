"""Pigs in video, from what a camera saw to who they were.

A clip is some seconds of a video, analysed by itself. A piece is a pig in frames in a row of one
clip, with no real chance of a swap. A stretch is pieces that surely follow each other, and gets
one name. A track is stretches that probably do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Protocol

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.roster import RosterEntry
from herdmark.core.tags import Reading

PAUSE_S = 4.5
"""A longer time between frames was not observed."""
HIDDEN_S = 300
"""A pig that is out of sight for longer starts a new track."""
FRAME = np.dtype([("index", "i4"), ("time_s", "f8"), ("span_s", "f4"), ("zoom", "f4", 2)])
"""An analysed frame, which stands for `span_s`. The index counts from its file's start. Places are
kept in the camera's first picture size, and `zoom` turns them into this frame's pixels."""
BOX = np.dtype([("frame", "u4"), ("piece", "u4"), ("box", "f4", 4)])
"""`frame` and `piece` are places in the clip. The box is left, top, right and bottom."""
STATE = np.dtype(
    [
        ("time_s", "f8"),
        ("step_s", "f4"),  # from the frame before
        ("centre", "f4", 2),
        ("size", "f4", 2),
        ("head", "f4", 2),  # from the centre; NaN if unknown
        ("lie", "f4", 2),  # how long she is against her width, at twice her angle; NaN if unknown
        ("look", "f4", 3),  # the logarithms of her brightness and two tints; NaN if unknown
        ("score", "f4"),
        ("velocity", "f4", 2),
        ("length", "f4"),
        ("unrest", "f4"),  # how far she has lately been from where she was expected, in lengths
    ]
)
"""A pig in one frame, with what the frames before say of her. Distances are pixels."""
PIECE = np.dtype([("first", STATE), ("last", STATE), ("frames", "i4"), ("score", "f4")])
NAMED = np.dtype([("track", "i8"), ("animal", "i2"), ("confidence", "f4"), ("basis", "u1")])
"""A `track` of 0 is not a pig of the pen. `basis` is a place in `BASES`."""
BASES = (None, "tag", "track", "person", "bridged")
BRIDGE = np.dtype([("times", "f8", 2), ("boxes", "f4", (2, 4)), ("named", NAMED)])
"""Two sightings of a named pig, between which she was missed but cannot have gone far."""
READ = np.dtype(
    [("frame", "u4"), ("number", "S6"), ("colour", "S6"), ("confidence", "f4"), ("piece", "i4")]
)
"""`number` is empty if it is not sure, and `piece` is -1 if its wearer is not."""


@dataclass(frozen=True)
class Sighting:
    """A tag in one frame of a clip, before a roster or the camera's mirroring has any say."""

    frame: int
    x: float
    y: float
    size: float
    readings: tuple[Reading, ...]
    plastic: tuple[float, float, float] | None
    wearers: tuple[tuple[int, float], ...]
    """Each piece that may wear it, with the chance that it does."""


class Boxed(Protocol):
    """What a clip's positions need of it."""

    @property
    def frames(self) -> Array: ...

    @property
    def boxes(self) -> Array: ...


@dataclass(frozen=True, eq=False)
class Clip:
    frames: Array
    boxes: Array
    pieces: Array
    sightings: tuple[Sighting, ...]

    def timed_tags(self) -> list[tuple[float, Sighting]]:
        return [(float(self.frames["time_s"][tag.frame]), tag) for tag in self.sightings]

    def shifted(self, by_s: float) -> Clip:
        """With its times counted from `by_s` earlier."""
        frames, pieces = self.frames.copy(), self.pieces.copy()
        for timed in (frames, pieces["first"], pieces["last"]):
            timed["time_s"] += by_s
        return replace(self, frames=frames, pieces=pieces)


@dataclass(frozen=True)
class Links:
    """Piece `before[i]` goes on as `after[i]` with `chances[i]`. The rest is for each piece."""

    before: Array
    after: Array
    chances: Array
    appears: Array
    vanishes: Array
    false: Array


@dataclass(frozen=True, eq=False)
class Naming:
    """What was decided of a clip. Its `animal`s are places in `animals`, or -1 for none."""

    animals: tuple[str, ...]
    pieces: Array
    """A `NAMED` for each of the clip's pieces."""
    bridges: Array
    reads: Array
    """A `READ` for each of the clip's sightings."""


@dataclass(frozen=True)
class Correction:
    """A person's word on the pig at a place and time. With no `animal`, she stays unnamed."""

    time: float
    box: tuple[float, float, float, float]
    animal: str | None


@dataclass(frozen=True)
class Pen:
    """All but the clips that bears on a camera's names."""

    zone: tzinfo
    listed: Sequence[RosterEntry] | None = None
    """None if there is no roster."""
    corrections: Sequence[Correction] = ()
    mask: Sequence[tuple[float, float]] | None = None
    mirrored: bool | None = None


def boxes_of(states: Array) -> Array:
    half = states["size"] / 2
    return np.hstack([states["centre"] - half, states["centre"] + half])


def piece_numbers(firsts: Sequence[int], clips: Sequence[Clip | Naming]) -> Array:
    """Of all the clips' pieces, given the number of each one's first."""
    pairs = zip(firsts, clips, strict=True)
    return np.concatenate([first + np.arange(len(clip.pieces)) for first, clip in pairs])
