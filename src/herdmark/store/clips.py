"""What was seen in each clip of video, and what was decided of it."""

import json
import math
import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.timeline import Video
from herdmark.core.tracks import BOX, BRIDGE, FRAME, NAMED, PIECE, READ, Clip, Naming
from herdmark.store import sightings

_CROP_S = 600
"""One picture of each number is kept for so long a time."""


@dataclass(frozen=True)
class StoredClip:
    """Its parts are unpacked when they are first asked for."""

    row: dict[str, Any]

    @property
    def key(self) -> int:
        """Also the number of its first piece. No two pieces of a barn share a number."""
        return self.row["key"]

    @property
    def start(self) -> float:
        return self.row["start"]

    @property
    def end(self) -> float:
        return self.row["end"]

    @property
    def camera(self) -> str:
        return self.row["camera"]

    @property
    def is_named(self) -> bool:
        return self.row["named"] is not None

    @property
    def video(self) -> int:
        return self.row["video"]

    @cached_property
    def frames(self) -> Array:
        return _unpacked(self.row["frames"], FRAME)

    @cached_property
    def boxes(self) -> Array:
        return _unpacked(self.row["boxes"], BOX)

    @cached_property
    def pigs(self) -> Clip:
        """The clip without its tags."""
        return Clip(self.frames, self.boxes, _unpacked(self.row["pieces"], PIECE), ())

    @cached_property
    def clip(self) -> Clip:
        tags = sightings.from_text(zlib.decompress(self.row["tags"]))
        return Clip(self.frames, self.boxes, self.pigs.pieces, tags)

    @cached_property
    def naming(self) -> Naming:
        parts = ("named", NAMED), ("bridges", BRIDGE), ("reads", READ)
        named, bridges, reads = (_unpacked(self.row[name], kind) for name, kind in parts)
        return Naming(tuple(json.loads(self.row["animals"])), named, bridges, reads)


