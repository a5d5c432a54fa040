"""Opening a barn's database, so that a kill or a power cut loses nothing that was committed."""

import io
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from filelock import FileLock, Timeout

from herdmark.core.arrays import Array
from herdmark.core.errors import BusyBarnError, HerdmarkError
from herdmark.store.schema import migrate

FILE = "barn.sqlite"
Mode = Literal["read", "write", "create"]


@contextmanager
def connect(folder: Path, mode: Mode) -> Iterator[sqlite3.Connection]:
    """Any number may read while one writes. Writes belong in a `with` block of the connection."""
    path = folder / FILE
    if mode == "create":
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.is_file():
        raise HerdmarkError(f"{folder}: no barn here; `herdmark track` or `visits` makes one")
    try:
        with ExitStack() as stack:
            if mode != "read":
                stack.enter_context(FileLock(folder / ".lock", blocking=False))
            db = stack.enter_context(closing(sqlite3.connect(path, timeout=30)))
            migrate(db, path)
            if mode != "read":
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            yield db
    except Timeout:
        raise BusyBarnError(f"{folder}: another herdmark is writing to this barn") from None
    except sqlite3.Error as error:
        raise HerdmarkError(f"{path}: {error}") from error


def recall(db: sqlite3.Connection, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else default


def remember(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))


def packed(array: Array | None) -> bytes | None:
    if array is None:
        return None
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def unpacked(blob: bytes | None) -> Array | None:
    return None if blob is None else np.load(io.BytesIO(blob))
