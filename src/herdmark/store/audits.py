"""Names that were drawn at random for a person to check blind, and the answers."""

import sqlite3
from typing import Literal, NamedTuple

from herdmark.core.odds import Share

Kind = Literal["visits", "tracks"]


class Sample(NamedTuple):
    id: int
    kind: Kind
    key: int
    """Of a visit, or of a piece of track."""
    time: float
    claimed: str
    answer: str | None
    """Empty if the person could not tell."""


class Audits:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, kind: Kind, key: int, time: float, claimed: str) -> None:
        query = "INSERT INTO audits VALUES (NULL, ?, ?, ?, ?, NULL)"
        self._db.execute(query, (kind, key, time, claimed))

    def waiting(self, kind: Kind) -> Sample | None:
        query = "SELECT * FROM audits WHERE kind = ? AND answer IS NULL"
        return next(map(Sample._make, self._db.execute(query, (kind,))), None)

    def answered_last(self, kind: Kind) -> Sample | None:
        query = "SELECT * FROM audits WHERE kind = ? AND answer NOTNULL ORDER BY id DESC"
        return next(map(Sample._make, self._db.execute(query, (kind,))), None)

    def drawn(self, kind: Kind) -> set[int]:
        return {
            key for (key,) in self._db.execute("SELECT key FROM audits WHERE kind = ?", (kind,))
        }

    def answer(self, number: int, animal: str) -> None:
        self._db.execute("UPDATE audits SET answer = ? WHERE id = ?", (animal, number))

    def score(self, kind: Kind) -> tuple[Share, int]:
        """The right names among those that could be told, and how many could not."""
        query = (
            "SELECT total(answer = claimed), total(answer != ''), total(answer = '') "
            "FROM audits WHERE kind = ?"
        )
        right, told, untold = map(int, self._db.execute(query, (kind,)).fetchone())
        return Share(right, told), untold
