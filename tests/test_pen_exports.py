import csv
import json
import re
import shutil
from datetime import UTC, date, datetime

import pytest
from pyarrow import parquet
from python_calamine import CalamineWorkbook
from scripted import clips, lying, pacing, store

import herdmark
from herdmark.workflows.pens.naming_blocks import BLOCK_S

MORNING = datetime(2026, 3, 2, 8, tzinfo=UTC).timestamp()
PIGS = [pacing(100), lying(600, 500), lying(600, 570), lying(150, 650)]
READS = [(t, pig, str(26 + pig)) for pig in range(3) for t in (5, 15, 45, 55)]
SETTINGS = """
[cameras.pen1.floor]
pixels = [[0, 0], [1000, 0], [1000, 500], [0, 500]]
metres = [[0, 0], [10, 0], [10, 5], [0, 5]]
[cameras.pen1.zones]
trough = [[820, 0], [1280, 0], [1280, 720], [820, 720]]
"""


@pytest.fixture
def barn(tmp_path):
    store(tmp_path / "barn", clips(PIGS, 60, READS, start=MORNING))
    return tmp_path / "barn"


def set_roster(barn, text):
    (barn / "roster.csv").write_text(text)
    herdmark.track([], barn, roster=barn / "roster.csv")


def track_of(barn, top):
    return next(p.track for p in herdmark.stored_positions(barn) if p.top == top)


def names(barn):
    return {(p.top, p.animal) for p in herdmark.stored_positions(barn)}


def test_positions_have_their_columns_and_one_spelling_of_time(command, barn):
    run = command("export", "positions", "--barn", barn)
    header = "time,camera,file,frame,track,animal,left,top,width,height,confidence,basis"
    assert run.stdout.startswith(header + "\n2026-03-02T08:00:00.000+00:00,pen1,")
    assert len(run.rows) == 4 * 300
    assert {(r["top"], r["animal"]) for r in run.rows} == {
        ("70", "26"), ("470", "27"), ("540", "28"), ("620", ""),
    }  # fmt: skip


def test_days_measure_distance_activity_and_zones_set_afterwards(command, barn):
    (barn / "barn.toml").write_text(SETTINGS)
    walker, lier, _ = command("export", "days", "--barn", barn).rows
    assert float(walker["observed_s"]) == float(walker["named_s"]) == 60
    assert float(walker["distance_m"]) == pytest.approx(60 * 0.4, rel=0.1)
    assert float(walker["active_s"]) == pytest.approx(60, abs=6)
    assert float(walker["zone_trough_s"]) == pytest.approx(13.5, abs=1)
    assert walker["zone_trough_visits"] == "2"
    assert [float(lier[c]) for c in ("distance_m", "active_s", "zone_trough_s")] == [0, 0, 0]


def test_what_was_not_observed_is_not_zero(barn):
    store(barn, clips(PIGS, 20, READS, start=MORNING + 2 * 86_400))
    set_roster(barn, "tag\n26\n27\n28\n29\n")
    days = {(d.day.day, d.animal): d for d in herdmark.stored_days(barn)}
    assert days[2, "29"][3:8] == (pytest.approx(60), 0, None, None, None)
    assert days[3, "26"][3:8] == (None,) * 5
    assert days[2, "26"].distance_m is None
    (gap,) = herdmark.stored_gaps(barn)
    assert (gap.kind, gap.seconds) == ("offline", pytest.approx(2 * 86_400 - 60))


def test_a_day_ends_at_the_barns_midnight(tmp_path):
    (tmp_path / "barn.toml").write_text('zone = "Europe/Berlin"')
    start = datetime(2026, 3, 2, 22, 59, 35, tzinfo=UTC).timestamp()
    store(tmp_path, clips(PIGS, 60, READS, start=start))
    days = [
        (d.day.day, round(d.named_s)) for d in herdmark.stored_days(tmp_path) if d.animal == "26"
    ]
    assert days == [(2, 25), (3, 35)]
    assert len(list(herdmark.stored_positions(tmp_path, first_day=date(2026, 3, 3)))) == 35 * 20


def test_contacts_say_who_lay_beside_whom(barn):
    near = {
        (c.animal, c.other): (round(c.near_s), c.contacts) for c in herdmark.stored_contacts(barn)
    }
    assert near == {("26", "27"): (0, 0), ("26", "28"): (0, 0), ("27", "28"): (60, 1)}


def test_reads_go_to_their_wearers(barn):
    assert [(r.number, r.animal) for r in herdmark.stored_reads(barn)] == [
        (tag, tag) for tag in ("26", "27", "28")
    ] * 4


@pytest.mark.parametrize("table", ["positions", "reads", "days", "contacts", "gaps"])
def test_every_format_holds_the_same_rows(barn, tmp_path, table):
    store(barn, clips(PIGS, 20, READS, start=MORNING + 600))
    for suffix in ("csv", "parquet", "xlsx"):
        herdmark.export_tracks(barn, table, tmp_path / f"out.{suffix}", provenance=True)
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    arrow = parquet.read_table(tmp_path / "out.parquet")
    sheet = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert header == arrow.column_names == sheet[0]
    assert len(rows) == len(arrow) == len(sheet) - 1 > 0
    assert rows[0][0] == sheet[1][0]


