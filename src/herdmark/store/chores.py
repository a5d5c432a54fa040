"""What a service has yet to name. It is stored with its cause, so a kill forgets nothing."""

import sqlite3
from typing import Literal, NamedTuple

from herdmark.store.database import recall, remember

Job = Literal["visits", "open visit", "tracks"]
"""An open visit is stored in part, and becomes one of the `visits` when it ends."""


class Chore(NamedTuple):
    id: int
    device: str
    start: float
    end: float


class Chores:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, job: Job, device: str, start: float, end: float) -> None:
        self._db.execute("INSERT INTO chores VALUES (NULL, ?, ?, ?, ?)", (job, device, start, end))

    def of(self, job: Job) -> list[Chore]:
        query = "SELECT id, device, start, end FROM chores WHERE job = ? ORDER BY id"
        return [Chore(*row) for row in self._db.execute(query, (job,))]

    def end_visit(self, station: str) -> None:
        query = "UPDATE chores SET job = 'visits' WHERE job = 'open visit' AND device = ?"
        self._db.execute(query, (station,))

    def done(self, *chores: Chore) -> None:
        self._db.executemany("DELETE FROM chores WHERE id = ?", ((chore.id,) for chore in chores))

    def ask(self) -> None:
        """A person has changed something that may bear on any name."""
        remember(self._db, "asked", self.asked() + 1)

    def asked(self) -> int:
        """How often."""
        return int(recall(self._db, "asked", 0))

    def heeded(self) -> int:
        """How many of those times the gallery has learned from."""
        return int(recall(self._db, "heeded", 0))

    def heed(self, asked: int) -> None:
        remember(self._db, "heeded", asked)
