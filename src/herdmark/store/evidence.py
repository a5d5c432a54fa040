"""What the sensors saw and what people said. Every change marks when deciding must start again."""

import json
import math
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from datetime import date

from herdmark.core.roster import RosterEntry
from herdmark.core.visits import Clock, Encounter, Record, Statement
from herdmark.store.database import distinct, packed, recall, remember, unpacked


class Evidence:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @property
    def undecided_from(self) -> float:
        """The corrected time from which the stored decisions are out of date, or infinity."""
        return float(recall(self._db, "undecided_from", math.inf))

    @property
    def reopened_from(self) -> float:
        """The same, for what has changed since deciding last began."""
        return float(recall(self._db, "reopened_from", math.inf))

    def begin_deciding(self) -> None:
        remember(self._db, "reopened_from", math.inf)

    def decided_until(self, time: float) -> None:
        remember(self._db, "undecided_from", min(time, self.reopened_from))

    def reopen(self, time: float = -math.inf, station: str = "") -> None:
        """Have everything decided again from `time`, on the clock of `station` if one is given."""
        remember(self._db, "reopened_from", min(self.reopened_from, time + self.offset_s(station)))
        self.decided_until(self.undecided_from)

    def is_empty(self) -> bool:
        return not self._db.execute(
            "SELECT 1 FROM frames UNION ALL SELECT 1 FROM records LIMIT 1"
        ).fetchone()

    def has_backs(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM encounters WHERE usable LIMIT 1").fetchone())

    def labelled_since(self) -> dict[str, float]:
        """Each name that the log or a folder has given, with when it first did."""
        query = """
            SELECT animal, min(start) FROM (
                SELECT animal, start FROM records
                UNION ALL SELECT animal, start FROM statements WHERE kind = 'folder'
            ) GROUP BY animal
        """
        return dict(self._db.execute(query))

    def last_frame(self, station: str) -> float:
        query = "SELECT max(time) FROM frames WHERE station = ?"
        return self._db.execute(query, (station,)).fetchone()[0]

    def frames_between(self, station: str, start: float, end: float) -> list[tuple[float, int]]:
        query = "SELECT time, serial FROM frames WHERE station = ? AND time BETWEEN ? AND ?"
        return self._db.execute(query, (station, start, end)).fetchall()

    def add_frames(
        self, frames: Iterable[tuple[str, float, int]], encounters: Iterable[Encounter]
    ) -> None:
        self._db.executemany("INSERT OR IGNORE INTO frames VALUES (?, ?, ?)", frames)
        for e in encounters:
            row = e.station, e.start, e.end, e.frames, e.usable, packed(e.back)
            self._db.execute("INSERT INTO encounters VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
            self.reopen(e.start, e.station)

    def forget_frames(self) -> None:
        for table in ("visits", "encounters", "frames", "pictures"):
            self._db.execute(f"DELETE FROM {table}")

    def stations(self) -> list[str]:
        return distinct(self._db, "encounters", "station")

    def spans(
        self, station: str, start: float = -math.inf, end: float = math.inf
    ) -> list[tuple[float, float, int]]:
        """The start, end and key of a station's encounters, in order, on its own clock."""
        query = (
            "SELECT start, end, key FROM encounters WHERE station = ? AND start BETWEEN ? AND ? "
            "ORDER BY 1, 3"
        )
        return self._db.execute(query, (station, start, end)).fetchall()

    def encounter(self, key: int) -> Encounter:
        query = "SELECT station, start, end, frames, back, usable FROM encounters WHERE key = ?"
        station, start, end, frames, back, usable = self._db.execute(query, (key,)).fetchone()
        return Encounter(station, start, end, frames, unpacked(back), usable, (key,))

    def add_records(self, records: Iterable[Record]) -> None:
        """A row for the same feeder and times as a stored one corrects it."""
        ours = "(animal, intake_kg, weight_kg)"
        given = "(excluded.animal, excluded.intake_kg, excluded.weight_kg)"
        changed = [
            r.start
            for r in records
            if self._db.execute(
                "INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
                f"{ours} = {given} WHERE {ours} IS NOT {given}",
                (r.feeder, r.start, r.end, r.animal or "", r.intake_kg, r.weight_kg),
            ).rowcount
        ]
        self.reopen(min(changed, default=math.inf))

    def records(self, start: float = -math.inf, end: float = math.inf) -> list[Record]:
        query = (
            "SELECT feeder, start, end, nullif(animal, ''), intake_kg, weight_kg FROM records "
            "WHERE start BETWEEN ? AND ? ORDER BY start"
        )
        return [Record(*row) for row in self._db.execute(query, (start, end))]

    def clocks(self) -> dict[str, Clock]:
        return {
            station: Clock(*rest) for station, *rest in self._db.execute("SELECT * FROM clocks")
        }

    def offset_s(self, station: str) -> float:
        return self.clocks().get(station, Clock()).offset_s

    def set_clocks(self, clocks: Mapping[str, Clock]) -> None:
        before = self.clocks()
        for station, clock in clocks.items():
            old = before.get(station, Clock())
            self._db.execute("REPLACE INTO clocks VALUES (?, ?, ?, ?)", (station, *astuple(clock)))
            if (clock.offset_s, clock.feeder) != (old.offset_s, old.feeder):
                query = "SELECT min(start) FROM encounters WHERE station = ?"
                (first,) = self._db.execute(query, (station,)).fetchone()
                self.reopen(first + min(clock.offset_s, old.offset_s))

    def statements(self, kind: str = "%") -> dict[int, Statement]:
        """Those that stand, oldest first."""
        query = (
            "SELECT id, kind, animal, station, start, end FROM statements WHERE standing "
            "AND kind LIKE ? ORDER BY id"
        )
        return {number: Statement(*rest) for number, *rest in self._db.execute(query, (kind,))}

    def add_statement(self, statement: Statement) -> int:
        """Gives its number, or 0 if a folder had already said so."""
        query = "INSERT OR IGNORE INTO statements VALUES (NULL, ?, ?, ?, ?, ?, 1) RETURNING id"
        for (number,) in self._db.execute(query, astuple(statement)).fetchall():
            self.reopen(statement.start, statement.station)
            return number
        return 0

    def withdrawals(self) -> int:
        return int(
            self._db.execute("SELECT count(*) FROM statements WHERE NOT standing").fetchone()[0]
        )

    def let_stand(self, numbers: Sequence[int]) -> None:
        """Withdraw every statement of a person's but these, and restore these."""
        query = (
            "UPDATE statements SET standing = NOT standing WHERE kind != 'folder' "
            "AND standing != (id IN (SELECT value FROM json_each(?))) RETURNING start, station"
        )
        for start, station in self._db.execute(query, (json.dumps(numbers),)).fetchall():
            self.reopen(start, station)

    def roster(self) -> list[RosterEntry]:
        return [
            RosterEntry(
                tag, animal, colour, pen, date.fromisoformat(first), date.fromisoformat(last)
            )
            for tag, animal, colour, pen, first, last in json.loads(
                recall(self._db, "roster", "[]")
            )
        ]

    def set_roster(self, entries: Sequence[RosterEntry]) -> None:
        """Each day notes the entries that held on it, and so notices a change by itself."""
        remember(self._db, "roster", json.dumps([astuple(e) for e in entries], default=str))