def test_mot_and_via_count_frames_on_through_files_and_keep_an_animals_id(command, barn):
    store(barn, clips(PIGS, 20, READS, start=MORNING + 600))
    mot = command("export", "positions", "--barn", barn, "--format", "mot").stdout.split()
    assert mot[0] == "1,26,921,71,160,60,1,-1,-1,-1"
    assert sum(row.split(",")[1] == "26" for row in mot) == int(mot[-1].split(",")[0]) == 400
    via = command("export", "positions", "--barn", barn, "--format", "via", "--named").rows
    assert json.loads(via[-1]["file_attributes"]) == {"frame": 399}
    assert {json.loads(row["region_attributes"])["track"] for row in via} == {26, 27, 28}
    store(barn, clips(PIGS, 20, READS, start=MORNING), "pen2")
    run = command("export", "positions", "--barn", barn, "--format", "mot")
    assert (run.code, run.stdout) == (1, "")
    assert "--camera" in run.stderr


def test_a_roster_is_taken_for_the_pen_that_the_camera_is_named_for(barn):
    set_roster(barn, "tag,animal,pen\n26,Berta,1\n26,Frieda,2\n27,Greta,2\n")
    assert {animal for _, animal in names(barn)} == {"Berta", None}
    (barn / "barn.toml").write_text("[cameras.pen1]\npen = 2")
    assert {animal for _, animal in names(barn)} == {"Frieda", "Greta", None}


def test_a_correction_wins_survives_a_new_roster_and_can_be_undone(command, barn):
    before = names(barn)
    assert command("correct", track_of(barn, 620), "26", "--barn", barn).code == 0
    set_roster(barn, "tag\n26\n27\n28\n")
    assert {(70, None), (620, "26")} <= names(barn)
    assert (70, "26") not in names(barn)
    herdmark.correct(barn, track_of(barn, 470), "26")
    assert {(470, "26"), (620, None)} <= names(barn)
    for _ in range(2):
        herdmark.undo_correction(barn)
    assert names(barn) == before
    assert "no track 999" in command("correct", 999, "26", "--barn", barn).stderr


def test_names_and_tracks_carry_across_blocks_however_the_work_is_split(tmp_path):
    start, pigs = MORNING // BLOCK_S * BLOCK_S - 100, PIGS[:2]
    made = clips(pigs, BLOCK_S + 2200, READS[:8], fps=1, start=start)
    for barn, look in ((tmp_path / "whole", False), (tmp_path / "split", True)):
        for part in (made[:3], made[3:300], made[300:]):
            store(barn, part)
            if look:
                assert next(herdmark.stored_positions(barn))
    whole = list(herdmark.stored_positions(tmp_path / "whole"))
    assert whole == list(herdmark.stored_positions(tmp_path / "split"))
    assert {(p.track, p.animal) for p in whole} == {(1, "26"), (2, "27")}


def test_the_report_stands_alone_and_keeps_names_as_text(command, barn):
    store(barn, clips(PIGS, 20, READS, start=MORNING + 600))
    set_roster(barn, "tag,animal\n26,<script>x</script>\n27,=1+1\n29,Greta\n")
    assert command("report", "--barn", barn).stdout.strip() == str(barn / "report.html")
    page = (barn / "report.html").read_text()
    assert "&lt;script&gt;x" in page
    assert "<script" not in page
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert "Coverage: 50%" in page
    assert '<td class="text">26<td>6<td>14 s<td>30 s' in page
    assert '<td class="text">29<td>0<td><td>80 s' in page
    assert "'=1+1" in command("export", "days", "--barn", barn).stdout


def test_the_report_shows_feeder_visits(finished_barn, sows, tmp_path):
    page = herdmark.report(finished_barn, tmp_path / "report.html").read_text()
    count = sum(visit.animal == sows.sows[0] for visit in herdmark.stored_visits(finished_barn))
    assert f'<td class="text">{sows.sows[0]}<td>{count}<td>' in page


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[cameras.pen1]\nmask = [[0, 0], [1, 1]]", "at least 3"),
        ("[cameras.pen1]\nnear_m = 1", "floor points"),
        (SETTINGS.replace("[10, 5], [0, 5]", "[0, 5], [10, 5]"), "same order"),
    ],
)
def test_bad_settings_name_their_cause(barn, text, cause):
    (barn / "barn.toml").write_text(text)
    with pytest.raises(herdmark.HerdmarkError, match=cause):
        list(herdmark.stored_days(barn))


def test_a_roster_given_to_track_names_the_feeder_visits_too(finished_barn, sows, tmp_path):
    barn = shutil.copytree(finished_barn, tmp_path / "barn")
    set_roster(barn, f"tag,animal\n{sows.sows[0]},Berta\n")
    assert "Berta" in {visit.animal for visit in herdmark.stored_visits(barn)}
