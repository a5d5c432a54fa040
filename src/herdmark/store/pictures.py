"""The colour frames of the stations: which have been looked at, and the tags that they showed."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from herdmark.core.tracks import Sighting
from herdmark.store import sightings


class Picture(NamedTuple):
    station: str
    time: float
    """On the station's own clock."""
    serial: int
    tags: Sequence[Sighting] = ()
    crop: bytes | None = None
    """A JPEG of one of the tags."""


class Pictures:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, pictures: Iterable[Picture]) -> None:
        rows = ((*p[:3], sightings.as_text(p.tags) if p.tags else None, p.crop) for p in pictures)
        self._db.executemany("INSERT OR IGNORE INTO pictures VALUES (?, ?, ?, ?, ?)", rows)

    def between(self, station: str, start: float, end: float) -> list[Picture]:
        """In order, and without their crops."""
        query = (
            "SELECT time, serial, tags FROM pictures WHERE station = ? AND time BETWEEN ? AND ? "
            "ORDER BY time, serial"
        )
        return [
            Picture(station, time, serial, sightings.from_text(tags) if tags else ())
            for time, serial, tags in self._db.execute(query, (station, start, end))
        ]

    def crops(self, station: str, start: float, end: float) -> list[bytes]:
        query = (
            "SELECT crop FROM pictures WHERE station = ? AND time BETWEEN ? AND ? AND crop NOTNULL"
        )
        return [crop for (crop,) in self._db.execute(query, (station, start, end))]

    def forget_crops(self, station: str, start: float, end: float) -> None:
        """What was read in them stays."""
        self._db.execute(
            "UPDATE pictures SET crop = NULL "
            "WHERE station = ? AND time BETWEEN ? AND ? AND crop NOTNULL",
            (station, start, end),
        )
