"""The alerts as a service last worked them out, for its page and its messages."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple
from datetime import tzinfo

from herdmark.core.digests import digest_of
from herdmark.core.times import moment_at
from herdmark.core.visits import Alert


class Alerts:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, alerts: Iterable[Alert]) -> None:
        """One keeps its key while its time of day and its wording change."""
        rows, alike = {}, Counter[object]()
        for alert in alerts:
            about = alert.kind, alert.animal, alert.station, alert.time.date()
            alike[about] += 1
            key = digest_of((about, alike[about]))
            rows[key] = key, alert.time.timestamp(), *astuple(alert)[1:]
        stored = {row[0]: row for row in self._db.execute("SELECT * FROM alerts")}
        gone = ((key,) for key in stored if key not in rows)
        self._db.executemany("DELETE FROM alerts WHERE key = ?", gone)
        changed = (row for key, row in rows.items() if row != stored.get(key))
        self._db.executemany("REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?)", changed)

    def get(self, key: str, zone: tzinfo) -> Alert | None:
        return next(iter(self._where(zone, "key = ?", key)), None)

    def since(self, start: float, zone: tzinfo) -> list[Alert]:
        """Latest first."""
        return self._where(zone, "time >= ? ORDER BY time DESC", start)

    def of(self, animal: str, zone: tzinfo) -> list[Alert]:
        return self._where(zone, "animal = ? ORDER BY time DESC", animal)

    def _where(self, zone: tzinfo, condition: str, value: object) -> list[Alert]:
        rows = self._db.execute(f"SELECT * FROM alerts WHERE {condition}", (value,))
        return [Alert(moment_at(time, zone), *rest) for _, time, *rest in rows]
