"""The stored visits, each with its name and what made it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date, tzinfo

from herdmark.core.times import moment_at
from herdmark.core.visits import Decided, Visit

UNTIMED = ""
"""The station of frames that enrol an animal but have no time, and so make no visit."""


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
                f"INSERT INTO visits VALUES ({', '.join('?' * 16)})",
                (
                    e.parts[0], json.dumps(e.parts), day.isoformat(), e.station, e.start, e.end,
                    e.frames, d.animal, d.status, d.basis, d.confidence, visit.intake_kg,
                    visit.weight_kg, weights, judged_on.isoformat(), run,
                ),
            )  # fmt: skip

    def first_judged_since(self, day: date) -> date:
        """The earliest day with a visit that was named by a gallery of `day` or later, or `day`."""
        query = "SELECT min(day) FROM visits WHERE judged_on >= ?"
        (first,) = self._db.execute(query, (day.isoformat(),)).fetchone()
        return min(date.fromisoformat(first), day) if first else day

    def unnamed(self, day: date) -> set[int]:
        """The encounters of a day's visits that a better gallery might name."""
        query = (
            "SELECT value FROM visits, json_each(parts) "
            "WHERE day = ? AND status NOT IN ('named', 'conflict')"
        )
        return {key for (key,) in self._db.execute(query, (day.isoformat(),))}

    def trusted(self, animal: str, before: float, count: int) -> list[list[int]]:
        """The parts of her latest visits that someone labelled, and her back did not belie."""
        query = (
            "SELECT parts FROM visits WHERE basis != 'back' AND animal = ? AND start <= ? "
            "ORDER BY start DESC LIMIT ?"
        )
        return [json.loads(parts) for (parts,) in self._db.execute(query, (animal, before, count))]

    def at(self, station: str, time: float, slack_s: float) -> tuple[float, float] | None:
        """The start and end of the visit that was going on, or nearly."""
        query = (
            "SELECT start, end FROM visits WHERE station = ?1 AND ?2 BETWEEN start - ?3 AND end "
            "+ ?3 "
            "ORDER BY max(start - ?2, ?2 - end, 0)"
        )
        return self._db.execute(query, (station, time, slack_s)).fetchone()

    def last_end(self) -> float:
        return float(self._db.execute("SELECT coalesce(max(end), 0) FROM visits").fetchone()[0])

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
            "weight_kg, version, weights, settings "
            "FROM visits JOIN runs ON run = id WHERE station != ? ORDER BY start, station"
        )
        for start, end, *rest in self._db.execute(query, (UNTIMED,)):
            yield Visit(moment_at(start, zone), moment_at(end, zone), *rest)
