"""The videos that a barn has taken in, their cameras, and what was wrong with them."""

import math
import os
import sqlite3
from dataclasses import astuple, replace
from pathlib import Path

from herdmark.core.timeline import GapKind, Video

_COLUMNS = "key, camera, file, start, end, frames, reels, finished"
Fault = tuple[str, float | None, float | None, GapKind, str, str | None]
"""Camera, start, end, kind, file and note."""


class Videos:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def cameras(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM cameras ORDER BY 1")]

    def add_camera(self, name: str, size: tuple[int, int], still: bytes | None) -> None:
        """A camera keeps the picture size with which it began."""
        self._db.execute("INSERT OR IGNORE INTO cameras VALUES (?, ?, ?, ?)", (name, *size, still))

    def size(self, camera: str) -> tuple[int, int]:
        query = "SELECT width, height FROM cameras WHERE name = ?"
        return self._db.execute(query, (camera,)).fetchone()

    def still(self, camera: str) -> bytes | None:
        return self._db.execute("SELECT still FROM cameras WHERE name = ?", (camera,)).fetchone()[0]

    def with_fingerprint(self, fingerprint: str) -> list[Video]:
        query = f"SELECT {_COLUMNS} FROM videos WHERE fingerprint = ? ORDER BY key"
        return [Video(*row) for row in self._db.execute(query, (fingerprint,))]

    def of(self, camera: str, start: float = -math.inf, end: float = math.inf) -> list[Video]:
        """Those that reach into a span of time, in order."""
        query = (
            f"SELECT {_COLUMNS} FROM videos WHERE camera = ? AND end > ? AND start < ? "
            "ORDER BY start, key"
        )
        return [Video(*row) for row in self._db.execute(query, (camera, start, end))]

    def get(self, key: int) -> Video:
        query = f"SELECT {_COLUMNS} FROM videos WHERE key = ?"
        return Video(*self._db.execute(query, (key,)).fetchone())

    def last_end(self, camera: str) -> float | None:
        query = "SELECT max(end) FROM videos WHERE camera = ?"
        return self._db.execute(query, (camera,)).fetchone()[0]

    def every(self) -> list[Video]:
        """In order of camera and time."""
        return [video for camera in self.cameras() for video in self.of(camera)]

    def add(self, video: Video, fingerprint: str, version: str, weights: str) -> Video:
        self._forget_failure(video.file)
        (key,) = self._db.execute(
            "INSERT INTO videos VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL) RETURNING key",
            (*astuple(video)[1:], fingerprint, version, weights),
        ).fetchone()
        return replace(video, key=key)

    def set_source(self, video: Video, path: Path) -> None:
        """Where it was last found. Its `file` stays as it was first given."""
        query = "UPDATE videos SET source = :path WHERE key = :key AND source IS NOT :path"
        self._db.execute(query, {"path": os.fsencode(path.absolute()), "key": video.key})

    def source(self, video: Video) -> Path | None:
        """None if it came from a stream, or is no longer there."""
        (source,) = self._db.execute(
            "SELECT source FROM videos WHERE key = ?", (video.key,)
        ).fetchone()
        return Path(os.fsdecode(source)) if source and os.path.isfile(source) else None  # noqa: PTH113

    def set_length(self, video: Video, end: float, frames: int) -> None:
        query = "UPDATE videos SET end = ?, frames = ? WHERE key = ?"
        self._db.execute(query, (end, frames, video.key))

    def set_progress(self, video: Video, reels: int, finished: bool) -> None:
        query = "UPDATE videos SET reels = ?, finished = ? WHERE key = ?"
        self._db.execute(query, (reels, finished, video.key))
        if finished:
            self._forget_failure(video.file)

    def made_by(self) -> tuple[str, str]:
        """The versions of herdmark, and the weights, that have analysed them."""
        query = "SELECT group_concat(DISTINCT version), group_concat(DISTINCT weights) FROM videos"
        return self._db.execute(query).fetchone()

    def add_fault(self, fault: Fault) -> None:
        if fault[3] == "unreadable":
            self._forget_failure(fault[4])
        self._db.execute("INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?)", fault)

    def faults(self) -> list[Fault]:
        return self._db.execute("SELECT * FROM faults").fetchall()

    def latest_faults(self, device: str, count: int) -> list[Fault]:
        query = "SELECT * FROM faults WHERE camera = ? ORDER BY start DESC LIMIT ?"
        return self._db.execute(query, (device, count)).fetchall()

    def _forget_failure(self, file: str) -> None:
        self._db.execute("DELETE FROM faults WHERE kind = 'unreadable' AND file = ?", (file,))
