"""`barn.toml`: the settings of a barn, none of which is needed."""

import math
import re
import tomllib
from datetime import time
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from herdmark.core.errors import HerdmarkError
from herdmark.formats.typed_settings import Day, Number, Zone, in_small_letters, slip_in

Outline = Annotated[list[tuple[float, float]], Field(min_length=3, max_length=1000)]
Corners = Annotated[list[tuple[float, float]], Field(min_length=4, max_length=4)]
LogColumn = Literal[
    "animal",
    "feeder",
    "start",
    "end",
    "date",
    "end_date",
    "duration_s",
    "intake_kg",
    "intake_g",
    "weight_kg",
    "weight_g",
]


class _Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, table: object) -> object:
        return in_small_letters(table)


def _stream_or_path(source: str) -> str:
    """The message must not repeat the source, which may hold a password."""
    if not is_stream(source) and re.search(r"\w:/+\S*@|://|\w:\S+@", source):
        raise ValueError("expected an address that starts with rtsp://, or a folder")
    return source


def is_stream(source: str) -> bool:
    return source.lower().startswith(("rtsp://", "rtsps://"))


Secret = Annotated[str | None, Field(exclude=True, repr=False)]
"""It is left out wherever settings are shown or stored."""
Source = Annotated[
    Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(_stream_or_path)]
    | None,
    Field(exclude=True, repr=False),
]


class DepthSettings(_Table):
    pattern: str | None = None
    unit_mm: Number | None = Field(default=None, gt=0)
    gap_s: Number = Field(default=5, gt=0, le=600)
    """A longer pause between frames ends a visit."""


class StationSettings(_Table):
    source: Source = None
    feeder: str | None = None
    clock_offset_s: Number | None = Field(default=None, gt=-4e9, lt=4e9)
    intrinsics: Path | None = None
    pen: str | None = None
    until: Day | None = None
    """Its last day in use."""
    camera: str | None = None
    """A video camera that sees the tags at this station."""
    zone: Outline | str | None = None
    """Where her own tag shows: an outline, or the name of one of `camera`'s zones."""
    mirrored: bool | None = None


class LogSettings(_Table):
    day_first: bool | None = None
    columns: Annotated[dict[LogColumn, str], BeforeValidator(in_small_letters)] = {}


class VideoSettings(_Table):
    pattern: str | None = None


class Floor(_Table):
    """Four points of the floor, in the picture and in metres."""

    pixels: Corners
    metres: Corners

    @model_validator(mode="after")
    def _agree(self) -> Self:
        turns = [
            [
                (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
                for (ax, ay), (bx, by), (cx, cy) in combinations(points, 3)
            ]
            for points in (self.pixels, self.metres)
        ]
        signs = {math.copysign(1, a * b) if a * b else 0 for a, b in zip(*turns, strict=True)}
        if signs not in ({1}, {-1}):
            raise ValueError("the points must be in the same order, with no three in a line")
        return self


class CameraSettings(_Table):
    source: Source = None
    pen: str | None = None
    time_zone: Zone | None = None
    mirrored: bool | None = None
    mask: Outline | None = None
    zones: dict[str, Outline] = {}
    floor: Floor | None = None
    near_m: Number | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _has_metres(self) -> Self:
        if self.near_m and not self.floor:
            raise ValueError("near_m needs the four floor points")
        return self


class ModelSettings(_Table):
    """A user's own YOLO models, by the stage that each replaces."""

    pigs: Path | None = None
    tags: Path | None = None
    pins: Path | None = None
    digits: Path | None = None
    animals: list[str] = []
    """The classes of `pigs` that count."""
    grey: bool | None = None
    """Whether `pigs` is shown grey frames. By default it is only in the paper's whole cascade."""


class LiveSettings(_Table):
    recalibrate_at: time = time(3)
    keep_frames_days: Number = Field(default=7, ge=0, le=36_500)
    keep_crops_days: Number = Field(default=90, ge=0, le=36_500)


class MqttSettings(_Table):
    host: str = Field(min_length=1, pattern=r"^[^/@\s]+$")
    port: int | None = Field(default=None, gt=0, lt=65_536)
    tls: bool = False
    user: str | None = None
    password: Secret = None
    topic: str = Field(default="herdmark", pattern=r"^[^#+$\x00][^#+\x00]*$")


class WebSettings(_Table):
    token: Secret = None
    hosts: list[str] = []
    """Further names by which the page may be asked for."""


class Settings(_Table):
    zone: Zone | None = None
    depth: DepthSettings = DepthSettings()
    stations: dict[str, StationSettings] = {}
    log: LogSettings = LogSettings()
    video: VideoSettings = VideoSettings()
    cameras: dict[str, CameraSettings] = {}
    models: ModelSettings = ModelSettings()
    live: LiveSettings = LiveSettings()
    mqtt: MqttSettings | None = None
    web: WebSettings = WebSettings()

    def camera(self, name: str) -> CameraSettings:
        return self.cameras.get(name, CameraSettings())

    def station(self, name: str) -> StationSettings:
        return self.stations.get(name, StationSettings())

    def tied_to(self, camera: str) -> list[str]:
        """The stations whose tags it sees."""
        return [name for name, own in self.stations.items() if own.camera == camera]

    def sources(self, kind: Literal["camera", "station"]) -> dict[str, str]:
        devices = self.cameras if kind == "camera" else self.stations
        return {name: own.source for name, own in devices.items() if own.source}

    def tag_zone(self, station: str) -> Outline | None:
        own = self.station(station)
        return (
            self.camera(own.camera or "").zones[own.zone] if isinstance(own.zone, str) else own.zone
        )

    @model_validator(mode="after")
    def _has_zones(self) -> Self:
        for name, source in self.sources("camera").items():
            if re.fullmatch(r"(?i)realsense(:.*)?|.*\.(bag|db3)", source):
                raise ValueError(f"cameras.{name}: list a RealSense under stations")
        for name, own in self.stations.items():
            if own.source and is_stream(own.source):
                raise ValueError(f"stations.{name}: a stream has no depth; list it under cameras")
            if own.camera and not own.zone:
                raise ValueError(
                    f"stations.{name}: a camera needs a zone, to keep neighbours' tags out"
                )
            if isinstance(own.zone, str) and own.zone not in self.camera(own.camera or "").zones:
                raise ValueError(f"stations.{name}: its camera has no zone {own.zone!r}")
        return self


def load_settings(path: Path) -> Settings:
    """The defaults, if there is no such file."""
    if not path.exists():
        return Settings()
    return parse_settings(path, path.read_bytes())


def parse_settings(path: Path, content: bytes) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text := content.decode("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        cause = cause.removeprefix("Value error, ")
        place = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
        raise HerdmarkError(": ".join(filter(None, (str(path), place, cause)))) from None
    except UnicodeDecodeError:
        raise HerdmarkError(f"{path}: not valid TOML; save it as UTF-8") from None
    except ValueError as error:
        raise HerdmarkError(f"{path}: not valid TOML ({error}){slip_in(text, error)}") from None
