"""`barn.toml`: the settings of a barn, none of which is needed."""

import tomllib
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from herdmark.core.errors import HerdmarkError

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
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class DepthSettings(_Table):
    pattern: str | None = None
    unit_mm: float | None = Field(default=None, gt=0)
    gap_s: float = Field(default=5, gt=0, le=600)
    """A longer pause between frames ends a visit."""


class StationSettings(_Table):
    feeder: str | None = None
    clock_offset_s: float | None = Field(default=None, gt=-4e9, lt=4e9)
    intrinsics: Path | None = None


class LogSettings(_Table):
    day_first: bool | None = None
    columns: dict[LogColumn, str] = {}


class Settings(_Table):
    zone: ZoneInfo | None = None
    depth: DepthSettings = DepthSettings()
    stations: dict[str, StationSettings] = {}
    log: LogSettings = LogSettings()


def load_settings(path: Path) -> Settings:
    """The defaults, if there is no such file."""
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise HerdmarkError(f"{path}: {'.'.join(map(str, first['loc']))}: {cause}") from None
    except ValueError as error:
        raise HerdmarkError(f"{path}: not valid TOML in UTF-8 ({error})") from None
