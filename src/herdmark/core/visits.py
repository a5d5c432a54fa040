"""Feeder visits, and the evidence behind them. Times are seconds since 1970 in UTC."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from herdmark.core.arrays import Array

Basis = Literal["person", "folder", "log", "tag", "back", "track"]
Status = Literal["named", "unknown", "ambiguous", "too_little", "conflict", "no_gallery"]
Cause = Literal["disagreement", "elsewhere", "outvoted"]
"""Of a conflict: its sources differ, she was at another station, or other visits' tags differ."""
AlertKind = Literal["tag_lost", "not_fed", "feeding_dropped", "stranger", "conflict", "sensor_down"]


@dataclass(frozen=True, slots=True)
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
    """Someone's word on which animal it was. If that is empty, it is to have no name."""

    animal: str
    basis: Basis


@dataclass(frozen=True, eq=False, slots=True)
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
    chances: Mapping[str, float] = field(default_factory=dict, repr=False)
    """Of each enrolled animal who may be there. What is missing from 1 is a stranger's."""


@dataclass(frozen=True, slots=True)
class Decision:
    animal: str | None
    status: Status
    basis: str | None = None
    """Each `Basis` that counted, joined by `+`."""
    confidence: float | None = None
    cause: Cause | None = None


@dataclass(frozen=True, slots=True)
class Claims:
    """What each source says of a visit by itself, where it is sure."""

    number: str | None = None
    tag: str | None = None
    """The wearer of `number`."""
    back: str | None = None
    """None also where the gallery had learned her from this very visit."""
    label: str | None = None
    closest: str | None = None
    """By the back, however unsure."""
    pictured: bool = False
    """Whether a camera was looking for her tag."""


@dataclass(frozen=True, slots=True)
class Decided:
    encounter: Encounter
    decision: Decision
    intake_kg: float | None = None
    weight_kg: float | None = None
    claims: Claims = Claims()
    stranger: str | None = None
    """Shared by the unnamed visits of one back."""
    teaches: bool = False
    """Whether the gallery has yet to learn from it, and may."""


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
    basis: str | None
    confidence: float | None
    frames: int
    intake_kg: float | None
    weight_kg: float | None
    number: str | None
    tag: str | None
    back: str | None
    label: str | None
    stranger: str | None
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


@dataclass(frozen=True)
class Stranger:
    """A row of `herdmark gallery strangers`."""

    stranger: str
    visits: int
    first: datetime
    last: datetime
    station: str
    """Of her first visit."""
    number: str | None
    """What her tag has most often read."""


@dataclass(frozen=True)
class Alert:
    """A row of `herdmark export alerts`."""

    time: datetime
    kind: AlertKind
    animal: str | None
    station: str | None
    message: str
