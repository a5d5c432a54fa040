"""Feeder visits, and the evidence behind them. Times are seconds since 1970 in UTC."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from herdmark.core.arrays import Array

Basis = Literal["back", "log", "folder", "person"]
Status = Literal["named", "unknown", "ambiguous", "too_little", "conflict", "no_gallery"]


@dataclass(frozen=True)
class Record:
    """A row of a feeder's log, or the truth about a visit."""

    feeder: str
    start: float
    end: float
    animal: str | None
    intake_kg: float | None = None
    weight_kg: float | None = None


@dataclass(frozen=True)
class Label:
    """Someone's word on which animal it was."""

    animal: str
    basis: Basis


@dataclass(frozen=True, eq=False)
class Encounter:
    """Frames in a row at one station that are taken to show one animal."""

    station: str
    start: float
    end: float
    frames: int
    back: Array | None = field(repr=False)
    """What the backbone made of them. None if none showed a back."""
    usable: int
    """How many of them showed a back."""
    parts: tuple[int, ...] = ()
    """The numbers in the barn of the stored encounters that it is made of."""


@dataclass(frozen=True)
class Opinion:
    """What a back says about who it is."""

    closest: str
    confidence: float
    """The chance that `closest` is right."""
    status: Status
    teaches: bool = False
    """Whether it is sure enough to learn from."""


@dataclass(frozen=True)
class Decision:
    animal: str | None
    status: Status
    basis: Basis | None = None
    confidence: float | None = None
    teaches: bool = False


@dataclass(frozen=True)
class Decided:
    encounter: Encounter
    decision: Decision
    intake_kg: float | None = None
    weight_kg: float | None = None


@dataclass(frozen=True)
class Statement:
    """What a person or a folder's name says of a span of time.

    A `person` or a `folder` names the animal at a station, on that station's own clock. `retire`
    says that an animal is gone, and `forget` that the gallery must learn nothing.
    """

    kind: Literal["person", "folder", "retire", "forget"]
    animal: str
    station: str
    start: float
    end: float


@dataclass(frozen=True)
class Clock:
    """How a station's camera relates to real time and to the feeder log."""

    offset_s: float = 0
    """Added to the camera's time."""
    feeder: str | None = None
    source: Literal["camera", "log", "assumed", "hand"] = "camera"


@dataclass(frozen=True)
class Visit:
    """A row of `herdmark export visits`."""

    start: datetime
    end: datetime
    station: str
    animal: str | None
    status: Status
    basis: Basis | None
    confidence: float | None
    frames: int
    intake_kg: float | None
    weight_kg: float | None
    version: str
    weights: str
    settings: str


@dataclass(frozen=True)
class Match:
    """A row of `herdmark match`."""

    probe: str
    closest: str
    animal: str | None
    confidence: float
