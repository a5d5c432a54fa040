"""What people have done on the page, so that it can be undone."""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Act:
    id: int
    time: float
    text: str
    correction: int | None
    statements: Sequence[int]


class Acts:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, text: str, correction: int | None = None, statements: Sequence[int] = ()) -> Act:
        row = time.time(), text, correction
        query = "INSERT INTO acts VALUES (NULL, ?, ?, ?, ?)"
        number = self._db.execute(query, (*row, json.dumps(statements))).lastrowid
        return Act(number or 0, *row, statements)

    def latest(self, count: int) -> list[Act]:
        return self._select("ORDER BY id DESC LIMIT ?", count)

    def take(self, number: int) -> Act | None:
        found = self._select("WHERE id = ?", number)
        self._db.execute("DELETE FROM acts WHERE id = ?", (number,))
        return found[0] if found else None

    def _select(self, clause: str, value: int) -> list[Act]:
        rows = self._db.execute(f"SELECT * FROM acts {clause}", (value,))
        return [Act(n, at, text, said, json.loads(own)) for n, at, text, said, own in rows]
