"""A camera's videos on the clock, and the rows that are made from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, NamedTuple

Span = tuple[float, float]
GapKind = Literal["offline", "damaged", "unreadable", "unfinished", "overlap", "clock_change"]


@dataclass(frozen=True)
class Video:
    """Times are seconds since 1970 in UTC. A video with no date starts in 1970."""

    key: int
    camera: str
    file: str
    start: float
    end: float
    frames: int = 0
    reels: int = 0
    """How many of its reels are stored."""
    finished: bool = False


class Position(NamedTuple):
    """A row of `herdmark export positions`."""

    time: datetime
    camera: str
    file: str
    frame: int
    track: int
    animal: str | None
    left: float
    top: float
    width: float
    height: float
    confidence: float | None
    basis: str | None


class PenRead(NamedTuple):
    """A row of `herdmark export reads`."""

    time: datetime
    camera: str
    file: str
    frame: int
    x: float
    y: float
    size: float
    number: str | None
    colour: str | None
    confidence: float
    track: int | None
    animal: str | None


class Day(NamedTuple):
    """A row of `herdmark export days`. What was not observed is None."""

    day: date
    camera: str
    animal: str
    observed_s: float | None
    named_s: float | None
    distance_m: float | None
    distance_px: float | None
    active_s: float | None
    zones: Mapping[str, tuple[float, int]]
    """Her seconds in each zone, and her visits to it."""


class Contact(NamedTuple):
    """A row of `herdmark export contacts`."""

    day: date
    camera: str
    animal: str
    other: str
    both_named_s: float
    near_s: float
    contacts: int


class Gap(NamedTuple):
    """A row of `herdmark export gaps`."""

    start: datetime | None
    end: datetime | None
    camera: str
    kind: GapKind
    seconds: float | None
    file: str | None
    note: str | None
