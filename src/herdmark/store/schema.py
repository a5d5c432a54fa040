"""The barn's file format, and the steps from each version of it to the next."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from herdmark.core.errors import HerdmarkError

APPLICATION_ID = int.from_bytes(b"herd")
MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value);

    -- Evidence. Times are on each camera's own clock, except those of the log.
    CREATE TABLE frames (
        station TEXT, time REAL, serial INTEGER, PRIMARY KEY (station, time, serial)
    ) WITHOUT ROWID;
    CREATE TABLE encounters (
        key INTEGER PRIMARY KEY, station TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
        frames INTEGER NOT NULL, usable INTEGER NOT NULL, back BLOB
    );
    CREATE INDEX encounters_by_time ON encounters (station, start, end);
    CREATE TABLE pictures (
        station TEXT, time REAL, serial INTEGER, tags TEXT, crop BLOB,
        PRIMARY KEY (station, time, serial)
    );
    CREATE INDEX pictures_with_crops ON pictures (station, time) WHERE crop NOTNULL;
    CREATE TABLE records (
        feeder TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, animal TEXT NOT NULL,
        intake_kg REAL, weight_kg REAL, PRIMARY KEY (start, feeder, end)
    ) WITHOUT ROWID;
    CREATE TABLE clocks (
        station TEXT PRIMARY KEY, offset_s REAL NOT NULL, feeder TEXT, source TEXT NOT NULL
    );
    CREATE TABLE statements (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, animal TEXT NOT NULL, station TEXT NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL, standing INTEGER NOT NULL DEFAULT 1
    );
    CREATE UNIQUE INDEX folders_once ON statements (station, start, end, animal)
        WHERE kind = 'folder';

    -- What follows from it. Times are corrected.
    CREATE TABLE galleries (
        version INTEGER PRIMARY KEY, day TEXT NOT NULL, until REAL NOT NULL, parent INTEGER,
        animals INTEGER NOT NULL, change TEXT NOT NULL, statements TEXT NOT NULL,
        digest TEXT NOT NULL, saved BLOB
    );
    CREATE TABLE runs (id INTEGER PRIMARY KEY, version TEXT NOT NULL, settings TEXT NOT NULL);
    CREATE TABLE visits (
        key INTEGER PRIMARY KEY REFERENCES encounters, parts TEXT NOT NULL, day TEXT NOT NULL,
        station TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, frames INTEGER NOT NULL,
        usable INTEGER NOT NULL, animal TEXT, status TEXT NOT NULL, basis TEXT, confidence REAL,
        cause TEXT, number TEXT, tag TEXT, back TEXT, label TEXT, closest TEXT,
        pictured INTEGER NOT NULL, intake_kg REAL, weight_kg REAL, stranger TEXT,
        weights TEXT NOT NULL, judged_on TEXT NOT NULL, run INTEGER NOT NULL REFERENCES runs
    );
    CREATE TABLE days (
        day TEXT PRIMARY KEY, given TEXT NOT NULL, agreed INTEGER NOT NULL,
        disagreed INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX visits_by_day ON visits (day, start);
    CREATE INDEX visits_of_strangers ON visits (stranger, start) WHERE stranger IS NOT NULL;
    CREATE INDEX visits_by_time ON visits (start, station);
    CREATE INDEX visits_labelled ON visits (animal, start) WHERE basis != 'back';
    CREATE INDEX visits_by_animal ON visits (animal, start);
    CREATE INDEX visits_in_doubt ON visits (end - start) WHERE animal IS NULL AND basis IS NULL;

    -- Video. Arrays are rows of the types in core/tracks.py, in each camera's first picture size.
    CREATE TABLE cameras (name TEXT PRIMARY KEY, width INTEGER, height INTEGER, still BLOB);
    CREATE TABLE videos (
        key INTEGER PRIMARY KEY, camera TEXT NOT NULL, file TEXT NOT NULL, start REAL NOT NULL,
        end REAL NOT NULL, frames INTEGER NOT NULL, reels INTEGER NOT NULL,
        finished INTEGER NOT NULL, fingerprint TEXT NOT NULL, version TEXT NOT NULL,
        weights TEXT NOT NULL, source BLOB
    );
    CREATE INDEX videos_by_time ON videos (camera, end, start);
    CREATE INDEX videos_by_fingerprint ON videos (fingerprint);
    CREATE TABLE faults (
        camera TEXT NOT NULL, start REAL, end REAL, kind TEXT NOT NULL, file TEXT NOT NULL,
        note TEXT
    );
    CREATE INDEX faults_by_file ON faults (file);
    CREATE INDEX faults_by_time ON faults (camera, start);
    CREATE TABLE clips (
        key INTEGER PRIMARY KEY, numbers INTEGER NOT NULL, video INTEGER NOT NULL REFERENCES videos,
        camera TEXT NOT NULL, start REAL NOT NULL, end REAL NOT NULL, frames BLOB NOT NULL,
        boxes BLOB NOT NULL, pieces BLOB NOT NULL, tags BLOB NOT NULL
    );
    CREATE INDEX clips_by_time ON clips (camera, start, end);
    CREATE TABLE crops (
        camera TEXT, slot INTEGER, number TEXT, clip INTEGER NOT NULL REFERENCES clips,
        sighting INTEGER NOT NULL, jpeg BLOB NOT NULL, PRIMARY KEY (camera, slot, number)
    );
    CREATE TABLE stills (
        camera TEXT, minute INTEGER, time REAL NOT NULL, jpeg BLOB NOT NULL,
        PRIMARY KEY (camera, minute)
    );
    CREATE TABLE corrections (
        said INTEGER NOT NULL, camera TEXT NOT NULL, time REAL NOT NULL,
        x0 REAL NOT NULL, y0 REAL NOT NULL, x1 REAL NOT NULL, y1 REAL NOT NULL, animal TEXT
    );
    CREATE INDEX corrections_by_time ON corrections (camera, time);

    -- What follows from it.
    CREATE TABLE namings (
        key INTEGER PRIMARY KEY REFERENCES clips, animals TEXT NOT NULL, named BLOB NOT NULL,
        bridges BLOB NOT NULL, reads BLOB NOT NULL
    );
    CREATE TABLE blocks (
        camera TEXT, block INTEGER, given TEXT NOT NULL, outcome TEXT NOT NULL,
        animals TEXT NOT NULL, PRIMARY KEY (camera, block)
    ) WITHOUT ROWID;
    CREATE TABLE hours (
        animal TEXT, hour INTEGER, camera TEXT, named_s REAL NOT NULL, active_s REAL NOT NULL,
        last REAL NOT NULL, PRIMARY KEY (animal, hour, camera)
    ) WITHOUT ROWID;
    CREATE INDEX hours_by_time ON hours (hour, camera);
    CREATE TABLE doubts (
        camera TEXT, hour INTEGER, piece INTEGER, start REAL NOT NULL, end REAL NOT NULL,
        seconds REAL NOT NULL, animal TEXT, PRIMARY KEY (camera, hour, piece)
    ) WITHOUT ROWID;
    CREATE INDEX doubts_by_weight ON doubts (seconds);

    -- The service: what people did on its page, what it has yet to do, and what it has told.
    CREATE TABLE acts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, text TEXT NOT NULL,
        correction INTEGER, statements TEXT NOT NULL
    );
    CREATE TABLE audits (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, key INTEGER NOT NULL, time REAL NOT NULL,
        claimed TEXT NOT NULL, answer TEXT
    );
    CREATE TABLE chores (
        id INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, device TEXT NOT NULL,
        start REAL NOT NULL, end REAL NOT NULL
    );
    CREATE TABLE alerts (
        key TEXT PRIMARY KEY, time REAL NOT NULL, kind TEXT NOT NULL, animal TEXT, station TEXT,
        message TEXT NOT NULL
    );
    CREATE TABLE changes (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, key NOT NULL,
        UNIQUE (kind, key)
    );
    CREATE TABLE messages (
        kind TEXT, key, subject TEXT NOT NULL, gist TEXT NOT NULL, revision INTEGER NOT NULL,
        delivered INTEGER NOT NULL, PRIMARY KEY (kind, key)
    ) WITHOUT ROWID;
    CREATE TRIGGER visit_made AFTER INSERT ON visits
        BEGIN REPLACE INTO changes VALUES (NULL, 'visits', new.key); END;
    CREATE TRIGGER visit_gone AFTER DELETE ON visits
        BEGIN REPLACE INTO changes VALUES (NULL, 'visits', old.key); END;
    CREATE TRIGGER clip_named AFTER INSERT ON namings
        BEGIN REPLACE INTO changes VALUES (NULL, 'sightings', new.key); END;
    CREATE TRIGGER alert_made AFTER INSERT ON alerts
        BEGIN REPLACE INTO changes VALUES (NULL, 'alerts', new.key); END;
    CREATE TRIGGER alert_gone AFTER DELETE ON alerts
        BEGIN REPLACE INTO changes VALUES (NULL, 'alerts', old.key); END;
    """,
)
"""The one at place n takes a barn from format n to n + 1. A released one is never edited."""


def migrate(db: sqlite3.Connection, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
    """Bring a barn up to date, each step whole or not at all, after copying it aside."""
    (version,), (application,) = (
        db.execute(f"PRAGMA {name}").fetchone() for name in ("user_version", "application_id")
    )
    if application != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise HerdmarkError(f"{path}: a database, but not a barn")
    if version > len(migrations):
        raise HerdmarkError(
            f"{path}: format {version} is newer than this herdmark's {len(migrations)}; "
            "upgrade herdmark"
        )
    if 0 < version < len(migrations):
        with closing(sqlite3.connect(path.with_suffix(f".format-{version}.backup"))) as backup:
            db.backup(backup)
    for step in range(version, len(migrations)):
        db.executescript(
            f"BEGIN IMMEDIATE; {migrations[step]}; PRAGMA user_version = {step + 1};"
            f"PRAGMA application_id = {APPLICATION_ID}; COMMIT"
        )
