import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from feeders import copy_visits, day, files_of, outcome, row_of

import herdmark
from herdmark.store.database import connect


def test_every_visit_is_cut_timed_and_named(sows, finished_barn):
    rows = list(herdmark.stored_visits(finished_barn))
    assert len(rows) == len(sows.truth)
    for visit in sows.truth:
        row = row_of(finished_barn, visit)
        assert abs(row.start.timestamp() - visit.start) <= 3
        assert row.animal in (visit.animal, None)
    later = [row_of(finished_barn, v) for v in sows.truth if day(v) > 1 and v.animal in sows.sows]
    assert sum(row.basis == "back" for row in later) >= 0.95 * len(later)


def test_the_recording_has_animals_with_no_gap_between_them(sows):
    ordered = sorted(sows.truth, key=lambda v: (v.feeder, v.start))
    assert sum(b.start - a.end == 2 and a.animal != b.animal for a, b in pairwise(ordered)) >= 3


def test_a_stranger_is_unknown(sows, finished_barn):
    rows = [row_of(finished_barn, v) for v in sows.truth if v.animal in sows.strangers]
    assert rows and {(row.animal, row.status) for row in rows} == {(None, "unknown")}


def test_the_log_gives_names_and_intake(sows, finished_barn):
    first = [v for v in sows.truth if day(v) == 1]
    pairs = [(row_of(finished_barn, v), r) for v, r in zip(first, sows.log(), strict=True)]
    logged = [(row, record) for row, record in pairs if row.basis == "log"]
    assert len(logged) >= 0.9 * len(first)
    assert all((row.animal, row.intake_kg) == (r.animal, r.intake_kg) for row, r in logged)


def test_the_command_reports_clocks_and_feeders(command, sows, recorded):
    run = command("visits", recorded / "frames", "--barn", "b", "--log", recorded / "log.csv")
    assert (run.code, run.stdout) == (0, "")
    for station, feeder in sows.feeders.items():
        (line,) = (
            line for line in run.stderr.splitlines() if f"{station} is feeder {feeder}" in line
        )
        assert abs(int(line.split("= ")[1].rstrip(")")) - sows.offsets[station]) <= 1


def test_the_same_frames_twice_add_nothing(barn, recorded, tmp_path):
    before, versions = outcome(barn), herdmark.gallery_history(barn)
    copy = shutil.copytree(recorded / "frames", tmp_path / "elsewhere")
    summary = herdmark.visits([copy, recorded / "frames"], barn, log=recorded / "log.csv")
    assert summary.new_frames == 0 < summary.known_frames
    assert (outcome(barn), herdmark.gallery_history(barn)) == (before, versions)


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2)])
def test_days_may_come_in_separate_calls(order, sows, recorded, finished_barn, tmp_path):
    for number in order:
        folder = copy_visits(
            sows, recorded, [v for v in sows.truth if day(v) == number], tmp_path / f"day{number}"
        )
        herdmark.visits(folder, tmp_path / "b", log=recorded / "log.csv" if number == 1 else None)
    assert outcome(tmp_path / "b") == outcome(finished_barn)


