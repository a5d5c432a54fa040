"""Opening a barn's database, so that a kill or a power cut loses nothing that was committed."""

import io
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from herdmark.core.arrays import Array
from herdmark.core.errors import BusyBarnError, HerdmarkError
from herdmark.store.schema import migrate

FILE = "barn.sqlite"
Mode = Literal["read", "write", "create", "share"]
"""`share` is for the parts of a service that already holds the barn for writing."""


class _TakingTurns(sqlite3.Connection):
    """Before 3.51.3, SQLite can lose a write that meets another connection's checkpoint."""

    turn: BaseFileLock

    def __enter__(self) -> Self:
        self.turn.acquire(poll_interval=0.005)
        return self

    def __exit__(self, *error: Any) -> Literal[False]:
        try:
            return super().__exit__(*error)
        finally:
            self.turn.release()


@contextmanager
def connect(folder: Path, mode: Mode) -> Iterator[sqlite3.Connection]:
    """Any number may read while one writes. Writes belong in a `with` block of the connection."""
    path = folder / FILE
    if mode == "create":
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.is_file():
        raise HerdmarkError(
            f"{folder}: no barn here; `herdmark track`, `visits` or `init` makes one"
        )
    try:
        with ExitStack() as stack:
            if mode in ("write", "create"):
                stack.enter_context(FileLock(folder / ".lock", blocking=False))
            db = stack.enter_context(
                closing(
                    sqlite3.connect(path, timeout=30, check_same_thread=False, factory=_TakingTurns)
                )
            )
            db.turn = FileLock(folder / ".turn")
            migrate(db, path)
            if mode != "read":
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            yield db
    except Timeout:
        raise BusyBarnError(
            f"{folder}: another herdmark is writing to this barn, or serving it"
        ) from None
    except sqlite3.Error as error:
        raise HerdmarkError(f"{path}: {error}") from error


def recall(db: sqlite3.Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else default


def remember(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))


def distinct(db: sqlite3.Connection, table: str, column: str) -> list[str]:
    """The texts of a column that leads an index, in order, without a scan of all its rows."""
    query = f"""
        WITH RECURSIVE found(name) AS (
            SELECT min({column}) FROM {table} UNION ALL
            SELECT (SELECT min({column}) FROM {table} WHERE {column} > name) FROM found
            WHERE name NOTNULL
        ) SELECT name FROM found WHERE name NOTNULL
    """
    return [name for (name,) in db.execute(query)]


def packed(array: Array | None) -> bytes | None:
    if array is None:
        return None
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def unpacked(blob: bytes | None) -> Array | None:
    return None if blob is None else np.load(io.BytesIO(blob))
