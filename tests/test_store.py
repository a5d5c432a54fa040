import sqlite3

import pytest
from feeders import outcome

import herdmark
from herdmark.store.database import connect
from herdmark.store.schema import MIGRATIONS, migrate


def test_a_migration_keeps_the_data_and_a_backup(barn):
    path = barn / "barn.sqlite"
    db = sqlite3.connect(path)
    count = db.execute("SELECT count(*) FROM visits").fetchone()
    migrate(db, path, (*MIGRATIONS, "ALTER TABLE visits ADD COLUMN note TEXT"))
    assert db.execute("SELECT count(*) FROM visits WHERE note IS NULL").fetchone() == count
    backup = sqlite3.connect(barn / f"barn.format-{len(MIGRATIONS)}.backup")
    assert backup.execute("SELECT count(*) FROM visits").fetchone() == count
    with pytest.raises(herdmark.HerdmarkError, match="newer than this herdmark"):
        outcome(barn)


def test_a_failed_migration_changes_nothing(barn):
    before, db = outcome(barn), sqlite3.connect(barn / "barn.sqlite")
    with pytest.raises(sqlite3.Error):
        migrate(
            db, barn / "barn.sqlite", (*MIGRATIONS, "DELETE FROM visits; DROP TABLE nothing_such")
        )
    db.close()
    assert outcome(barn) == before


def test_one_writes_at_a_time_while_others_read(command, barn):
    with connect(barn, "write"):
        assert (
            "another herdmark is writing" in command("gallery", "rollback", "--barn", barn).stderr
        )
        assert command("export", "visits", "--barn", barn).rows


def test_what_is_no_barn_is_refused_and_left_alone(command, tmp_path):
    assert "no barn here" in command("export", "visits", "--barn", "typo").stderr
    assert not (tmp_path / "typo").exists()
    (tmp_path / "barn.sqlite").write_text("notes" * 99)
    assert "not a database" in command("visits", ".", "--barn", ".").stderr
    assert (tmp_path / "barn.sqlite").read_text() == "notes" * 99
