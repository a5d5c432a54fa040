"""What people have said of the pigs in video."""

import sqlite3
from collections.abc import Iterable

from herdmark.core.tracks import Correction


class Corrections:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, camera: str, words: Iterable[Correction]) -> None:
        """These are undone together."""
        (last,) = self._db.execute("SELECT coalesce(max(said), 0) FROM corrections").fetchone()
        self._db.executemany(
            "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((last + 1, camera, word.time, *word.box, word.animal) for word in words),
        )

    def undo(self) -> bool:
        """Whether there was any to undo."""
        query = "DELETE FROM corrections WHERE said = (SELECT max(said) FROM corrections)"
        return self._db.execute(query).rowcount > 0

    def between(self, camera: str, start: float, end: float) -> list[Correction]:
        """Oldest first."""
        query = (
            "SELECT time, x0, y0, x1, y1, animal FROM corrections "
            "WHERE camera = ? AND time BETWEEN ? AND ? ORDER BY said, time"
        )
        rows = self._db.execute(query, (camera, start, end))
        return [Correction(row[0], row[1:5], row[5]) for row in rows]
