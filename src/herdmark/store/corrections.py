"""What people have said of the pigs in video."""

import sqlite3
from collections.abc import Iterable

from herdmark.core.tracks import Correction


class Corrections:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, camera: str, words: Iterable[Correction]) -> int:
        """These are undone together, by the number that it gives."""
        said = (self.latest() or 0) + 1
        self._db.executemany(
            "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((said, camera, word.time, *word.box, word.animal) for word in words),
        )
        return said

    def latest(self) -> int | None:
        return self._db.execute("SELECT max(said) FROM corrections").fetchone()[0]

    def undo(self, said: int) -> tuple[str, float, float]:
        """Gives the camera and the span of time of which it spoke."""
        query = "SELECT camera, min(time), max(time) FROM corrections WHERE said = ?"
        concerned = self._db.execute(query, (said,)).fetchone()
        self._db.execute("DELETE FROM corrections WHERE said = ?", (said,))
        self._db.execute("DELETE FROM acts WHERE correction = ?", (said,))
        return concerned

    def between(self, camera: str, start: float, end: float) -> list[Correction]:
        """Oldest first."""
        query = (
            "SELECT time, x0, y0, x1, y1, animal FROM corrections "
            "WHERE camera = ? AND time BETWEEN ? AND ? ORDER BY said, time"
        )
        rows = self._db.execute(query, (camera, start, end))
        return [Correction(row[0], row[1:5], row[5]) for row in rows]
