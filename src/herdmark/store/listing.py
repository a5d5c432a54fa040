"""Depth files put in order of station and time, on disk, so that memory does not grow with them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from os import fsdecode, fsencode
from typing import NamedTuple


class Listed(NamedTuple):
    station: str
    time: float
    serial: int
    folder: str
    name: str
    animal: str | None


class Listing:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE files (station, time, serial, folder, name, animal)")

    def add(self, files: Iterable[Listed]) -> None:
        rows = (f._replace(folder=fsencode(f.folder), name=fsencode(f.name)) for f in files)  # type: ignore[arg-type]
        self._db.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", rows)

    def __len__(self) -> int:
        return self._db.total_changes  # rows are only added, and counting them is a scan

    def __iter__(self) -> Iterator[Listed]:
        for station, time, serial, folder, name, animal in self._db.execute(
            "SELECT * FROM files ORDER BY 1, 2, 3, 4, 5"
        ):
            yield Listed(station, time, serial, fsdecode(folder), fsdecode(name), animal)

    def folders(self) -> Iterator[tuple[str, str, float, float]]:
        """Each folder and station, with the first and last time of its unlabelled frames."""
        query = (
            "SELECT folder, station, min(time), max(time) FROM files "
            "WHERE animal IS NULL GROUP BY 1, 2"
        )
        return (
            (fsdecode(folder), station, first, last)
            for folder, station, first, last in self._db.execute(query)
        )


@contextmanager
def listing() -> Iterator[Listing]:
    with closing(sqlite3.connect("")) as db:
        yield Listing(db)
