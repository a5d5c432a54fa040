"""A barn of each format opens whole. Each zip has a simulated barn, and its tables as they were."""

import csv
import shutil
from pathlib import Path

import pytest
from loopback import Served, until

import herdmark
from herdmark.store.schema import MIGRATIONS

TABLES = {
    "visits": ("export", "visits", "--evidence"),
    "positions": ("export", "positions"),
    "reads": ("export", "reads"),
    "roster": ("roster", "show"),
    "history": ("gallery", "history"),
}


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def old(request, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / f"barns/format-{request.param}.zip", tmp_path)
    return tmp_path


def values(rows, columns):
    return [[row[column].removesuffix(".0") for column in columns] for row in rows]


def test_its_tables_are_as_they_were(old, command):
    for name, words in TABLES.items():
        with (old / f"{name}.csv").open(encoding="utf-8") as file:
            then = list(csv.DictReader(file))
        now = command(*words, "--barn", "barn").rows
        assert then
        assert values(now, then[0]) == values(then, then[0])


def test_its_evidence_can_still_be_named_and_shown(old):
    before = [visit.animal for visit in herdmark.stored_visits(old / "barn")]
    (roster := old / "new.csv").write_text("tag,animal\n401,Berta\n408\n415\n27,Otto\n")
    herdmark.visits([], old / "barn", roster=roster)
    after = [visit.animal for visit in herdmark.stored_visits(old / "barn")]
    assert after.count("Berta") == before.count("401") > 0
    assert {"Otto", "Paula"} <= {row.animal for row in herdmark.stored_positions(old / "barn")}
    with Served(old / "barn") as served:
        until(served.is_well)
        (visit, *_) = served.get("/api/animals/Berta")["visits"]
        assert served.web.get(f"/api/visits/{visit['key']}/back").content.startswith(b"\x89PNG")
        assert served.get("/api/animals/Otto")["crops"]
