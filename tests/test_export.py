import json
from datetime import datetime
from importlib.metadata import version

from pyarrow import parquet
from python_calamine import CalamineWorkbook

import herdmark

COLUMNS = ["start", "end", "station", "animal", "status", "basis", "confidence", "frames"]
FORMULA = '=HYPERLINK("x")'


def sheet(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def test_each_format_holds_the_same_visits(command, barn, tmp_path):
    visits = list(herdmark.stored_visits(barn))
    rows = command("export", "visits", "--barn", barn).rows
    assert list(rows[0]) == [*COLUMNS, "intake_kg", "weight_kg"]
    assert [(datetime.fromisoformat(r["start"]), r["animal"] or None) for r in rows] == [
        (v.start, v.animal) for v in visits
    ]
    assert (
        command("export", "visits", "--barn", barn, "--format", "parquet", "-o", "v.pq").code == 0
    )
    assert [(r["end"], r["animal"]) for r in parquet.read_table(tmp_path / "v.pq").to_pylist()] == [
        (v.end, v.animal) for v in visits
    ]
    assert command("export", "visits", "--barn", barn, "-o", "v.xlsx").code == 0
    assert [row[:6] for row in sheet(tmp_path / "v.xlsx")] == [
        COLUMNS[:6],
        *(list(r.values())[:6] for r in rows),
    ]


def test_icar_has_the_named_visits_in_utc(command, barn):
    events = json.loads(command("export", "visits", "--barn", barn, "--format", "icar").stdout)[
        "member"
    ]
    named = [v for v in herdmark.stored_visits(barn) if v.animal]
    assert [
        (e["animal"]["id"], e["feedingStartingDateTime"], e["feedVisitDuration"]) for e in events
    ] == [
        (
            v.animal,
            f"{v.start:%Y-%m-%dT%H:%M:%SZ}",
            {"unitCode": "SEC", "value": (v.end - v.start).seconds},
        )
        for v in named
    ]


def test_each_row_can_say_what_made_it(command, barn, sows):
    last = command("export", "visits", "--barn", barn, "--provenance").rows[-1]
    assert (last["version"], last["weights"]) == (
        version("herdmark"),
        f"surface {herdmark.gallery_history(barn)[1].weights}",
    )
    assert json.loads(last["settings"])["clocks"]["Camera1"]["feeder"] == sows.feeders["Camera1"]
    assert (
        last["weights"]
        in command("export", "visits", "--barn", barn, "--format", "icar", "--provenance").stdout
    )


def test_a_name_never_becomes_a_formula(command, barn, tmp_path):
    visit = next(herdmark.stored_visits(barn))
    herdmark.enrol(barn, FORMULA, station=visit.station, at=visit.start)
    assert command("export", "visits", "--barn", barn).rows[0]["animal"] == f"'{FORMULA}"
    herdmark.export_visits(barn, tmp_path / "v.xlsx")
    assert sheet(tmp_path / "v.xlsx")[1][3] == FORMULA
