"""Each camera's hours summed up, so that a page need not unpack their clips."""

import math
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from herdmark.store.database import distinct

HOUR_S = 3600


class Hour(NamedTuple):
    animal: str
    hour: int
    """Since 1970."""
    camera: str
    named_s: float
    active_s: float
    last: float
    """When she was last named in it."""


class TrackDoubt(NamedTuple):
    camera: str
    hour: int
    piece: int
    """One of the track's. Unlike a track, a piece keeps its number."""
    start: float
    end: float
    seconds: float
    """For which it has no name, or an unsure one."""
    animal: str | None


class Hours:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(
        self, camera: str, hour: int, animals: Iterable[Hour], doubts: Iterable[TrackDoubt]
    ) -> None:
        for table in ("hours", "doubts"):
            self._db.execute(f"DELETE FROM {table} WHERE camera = ? AND hour = ?", (camera, hour))
        self._db.executemany("INSERT INTO hours VALUES (?, ?, ?, ?, ?, ?)", animals)
        self._db.executemany("INSERT INTO doubts VALUES (?, ?, ?, ?, ?, ?, ?)", doubts)

    def animals(self) -> list[str]:
        return distinct(self._db, "hours", "animal")

    def of(self, animal: str, until: float = math.inf, count: int = -1) -> list[Hour]:
        """Hers, latest first."""
        query = "SELECT * FROM hours WHERE animal = ? AND hour < ? ORDER BY hour DESC LIMIT ?"
        return [Hour(*row) for row in self._db.execute(query, (animal, until / HOUR_S, count))]

    def between(self, start: float, end: float) -> list[Hour]:
        query = "SELECT * FROM hours WHERE hour >= ? AND hour < ?"
        return [Hour(*row) for row in self._db.execute(query, (start // HOUR_S, end / HOUR_S))]

    def doubts(self, count: int) -> list[TrackDoubt]:
        """The weightiest."""
        query = "SELECT * FROM doubts ORDER BY seconds DESC LIMIT ?"
        return [TrackDoubt(*row) for row in self._db.execute(query, (count,))]

    def settle(self, camera: str, start: float, end: float, pieces: Iterable[int]) -> None:
        """Take the doubts on these pieces off the list, until their hours are summed up again."""
        self._db.executemany(
            "DELETE FROM doubts WHERE camera = ? AND hour BETWEEN ? AND ? AND piece = ?",
            ((camera, start // HOUR_S - 1, end // HOUR_S, piece) for piece in pieces),
        )