class Clips:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, video: Video, clip: Clip, crops: dict[str, tuple[int, bytes]]) -> None:
        """`clip` is on the clock. `crops` has, by number, a sighting and its picture."""
        last = self._db.execute("SELECT key + numbers FROM clips ORDER BY key DESC").fetchone()
        key, start = last[0] if last else 1, float(clip.frames["time_s"][0])
        end = float(clip.frames["time_s"][-1]) + float(clip.frames["span_s"][-1])
        tags = sightings.as_text(clip.sightings)
        blobs = *map(_packed, (clip.frames, clip.boxes, clip.pieces)), zlib.compress(tags.encode())
        self._db.execute(
            "INSERT INTO clips VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (key, max(len(clip.pieces), 1), video.key, video.camera, start, end, *blobs),
        )
        self._db.executemany(
            "INSERT OR IGNORE INTO crops VALUES (?, ?, ?, ?, ?, ?)",
            (
                (video.camera, start // _CROP_S, number, key, *crop)
                for number, crop in crops.items()
            ),
        )

    def between(
        self, camera: str, start: float = -math.inf, end: float = math.inf, *, named: bool = True
    ) -> Iterator[StoredClip]:
        """Those that reach into a span of time, in order. Unless `named`, some may lack names."""
        earlier = self._db.execute(
            "SELECT max(start) FROM clips WHERE camera = ? AND start <= ?", (camera, start)
        ).fetchone()[0]
        condition = "camera = ? AND start >= ? AND start < ? AND end > ? ORDER BY start"
        since = start if earlier is None else earlier
        return self._where(condition, camera, since, end, start, named=named)

    def holding(self, piece: int) -> StoredClip | None:
        """The named clip that has a piece with this number."""
        condition = "key = (SELECT max(key) FROM clips WHERE key <= ?) AND ? < key + numbers"
        return next(self._where(condition, piece, piece), None) if 0 < piece < 2**63 else None

    def before(self, camera: str, time: float) -> StoredClip | None:
        """The last named one that starts by then."""
        condition = "camera = ? AND start <= ? ORDER BY start DESC LIMIT 1"
        return next(self._where(condition, camera, time), None)

    def _where(self, condition: str, *values: object, named: bool = True) -> Iterator[StoredClip]:
        cursor = self._db.cursor()
        cursor.row_factory = sqlite3.Row
        query = f"SELECT * FROM clips {'' if named else 'LEFT'} JOIN namings USING (key) WHERE "
        return (StoredClip(dict(row)) for row in cursor.execute(query + condition, values))

    def last_key(self) -> int:
        return self._db.execute("SELECT max(key) FROM clips").fetchone()[0] or 0

    def added(self, after: int, last: int) -> list[tuple[str, float, float]]:
        """Each camera that has clips between two keys, with the span of time that they take."""
        query = (
            "SELECT camera, min(start), max(end) FROM clips NOT INDEXED "
            "WHERE key > ? AND key <= ? GROUP BY 1"
        )
        return self._db.execute(query, (after, last)).fetchall()

    def reached(self, video: Video) -> float:
        query = (
            "SELECT max(end) FROM clips WHERE camera = ? AND start BETWEEN ? AND ? AND video = ?"
        )
        row = self._db.execute(query, (video.camera, video.start, video.end, video.key)).fetchone()
        return row[0] or video.start

    def crops(self, clip: StoredClip) -> list[tuple[int, bytes]]:
        query = "SELECT sighting, jpeg FROM crops WHERE camera = ? AND slot = ? AND clip = ?"
        return self._db.execute(query, (clip.camera, clip.start // _CROP_S, clip.key)).fetchall()

    def padded_numbers(self) -> list[str]:
        """Those with leading zeros that have surely been read."""
        query = "SELECT DISTINCT number FROM crops WHERE number LIKE '0%'"
        return [number for (number,) in self._db.execute(query)]

    def with_crops(self, camera: str, start: float, end: float) -> Iterator[StoredClip]:
        """The named clips that have any, in order."""
        condition = "key IN (SELECT clip FROM crops WHERE camera = ? AND slot BETWEEN ? AND ?)"
        return self._where(f"{condition} ORDER BY start", camera, start // _CROP_S, end // _CROP_S)

    def forget_crops(self, camera: str, start: float, end: float) -> None:
        """What was read in them stays."""
        query = "DELETE FROM crops WHERE camera = ? AND slot >= ? AND slot < ?"
        self._db.execute(query, (camera, start / _CROP_S, end // _CROP_S))

    def set_naming(self, clip: StoredClip, naming: Naming) -> None:
        blobs = map(_packed, (naming.pieces, naming.bridges, naming.reads))
        row = clip.key, json.dumps(naming.animals), *blobs
        self._db.execute("REPLACE INTO namings VALUES (?, ?, ?, ?, ?)", row)

    def animals(self) -> list[str]:
        """All that any clip may have been named as."""
        query = "SELECT DISTINCT value FROM blocks, json_each(animals)"
        return [name for (name,) in self._db.execute(query)]

    def blocks(self, camera: str) -> dict[int, tuple[str, str]]:
        """For each block of time that has been named: digests of what went in and came out."""
        query = "SELECT block, given, outcome FROM blocks WHERE camera = ?"
        return {row[0]: row[1:] for row in self._db.execute(query, (camera,))}

    def outdate(self, camera: str, blocks: range) -> None:
        query = "UPDATE blocks SET given = '' WHERE camera = ? AND block >= ? AND block < ?"
        self._db.execute(query, (camera, blocks.start, blocks.stop))

    def set_block(
        self, camera: str, block: int, digests: tuple[str, str], animals: tuple[str, ...]
    ) -> None:
        row = camera, block, *digests, json.dumps(animals)
        self._db.execute("REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", row)


def _packed(rows: Array) -> bytes:
    """Like bytes of all rows go together, which packs them far better."""
    table = np.ascontiguousarray(rows).view(np.uint8).reshape(-1, rows.itemsize)
    return zlib.compress(table.T.tobytes())


def _unpacked(blob: bytes, kind: np.dtype[Any]) -> Array:
    table = np.frombuffer(zlib.decompress(blob), np.uint8).reshape(kind.itemsize, -1)
    return table.T.copy().ravel().view(kind)
