"""What has changed since the broker last heard of it. The schema's triggers note each change."""

import secrets
import sqlite3
from typing import Literal, NamedTuple

from herdmark.store.database import recall, remember

Kind = Literal["visits", "sightings", "alerts"]


class Change(NamedTuple):
    serial: int
    kind: Kind
    key: int | str


class Outbox:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def open(self) -> str:
        """Gives the barn's own mark for its ids. The first time, its past is taken as told."""
        if not recall(self._db, "mark"):
            remember(self._db, "mark", secrets.token_hex(4))
            self._db.execute("DELETE FROM changes")
        return recall(self._db, "mark")

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM changes").fetchone()[0]

    def waiting(self, count: int) -> list[Change]:
        """Oldest first, but with the latest visits ahead of any backlog."""
        query = """
            SELECT * FROM (SELECT * FROM changes ORDER BY serial LIMIT ?) UNION
            SELECT * FROM (SELECT * FROM changes WHERE kind = 'visits' ORDER BY key DESC LIMIT 20)
        """
        return [Change(*row) for row in self._db.execute(query, (count,))]

    def subject(self, change: Change) -> str | None:
        """Under which it was told, if it ever was."""
        query = "SELECT subject FROM messages WHERE kind = ? AND key = ?"
        row = self._db.execute(query, change[1:]).fetchone()
        return row and row[0]

    def revise(self, change: Change, subject: str, gist: str) -> int | None:
        """The revision that has this gist, or None if the broker has it already."""
        self._db.execute(
            "INSERT INTO messages VALUES (?, ?, ?, ?, 1, 0) ON CONFLICT DO UPDATE SET gist = "
            "excluded.gist, revision = revision + 1, delivered = 0 WHERE gist != excluded.gist",
            (*change[1:], subject, gist),
        )
        query = "SELECT iif(delivered, NULL, revision) FROM messages WHERE kind = ? AND key = ?"
        return self._db.execute(query, change[1:]).fetchone()[0]

    def delivered(self, change: Change) -> None:
        """A change that has come since has another serial, and so stays."""
        self._db.execute("UPDATE messages SET delivered = 1 WHERE kind = ? AND key = ?", change[1:])
        self._db.execute("DELETE FROM changes WHERE serial = ?", (change.serial,))
