import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import herdmark
from herdmark.formats.mot import MotBoxes
from herdmark.formats.video_file import VideoWriter
from herdmark.sources.files import frames
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.workflows.pens.filming import film_pen, score_film

TAGS = "26", "37", "42", "53"
FIRST, SECOND = "pen1_2026-03-02_08-00-00.mp4", "pen1_2026-03-02_08-00-44.mp4"


def busy(legible):
    return BusyPen(PenPlan(TAGS, 60, (800, 480), legible=legible, tag_px=28, seed=2))


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """A folder of two films in a row, with their truth. In the second, no tag shows."""
    folder = tmp_path_factory.mktemp("films")
    return folder, {
        FIRST: film_pen(busy(0.9), folder / FIRST, 5, 0, 44),
        SECOND: film_pen(busy(0), folder / SECOND, 5, 44),
    }


@pytest.fixture(scope="module")
def tracked(films, tmp_path_factory):
    barn = tmp_path_factory.mktemp("tracked")
    herdmark.track(films[0], barn)
    return barn


def blank(path, seconds, fps=2, shade=90, times=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(path, g="4") as video:
        for at in times or np.arange(0, seconds, 1 / fps):
            video.write(np.full((64, 96, 3), shade, np.uint8), at)
    return path


def gaps(barn):
    return [(gap.kind, gap.seconds and round(gap.seconds)) for gap in herdmark.stored_gaps(barn)]


def test_pigs_are_named_from_pixels_and_names_carry_into_the_next_file(films, tracked):
    rows = list(herdmark.stored_positions(tracked))
    for name, truth in films[1].items():
        score = score_film(truth, [row for row in rows if row.file.endswith(name)])
        assert score.coverage > 0.85
        assert score.precision > 0.98
    assert {row.time.second for row in rows} == set(range(60))
    assert not [
        read for read in herdmark.stored_reads(tracked) if SECOND in read.file and read.number
    ]
    assert not gaps(tracked)


def test_the_same_files_add_nothing_and_a_roster_needs_no_video(command, films, tracked, tmp_path):
    barn = shutil.copytree(tracked, tmp_path / "barn")
    copies = shutil.copytree(films[0], tmp_path / "copies")
    assert "0 new videos" in command("track", copies, "--barn", barn).stderr
    assert list(herdmark.stored_positions(barn)) == list(herdmark.stored_positions(tracked))
    (tmp_path / "roster.csv").write_text("tag,animal\n26,Berta\n37,\n42,\n")
    assert command("track", "--barn", barn, "--roster", "roster.csv").code == 0
    assert {row.animal for row in herdmark.stored_positions(barn)} == {"Berta", "37", "42", None}


def test_a_killed_run_carries_on_and_gives_the_same_positions(films, tracked, tmp_path):
    program, barn, stored = Path(sys.executable).with_name("herdmark"), tmp_path / "barn", 0
    with subprocess.Popen([program, "track", films[0], "--barn", barn]) as run:
        while not stored and run.poll() is None:
            time.sleep(0.01)
            address = f"file:{barn / 'barn.sqlite'}?mode=ro"
            with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as db:
                (stored,) = db.execute("SELECT count(*) FROM clips").fetchone()
        run.kill()
    assert "unfinished" in {kind for kind, _ in gaps(barn)}
    assert 0 < herdmark.track(films[0], barn).new_seconds <= 40
    assert list(herdmark.stored_positions(barn)) == list(herdmark.stored_positions(tracked))


def test_another_resolution_keeps_the_names_and_gives_its_own_pixels(films, tracked, tmp_path):
    with VideoWriter(tmp_path / SECOND) as video:
        for frame in frames(films[0] / SECOND):
            video.write(cv2.resize(frame.image, None, fx=1.5, fy=1.5), frame.time_s)
    herdmark.track([films[0] / FIRST, tmp_path / SECOND], tmp_path / "barn")
    rows = [
        row._replace(
            left=row.left / 1.5, top=row.top / 1.5, width=row.width / 1.5, height=row.height / 1.5
        )
        for row in herdmark.stored_positions(tmp_path / "barn")
        if SECOND in row.file
    ]
    assert score_film(films[1][SECOND], rows).coverage > 0.85


def test_a_drawing_has_boxes_on_every_frame_and_the_report_has_crops(films, tracked, tmp_path):
    herdmark.track(films[0] / SECOND, tracked, draw=tmp_path / "drawn.mp4")
    pairs = zip(frames(tmp_path / "drawn.mp4"), frames(films[0] / SECOND), strict=True)
    assert all(
        (cv2.absdiff(drawn.image, plain.image) > 60).mean() > 0.005 for drawn, plain in pairs
    )
    page = herdmark.report(tracked, tmp_path / "report.html").read_text()
    assert all(f'title="read as {tag} at 2026-03-02' in page for tag in TAGS)


def test_another_detectors_boxes_are_followed_and_named(command, films, tmp_path):
    truth, rows = films[1][FIRST], []
    for frame, pigs in truth.items():
        for left, top, right, bottom in pigs.boxes[pigs.shown > 0.5]:
            rows.append(f"{frame + 1},-1,{left + 1},{top + 1},{right - left},{bottom - top},1\r\n")
    (tmp_path / "det.txt").write_text("\ufeff" + "".join(rows))
    assert command("track", films[0] / FIRST, "--boxes", "det.txt", "--barn", "a").code == 0
    found = list(herdmark.stored_positions(tmp_path / "a"))
    assert {row.frame for row in found} == set(truth)
    assert score_film(truth, found).coverage > 0.85
    assert "--frame-rate" in command("track", "det.txt", "--barn", "b").stderr
    assert command("track", "det.txt", "--frame-rate", 5, "--barn", "b").code == 0
    back = command("export", "positions", "--barn", "b", "--format", "mot").stdout.split()
    assert len(back) == len(rows)
    assert not gaps(tmp_path / "b")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty|no boxes"),
        ("0,1,5,5,9,9", "from 1"),
        ("1,1,.5,.5,.1,.1", "pixels"),
        ("a;b", "MOT rows"),
    ],
)
def test_bad_boxes_name_their_cause(tmp_path, text, cause):
    (tmp_path / "det.txt").write_text(text)
    with pytest.raises(herdmark.UnreadableFileError, match=cause):
        herdmark.track(tmp_path / "det.txt", tmp_path / "barn", frame_rate=25)


