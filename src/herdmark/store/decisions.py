"""The stored visits, each with its name and what made it."""

import json
import math
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from datetime import date, tzinfo
from sys import intern
from typing import Any

from herdmark.core.times import moment_at
from herdmark.core.visits import Claims, Decided, Decision, Encounter, Visit
from herdmark.store.database import distinct

UNTIMED = ""
"""The station of frames that enrol an animal but have no time, and so make no visit."""
_DECIDED = (
    "parts, station, start, end, frames, usable, animal, status, basis, confidence, cause, "
    "number, tag, back, label, closest, pictured, intake_kg, weight_kg, stranger"
)


class Decisions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def run(self, version: str, settings: str) -> int:
        """The number under which these make decisions."""
        row = self._db.execute(
            "SELECT id FROM runs WHERE (version, settings) = (?, ?)", (version, settings)
        ).fetchone()
        return int(
            row[0]
            if row
            else self._db.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?)", (version, settings)
            ).lastrowid
            or 0
        )

    def put(
        self, visits: Iterable[Decided], day: date, weights: str, judged_on: date, run: int
    ) -> None:
        """Each takes the place of whatever visits its parts made before."""
        for visit in visits:
            e, d = visit.encounter, visit.decision
            self._db.executemany("DELETE FROM visits WHERE key = ?", [(key,) for key in e.parts])
            self._db.execute(
                f"INSERT INTO visits VALUES ({', '.join('?' * 25)})",
                (
                    e.parts[0], json.dumps(e.parts), day.isoformat(), e.station, e.start, e.end,
                    e.frames, e.usable, d.animal, d.status, d.basis, d.confidence, d.cause,
                    *astuple(visit.claims), visit.intake_kg, visit.weight_kg,
                    visit.stranger, weights, judged_on.isoformat(), run,
                ),
            )  # fmt: skip

    def first_judged_since(self, day: date) -> date:
        """The earliest day with a visit that was named by a gallery of `day` or later, or `day`."""
        query = "SELECT min(day) FROM visits WHERE judged_on >= ?"
        (first,) = self._db.execute(query, (day.isoformat(),)).fetchone()
        return min(date.fromisoformat(first), day) if first else day

    def between(self, first: date = date.min, last: date = date.max) -> list[Decided]:
        """The visits of some days, in order. None of these queries gives their backs."""
        return self._where("day BETWEEN ? AND ? ORDER BY start, station", str(first), str(last))

    def trusted(self, animal: str, last: date, count: int) -> list[Decided]:
        """Her latest visits that more than her back has named, latest first."""
        condition = "basis != 'back' AND animal = ? AND day <= ? ORDER BY start DESC LIMIT ?"
        return self._where(condition, animal, str(last), count)

    def of_strangers(self, last: date = date.max) -> list[Decided]:
        """The visits that have been a stranger's, in order, though some may have a name by now."""
        return self._where("stranger IS NOT NULL AND day <= ? ORDER BY start, station", str(last))

    def set_stranger(self, visit: Decided, stranger: str, judged_on: date) -> None:
        query = "UPDATE visits SET stranger = ?, judged_on = ? WHERE key = ?"
        self._db.execute(query, (stranger, str(judged_on), visit.encounter.parts[0]))

    def given(self) -> dict[date, str]:
        """For each day that has been decided, a digest of the roster and settings that held."""
        rows = self._db.execute("SELECT day, given FROM days")
        return {date.fromisoformat(day): given for day, given in rows}

    def set_day(self, day: date, given: str, agreed: int, disagreed: int) -> None:
        self._db.execute(
            "REPLACE INTO days VALUES (?, ?, ?, ?)", (str(day), given, agreed, disagreed)
        )

    def agreement(self, first: date, last: date) -> tuple[int, int]:
        """How often a sure tag and a sure back agreed, and how often not, when first compared."""
        query = (
            "SELECT total(agreed), total(disagreed) FROM days "
            "WHERE day BETWEEN ? AND ? AND day IN (SELECT day FROM visits)"
        )
        agreed, disagreed = self._db.execute(query, (str(first), str(last))).fetchone()
        return int(agreed), int(disagreed)

    def unwatched(self, station: str) -> bool:
        """Whether it has visits, and no camera was looking for tags at any."""
        query = "SELECT max(pictured) FROM visits WHERE station = ?"
        return self._db.execute(query, (station,)).fetchone()[0] == 0

    def animals(self) -> set[str]:
        return set(distinct(self._db, "visits", "animal"))

    def padded_numbers(self) -> list[str]:
        """Those with leading zeros that have surely been read."""
        query = "SELECT DISTINCT number FROM visits WHERE number LIKE '0%'"
        return [number for (number,) in self._db.execute(query)]

    def visit(self, key: int) -> Decided | None:
        """By the key of its first encounter."""
        return next(iter(self._where("key = ?", key)), None)

    def of(self, animal: str, until: float = math.inf, count: int = -1) -> list[Decided]:
        """Hers, latest first."""
        condition = "animal = ? AND start < ? AND station != ? ORDER BY start DESC LIMIT ?"
        return self._where(condition, animal, until, UNTIMED, count)

    def in_doubt(self, count: int, strangers: Sequence[str]) -> list[Decided]:
        """The longest with no name and no person's word, but for those of some `strangers`."""
        condition = (
            "animal IS NULL AND basis IS NULL AND station != ? AND coalesce(stranger, '') NOT IN "
            "(SELECT value FROM json_each(?)) ORDER BY end - start DESC LIMIT ?"
        )
        values = UNTIMED, json.dumps(strangers), count
        return self._where(condition, *values, index="visits_in_doubt")

    def named_since(self, start: float) -> list[int]:
        """The keys of those that have a name, but not from a person."""
        query = "SELECT key FROM visits WHERE start >= ? AND basis != 'person' AND station != ?"
        return [key for (key,) in self._db.execute(query, (start, UNTIMED))]

    def _where(self, condition: str, *values: object, index: str = "") -> list[Decided]:
        table = f"visits INDEXED BY {index}" if index else "visits"
        rows = self._db.execute(f"SELECT {_DECIDED} FROM {table} WHERE {condition}", values)
        return [_decided(*map(_shared, row)) for row in rows]

    def at(self, station: str, time: float, slack_s: float) -> tuple[float, float] | None:
        """The start and end of the visit that was going on, or nearly."""
        query = (
            "SELECT start, end FROM visits "
            "WHERE station = :station AND :time BETWEEN start - :slack AND end + :slack "
            "ORDER BY max(start - :time, :time - end, 0)"
        )
        values = {"station": station, "time": time, "slack": slack_s}
        return self._db.execute(query, values).fetchone()

    def last_end(self) -> float:
        query = (
            "SELECT max(end) FROM visits WHERE day >= (SELECT date(max(day), '-1 day') FROM visits)"
        )
        return float(self._db.execute(query).fetchone()[0] or 0)

    def counts(self) -> dict[str, int]:
        """How many visits have each status."""
        return dict(
            self._db.execute(
                "SELECT status, count(*) FROM visits WHERE station != ? GROUP BY 1", (UNTIMED,)
            )
        )

    def carry_feed(self) -> bool:
        return bool(
            self._db.execute(
                "SELECT 1 FROM records WHERE coalesce(intake_kg, weight_kg) IS NOT NULL"
            ).fetchone()
        )

    def visits(self, zone: tzinfo) -> Iterator[Visit]:
        query = (
            "SELECT start, end, station, animal, status, basis, confidence, frames, intake_kg, "
            "weight_kg, number, tag, back, label, iif(animal IS NULL, stranger, NULL), "
            "version, weights, settings "
            "FROM visits JOIN runs ON run = id WHERE station != ? ORDER BY start, station"
        )
        for start, end, *rest in self._db.execute(query, (UNTIMED,)):
            yield Visit(moment_at(start, zone), moment_at(end, zone), *rest)


def _shared(cell: Any) -> Any:
    """Names repeat, and six months of visits must fit a small box."""
    return intern(cell) if isinstance(cell, str) else cell


def _decided(
    parts: str, station: str, start: float, end: float, frames: int, usable: int, *rest: Any
) -> Decided:
    encounter = Encounter(station, start, end, frames, None, usable, tuple(json.loads(parts)))
    intake_kg, weight_kg, stranger = rest[11:]
    claims = Claims(*rest[5:11])
    return Decided(encounter, Decision(*rest[:5]), intake_kg, weight_kg, claims, stranger)
