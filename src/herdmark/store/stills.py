"""One whole frame for each minute of a stream, whose video is not kept."""

import sqlite3


class Stills:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, camera: str, time: float, jpeg: bytes) -> None:
        """It takes the place of an earlier one of the same minute."""
        self._db.execute(
            "REPLACE INTO stills VALUES (?, ?, ?, ?)", (camera, time // 60, time, jpeg)
        )

    def times(self, camera: str, start: float, end: float) -> list[float]:
        query = (
            "SELECT time FROM stills WHERE camera = ? AND minute BETWEEN ? AND ? ORDER BY minute"
        )
        rows = self._db.execute(query, (camera, start // 60, end // 60))
        return [time for (time,) in rows if start - 1e-3 <= time < end - 1e-3]

    def at(self, camera: str, time: float) -> bytes | None:
        query = "SELECT jpeg FROM stills WHERE camera = ? AND minute = ? AND abs(time - ?) < 0.01"
        row = self._db.execute(query, (camera, time // 60, time)).fetchone()
        return row and row[0]

    def forget(self, camera: str, until: float) -> None:
        self._db.execute(
            "DELETE FROM stills WHERE camera = ? AND minute < ?", (camera, until // 60)
        )