@pytest.mark.parametrize(
    "text", ["1;-1;10,5;20;90;50", '"1","-1","10.5",20,90,50', "1\t-1 10.5 20 90 50"]
)
def test_boxes_may_be_saved_by_a_spreadsheet(tmp_path, text):
    (tmp_path / "det.csv").write_text(f"Frame,id\n{text}\n\n")
    assert MotBoxes(tmp_path / "det.csv")[0][0].box == (9.5, 19, 99.5, 69)


def test_gaps_overlaps_and_corrupt_files_are_recorded_and_the_rest_is_done(command, tmp_path):
    for start in ("00-00", "00-30", "00-50", "02-00"):
        blank(tmp_path / f"in/pen1_2026-03-02_08-{start}.mp4", 30)
    (tmp_path / "in/pen1_2026-03-02_08-01-20.mp4").write_bytes(b"\0" * 5000)
    run = command("track", "in", "--barn", "barn")
    assert run.code == 1
    assert "08-01-20.mp4: not a picture or video" in run.stderr
    assert gaps(tmp_path / "barn") == [("overlap", 10), ("offline", 40), ("unreadable", None)]
    (tmp_path / "roster.csv").write_text("tag\n26")
    blank(tmp_path / "in/pen1_2026-03-02_08-01-20.mp4", 40)
    assert command("track", "in", "--barn", "barn", "--roster", "roster.csv").code == 0
    assert gaps(tmp_path / "barn") == [("overlap", 10)]
    assert [round(day.observed_s) for day in herdmark.stored_days(tmp_path / "barn")] == [150]