def test_a_visit_cut_by_the_end_of_a_call_is_one_visit(sows, recorded, tmp_path):
    visit = max(
        (v for v in sows.truth if day(v) == 2 and v.animal in sows.sows),
        key=lambda v: v.end - v.start,
    )
    files, barn = files_of(sows, recorded, visit), tmp_path / "b"
    first = copy_visits(sows, recorded, [v for v in sows.truth if day(v) == 1], tmp_path / "day1")
    herdmark.visits([first, *files[: len(files) // 2]], barn, log=recorded / "log.csv")
    herdmark.visits(files, barn)
    row = row_of(barn, visit)
    assert (row.animal, row.frames) == (visit.animal, len(files))


def test_a_log_that_comes_later_names_what_is_stored(recorded, finished_barn, tmp_path):
    assert set(herdmark.visits(recorded / "frames", tmp_path).statuses) == {"no_gallery"}
    assert next(herdmark.stored_visits(tmp_path)).start.year == 1970
    herdmark.visits(recorded / "frames", tmp_path, log=recorded / "log.csv")
    assert outcome(tmp_path) == outcome(finished_barn)


@pytest.mark.parametrize("table", ["encounters", "visits"])
def test_a_killed_run_is_completed_by_the_next(table, recorded, finished_barn, tmp_path):
    arguments = ["visits", recorded / "frames", "--barn", tmp_path, "--log", recorded / "log.csv"]
    with connect(tmp_path, "create"):
        pass
    process = subprocess.Popen(
        [Path(sys.executable).with_name("herdmark"), *arguments], stderr=subprocess.PIPE
    )
    with connect(tmp_path, "read") as db:
        while process.poll() is None and not db.execute(f"SELECT 1 FROM {table}").fetchall():
            time.sleep(0.005)
    process.kill()
    process.communicate(timeout=20)  # a worker that lived on would hold the pipe open
    assert set(outcome(tmp_path)) <= set(outcome(finished_barn))
    herdmark.visits(recorded / "frames", tmp_path, log=recorded / "log.csv")
    assert outcome(tmp_path) == outcome(finished_barn)


def test_an_ambiguous_log_is_refused_until_the_clock_is_set_by_hand(
    command, sows, recorded, tmp_path
):
    visit = sows.truth[0]
    folder = copy_visits(sows, recorded, [visit], tmp_path / "one")
    arguments = "visits", folder, "--barn", "b", "--log", recorded / "log.csv"
    run = command(*arguments)
    assert run.code == 1 and "ambiguous" in run.stderr and "clock_offset_s" in run.stderr
    assert [v.animal for v in herdmark.stored_visits(tmp_path / "b")] == [None]
    (tmp_path / "b/barn.toml").write_text(
        f'[stations.{visit.feeder}]\nfeeder = "{sows.feeders[visit.feeder]}"\n'
        f"clock_offset_s = {sows.offsets[visit.feeder]}"
    )
    assert command(*arguments).code == 0
    assert row_of(tmp_path / "b", visit).animal == visit.animal


def test_a_wrong_label_is_held_back_and_teaches_nothing(sows, recorded, tmp_path):
    header, *rows = (recorded / "log.csv").read_text().splitlines()
    place = max(range(len(rows)), key=lambda i: sows.truth[i].end - sows.truth[i].start)
    mistaken = sows.truth[place]
    rows[place] = rows[place].replace(
        mistaken.animal, next(s for s in sows.sows if s != mistaken.animal), 1
    )
    (tmp_path / "log.csv").write_text("\n".join([header, *rows]))
    herdmark.visits(recorded / "frames", tmp_path / "b", log=tmp_path / "log.csv")
    assert row_of(tmp_path / "b", mistaken).status == "conflict"
    assert all(row_of(tmp_path / "b", v).animal in (v.animal, None) for v in sows.truth)


def test_an_animal_enrolled_at_one_station_is_known_at_the_other(sows, recorded, tmp_path):
    taught = [v for v in sows.truth if v.feeder == "Camera1" and v.animal in sows.sows]
    others = [v for v in sows.truth if v.feeder == "Camera2" and v.animal in sows.sows]
    herdmark.visits(
        copy_visits(sows, recorded, taught, tmp_path / "sorted", lambda v: v.animal), tmp_path / "b"
    )
    herdmark.visits(copy_visits(sows, recorded, others, tmp_path / "new"), tmp_path / "b")
    names = [(row_of(tmp_path / "b", v, sows.offsets[v.feeder]).animal, v.animal) for v in others]
    assert all(name in (true, None) for name, true in names)
    assert sum(name == true for name, true in names) >= 0.8 * len(names)


@pytest.mark.parametrize(
    ("place", "enrols"),
    [
        (lambda v: f"day1/{v.animal}/{v.feeder}/{v.start:.0f}__{v.end:.0f}", True),
        (lambda v: v.animal, True),
        (lambda v: f"{v.feeder}/{datetime.fromtimestamp(v.start, UTC):%Y/%m/%d/%H}", False),
        (lambda v: f"{v.start // 7200:.0f}", False),
    ],
)
def test_only_folders_sorted_by_animal_enrol(place, enrols, sows, recorded, tmp_path):
    first = [v for v in sows.truth if day(v) == 1]
    herdmark.visits(copy_visits(sows, recorded, first, tmp_path / "frames", place), tmp_path / "b")
    for visit in first:
        row = row_of(tmp_path / "b", visit, sows.offsets[visit.feeder])
        assert (row.animal, row.basis) == ((visit.animal, "folder") if enrols else (None, None))


def test_folders_that_could_be_stations_or_animals_are_not_guessed(sows, recorded, tmp_path):
    file, intrinsics = (
        files_of(sows, recorded, sows.truth[0])[0],
        recorded / "frames/intrinsics.json",
    )
    for folder, hour in [("north", 8), ("south", 9), ("north", 10)]:
        (tmp_path / folder).mkdir(exist_ok=True)
        shutil.copy(file, tmp_path / f"{folder}/20260302_{hour:02}0000.png")
    with pytest.raises(herdmark.HerdmarkError, match="a station or an animal"):
        herdmark.visits(tmp_path, tmp_path, intrinsics=intrinsics)
    (tmp_path / "barn.toml").write_text('[depth]\npattern = "{station}/%Y%m%d_%H%M%S"')
    herdmark.visits(tmp_path, tmp_path, intrinsics=intrinsics)
    assert [(row[2], row[3]) for row in outcome(tmp_path)] == [
        ("north", None),
        ("south", None),
        ("north", None),
    ]


def test_a_roster_renames_and_dates_animals(barn, sows, recorded, tmp_path):
    first, second = sows.sows[:2]
    (tmp_path / "roster.csv").write_text(
        f"tag,animal,to\n{first},Berta,\n{second},,2026-01-06\n542-533,,"
    )
    herdmark.visits(recorded / "frames", barn, roster=tmp_path / "roster.csv")
    assert {row_of(barn, v).animal for v in sows.truth if v.animal == first} == {"Berta"}
    assert {(day(v), row_of(barn, v).animal) for v in sows.truth if v.animal == second} == {
        (1, second),
        (2, second),
        (3, None),
    }


def test_names_without_a_zone_are_in_the_barns(sows, recorded, tmp_path):
    (tmp_path / "barn.toml").write_text(
        'zone = "Europe/Berlin"\n[depth]\npattern = "{station}/%d.%m.%Y %H%M%S"'
    )
    (tmp_path / "north").mkdir()
    for second, file in enumerate(files_of(sows, recorded, sows.truth[0])[:3]):
        shutil.copy(file, tmp_path / f"north/02.07.2026 08000{2 * second}.png")
    herdmark.visits(tmp_path / "north", tmp_path, intrinsics=recorded / "frames/intrinsics.json")
    (row,) = herdmark.stored_visits(tmp_path)
    assert (row.station, row.start.isoformat()) == ("north", "2026-07-02T08:00:00+02:00")
    (tmp_path / "barn.toml").write_text('zone = "America/Chicago"')
    with pytest.raises(herdmark.HerdmarkError, match="read in Europe/Berlin"):
        herdmark.visits([], tmp_path)


def test_the_repeated_hour_keeps_its_two_passes_apart(sows, recorded, tmp_path):
    (tmp_path / "barn.toml").write_text('zone = "Europe/Berlin"')
    file = files_of(sows, recorded, sows.truth[0])[0]
    for serial, clock in enumerate(["02-10-00", "02-55-00", "02-10-00", "02-10-02"]):
        shutil.copy(file, tmp_path / f"Camera1_2026-10-25_{clock}_{serial:06}_depth.png")
    herdmark.visits(tmp_path, tmp_path, intrinsics=recorded / "frames/intrinsics.json")
    starts = [row.start.isoformat()[11:] for row in herdmark.stored_visits(tmp_path)]
    assert starts == ["02:10:00+02:00", "02:55:00+02:00", "02:10:00+01:00"]


def test_a_clock_that_restarted_is_refused(barn, sows, recorded, tmp_path):
    before, visit = outcome(barn), max(sows.truth, key=lambda v: v.end - v.start)
    for serial, file in enumerate(files_of(sows, recorded, visit), 90_000):
        shutil.copy(file, tmp_path / f"{file.name.rsplit('_', 2)[0]}_{serial}_depth.png")
    with pytest.raises(herdmark.HerdmarkError, match="restarted"):
        herdmark.visits(tmp_path, barn)
    assert outcome(barn) == before


def test_bad_files_are_named_and_the_rest_is_done(command, sows, recorded, tmp_path):
    folder = copy_visits(sows, recorded, sows.truth[:1], tmp_path / "frames")
    (folder / "Camera1_1970-01-01_00-00-00_1_depth.png").write_bytes(
        next(folder.glob("*.png")).read_bytes()[:900]
    )
    cv2.imwrite(folder / "Camera1_1970-01-01_00-00-00_1_color.png", np.zeros((9, 9, 3), np.uint8))
    shutil.copy(recorded / "log.csv", folder)
    run = command("visits", folder, "missing", "--barn", "b")
    assert (
        run.code == 1 and "00-00-00_1_depth.png" in run.stderr and "missing: no such" in run.stderr
    )
    assert "color" not in run.stderr and "log.csv" not in run.stderr
    assert len(outcome(tmp_path / "b")) == 1


def test_frames_in_the_wrong_unit_can_be_given_again(command, sows, recorded, tmp_path):
    folder = copy_visits(sows, recorded, sows.truth[:1], tmp_path / "frames")
    for file in folder.glob("*.png"):
        cv2.imwrite(file, cv2.imread(file, -1) * 10)
    run = command("visits", folder, "--barn", "b")
    assert run.code == 1 and "unit" in run.stderr
    assert command("visits", folder, "--barn", "b", "--unit-mm", 0.1).code == 0
    assert [row[7] for row in outcome(tmp_path / "b")] == [len(list(folder.glob("*.png")))]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("[depth]\ngap = 3", "depth.gap: no such setting"),
        ('zone = "Mars/Base"', "zone"),
        ("zone =", "not valid TOML"),
        ('[depth]\npattern = "{station}_%H"', "expected a whole time"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause, recorded, tmp_path):
    (tmp_path / "barn.toml").write_text(settings)
    with pytest.raises(herdmark.HerdmarkError, match=cause):
        herdmark.visits(recorded / "frames", tmp_path)
