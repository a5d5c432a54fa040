"""The versions of a barn's gallery: at most one standing for each day, and those it replaced."""

import json
import sqlite3
from dataclasses import dataclass
from datetime import date

from herdmark.core.digests import digest


@dataclass(frozen=True)
class Version:
    """A row of `herdmark gallery history`."""

    version: int
    day: str
    until: float
    """The end of the last visit that it could have learned from."""
    parent: int | None
    animals: int
    change: str
    weights: str
    state: str
    """current, earlier, or replaced by deciding its day again."""
    statements: list[int]
    """Those of people that stood when it was made."""


class Galleries:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def history(self) -> list[Version]:
        query = """
            SELECT version, day, until, parent, animals, change, digest,
                iif(saved IS NULL, 'replaced', iif(version = ?, 'current', 'earlier')), statements
            FROM galleries ORDER BY version
        """
        rows = self._db.execute(query, (self.before(date.max),))
        return [Version(*row[:-1], statements=json.loads(row[-1])) for row in rows]  # type: ignore[misc]

    def before(self, day: date) -> int | None:
        """The version in force as `day` begins."""
        query = (
            "SELECT version FROM galleries WHERE saved IS NOT NULL AND day < ? "
            "ORDER BY day DESC, version DESC"
        )
        row = self._db.execute(query, (day.isoformat(),)).fetchone()
        return row[0] if row else None

    def saved(self, version: int | None) -> bytes | None:
        row = self._db.execute(
            "SELECT saved FROM galleries WHERE version = ?", (version,)
        ).fetchone()
        return row[0] if row else None

    def replace_from(self, day: date) -> None:
        self._db.execute(
            "UPDATE galleries SET saved = NULL WHERE day >= ? AND saved IS NOT NULL",
            (day.isoformat(),),
        )

    def add(self, day: date, until: float, animals: int, change: str, saved: bytes) -> None:
        """A day's learning. If it comes out as it did before, it keeps its number."""
        same = "day, parent, animals, change, statements, digest"
        outcome = self.before(day), animals, change, self._standing(), digest(saved)
        row = until, saved, day.isoformat(), *outcome
        again = f"UPDATE galleries SET until = ?, saved = ? WHERE ({same}) IS (?, ?, ?, ?, ?, ?)"
        if not self._db.execute(again, row).rowcount:
            first = f"INSERT INTO galleries (until, saved, {same}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            self._db.execute(first, row)

    def note(self, change: str, parent: int | None) -> None:
        """Give a version to what a person did, once its days have been decided again."""
        query = (
            "INSERT INTO galleries SELECT NULL, day, until, ?, animals, ?, ?, digest, saved "
            "FROM galleries WHERE version = ?"
        )
        self._db.execute(query, (parent, change, self._standing(), self.before(date.max)))

    def _standing(self) -> str:
        query = "SELECT json_group_array(id) FROM statements WHERE standing AND kind != 'folder'"
        return str(self._db.execute(query).fetchone()[0])