def test_the_repeated_hour_is_not_lost(tmp_path):
    (tmp_path / "barn.toml").write_text('zone = "Europe/Berlin"')
    for shade, name in enumerate(("02-59-40", "02-59-40 (1)", "03-00-00")):
        blank(tmp_path / f"in/pen1_2026-10-25_{name}.mp4", 20, shade=80 + 20 * shade)
    herdmark.track(tmp_path / "in", tmp_path)
    assert gaps(tmp_path) == [("offline", 3580), ("clock_change", None)]
    _, change = herdmark.stored_gaps(tmp_path)
    assert change.start.astimezone(UTC) == datetime(2026, 10, 25, 1, tzinfo=UTC)


def test_a_pause_within_a_file_and_a_cut_file_are_gaps(tmp_path):
    blank(tmp_path / "a_2026-03-02_08-00-00.mkv", 0, times=[*range(10), *range(40, 50)])
    whole = blank(tmp_path / "whole.mkv", 60).read_bytes()
    (tmp_path / "b_2026-03-02_08-00-00.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    herdmark.track(tmp_path.glob("*_*.mkv"), tmp_path / "barn")
    (paused, seconds), cut = gaps(tmp_path / "barn")
    assert (paused, seconds, cut) == ("offline", pytest.approx(30, abs=1), ("damaged", None))


def test_camera_and_start_come_from_name_pattern_folder_or_metadata(tmp_path):
    (tmp_path / "barn.toml").write_text('[video]\npattern = "{camera}-%d.%m.%Y-%H%M%S"')
    for name in (
        "east-02.03.2026-080000",
        "west/2026-03-02/20260302_090000",
        "20260302100000_cam3",
    ):
        blank(tmp_path / f"in/{name}.mp4", 2)
    with (
        av.open(blank(tmp_path / "x.mp4", 2)) as old,
        av.open(tmp_path / "in/GOPR0012.mp4", "w") as new,
    ):
        new.metadata["creation_time"] = "2026-03-02T11:00:00Z"
        stream = new.add_stream_from_template(old.streams[0])
        for packet in (packet for packet in old.demux() if packet.size):
            packet.stream = stream
            new.mux(packet)
    found = herdmark.inspect(tmp_path / "in", barn=tmp_path).cameras
    hours = {camera.name: camera.start.hour for camera in found}
    assert hours == {"east": 8, "west": 9, "cam3": 10, "GOPR": 11}
    copy = shutil.copy(tmp_path / "in/GOPR0012.mp4", tmp_path / "copy of it.mp4")
    assert herdmark.track([tmp_path / "in", copy], tmp_path).known_videos == 1


def test_undated_files_of_one_camera_lie_end_to_end(films, tmp_path):
    shutil.copy(films[0] / SECOND, tmp_path / "part10.mp4")
    blank(tmp_path / "part9.mp4", 30)
    herdmark.track(tmp_path, tmp_path / "barn", camera="east")
    first = next(herdmark.stored_positions(tmp_path / "barn"))
    assert (first.camera, first.time.timestamp()) == ("east", pytest.approx(30, abs=0.6))


def test_inspect_tells_of_tags_bad_files_and_depth(command, films, recorded, tmp_path):
    (tmp_path / "pen1_2026-03-02_09-00-00.mp4").touch()
    run = command("inspect", films[0], tmp_path, recorded / "frames")
    assert run.code == 0
    for words in (
        "Camera pen1: 2 files, 60 s, 2026-03-02 08:00", "4 pigs in view", "Reads per pig-hour",
        "09-00-00.mp4: the file is empty", "Station Camera2", "Clipped depth", "never set",
        "will take about",
    ):  # fmt: skip
        assert words in run.stdout
    assert herdmark.inspect(films[0] / FIRST).cameras[0].tag_px == pytest.approx(28, rel=0.2)
    assert "hardly any pig" in str(herdmark.inspect(blank(tmp_path / "empty/pen.mp4", 4)))
    assert command("inspect", "missing").code == 1


def test_inspect_tries_a_stations_colour_frames(recorded, picture, tmp_path):
    shutil.copy(recorded / "frames/intrinsics.json", tmp_path)
    for depth in sorted((recorded / "frames").glob("Camera1*.png"))[:3]:
        shutil.copy(depth, tmp_path)
        shutil.copy(picture, tmp_path / depth.name.replace("depth", "color"))
    picture.unlink()
    assert "Tags: read in 3 of 3 colour frames" in str(herdmark.inspect(tmp_path))
