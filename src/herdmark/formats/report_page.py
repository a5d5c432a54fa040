"""The report, as one HTML page that loads nothing and runs no script."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from herdmark.core.arrays import Array
from herdmark.core.odds import Share
from herdmark.core.text import printable
from herdmark.core.timeline import Day, Gap
from herdmark.core.times import duration, moment_at
from herdmark.core.visits import Alert
from herdmark.formats.output import output
from herdmark.formats.picture_file import as_png, data_address

COLUMNS = 480


@dataclass(frozen=True)
class Chart:
    """A span of time, in `COLUMNS` equal parts."""

    start: float
    end: float

    @property
    def edges(self) -> Array:
        return np.linspace(self.start, self.end, COLUMNS + 1)

    def summed(self, times: Array, values: Array) -> Array:
        return np.histogram(times, self.edges, weights=values)[0].astype(float)

    def spread(self, times: Array, lengths_s: Array) -> Array:
        """The seconds in each column, of spans that are in order and do not overlap."""
        ends = np.minimum(times + lengths_s, np.r_[times[1:], np.inf][: len(times)])
        totals = np.cumsum(lengths_s)
        moments = np.r_[self.start, np.column_stack([times, ends]).ravel()]
        return np.diff(
            np.interp(
                self.edges, moments, np.r_[0, np.column_stack([totals - lengths_s, totals]).ravel()]
            )
        )


class Crop(NamedTuple):
    time: float
    number: str
    jpeg: bytes


class TagRow(NamedTuple):
    number: str
    reads: int
    mean_gap_s: float | None
    longest_gap_s: float


@dataclass(frozen=True)
class PenAnimal:
    name: str
    days: Sequence[Day]
    named: Array
    """For each column, the share of its observed time."""
    places: Array
    """Her seconds in each cell of the picture."""
    crops: Sequence[Crop]

    def total(self, column: str) -> float | None:
        known = [value for day in self.days if (value := getattr(day, column)) is not None]
        return sum(known) if known else None

    def in_zone(self, zone: str) -> tuple[float, int] | None:
        known = [day.zones[zone] for day in self.days if zone in day.zones]
        return (sum(s for s, _ in known), sum(visits for _, visits in known)) if known else None


@dataclass(frozen=True)
class PenSection:
    camera: str
    dated: bool
    chart: Chart
    observed: Array
    """Seconds in each column."""
    unnamed_s: float
    """Of pigs that were seen and not named."""
    animals: Sequence[PenAnimal]
    tags: Sequence[TagRow]
    other_reads: int
    gaps: Sequence[Gap]
    size: tuple[int, int]
    still: bytes | None
    zones: Mapping[str, Sequence[tuple[float, float]]]


class FeederAnimal(NamedTuple):
    name: str | None
    visits: int
    seconds: float
    intake_kg: float | None
    last: float
    columns: Array


class HeldVisit(NamedTuple):
    start: float
    station: str
    cause: str
    crops: Sequence[bytes]


class FeederSection(NamedTuple):
    chart: Chart
    animals: Sequence[FeederAnimal]
    statuses: Mapping[str, int]
    bases: Mapping[str, int]
    agreement: Share | None
    """Of sure tags with sure backs."""
    alerts: Sequence[Alert]
    held: Sequence[HeldVisit]


def write_report(
    path: Path,
    barn: str,
    version: str,
    zone: tzinfo,
    pens: Sequence[PenSection],
    feeders: FeederSection | None,
) -> None:
    pages = Environment(
        loader=PackageLoader("herdmark.formats", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {
        "duration": lambda seconds: "not observed" if seconds is None else duration(seconds),
        "moment": partial(_moment, zone),
        "percent": lambda share: f"{100 * share:.0f}%",
        "skyline": _skyline,
        "jpeg": lambda jpeg: data_address("jpeg", jpeg),
        "heat": _heat,
    }
    page = pages.get_template("report.html").generate(
        barn=barn, version=version, zone=zone, pens=pens, feeders=feeders, columns=COLUMNS
    )
    with output(path, binary=False) as file:
        file.writelines(map(printable, page))


def _moment(zone: tzinfo, at: float, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return format(moment_at(round(at), zone), form)


def _skyline(shares: Array) -> str:
    """An SVG path, 10 high, that fills each column to its share."""
    heights = (10 - 10 * shares.clip(0, 1)).round().astype(int).tolist()
    return "M0 10" + "".join(f"V{y}h{len(list(run))}" for y, run in groupby(heights)) + "V10z"


def _heat(places: Array) -> str:
    strength = cv2.GaussianBlur(places.astype(np.float32), (0, 0), 1) ** 0.5
    levels = (255 * strength / max(strength.max(), 1e-9)).astype(np.uint8)
    picture = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)
    return data_address("png", as_png(picture))
