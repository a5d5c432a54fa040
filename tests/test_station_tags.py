"""From colour frames, recordings and tied cameras to named visits, through the real reader."""

import shutil
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest
from feeders import day, outcome, row_of

import herdmark
from herdmark.core.plan import Plan
from herdmark.formats.video_file import VideoWriter
from herdmark.sources.colour_frames import ColourFrames
from herdmark.synth.feeder import FeederBarn
from herdmark.synth.feeder_tags import SIZE, FeederTags
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.fresh_visits import name_visits_for_now
from herdmark.workflows.feeders.simulating import write_simulation
from herdmark.workflows.feeders.station_tags import visit_crops

PLAN = Plan(
    sows=5, stations=1, days=2, visits_a_day=4, frames=8, width_px=320, clocks_set=True, legible=0.7
)
LEFT = [[0, 0], [SIZE[0], 0], list(SIZE), [0, SIZE[1]]]


@pytest.fixture(scope="module")
def tagged():
    return FeederBarn(PLAN)


@pytest.fixture(scope="module")
def folder(tagged, tmp_path_factory):
    write_simulation(tagged, folder := tmp_path_factory.mktemp("tagged"), log_days=0)
    return folder


@pytest.fixture(scope="module")
def named(folder):
    herdmark.visits(folder / "frames", folder / "barn", roster=folder / "roster.csv")
    return folder / "barn"


@pytest.fixture(scope="module")
def neighbour(tagged):
    """A picture in which the last sow's tag is plain."""
    tags, sow = FeederTags(tagged), tagged.sows[-1]
    pictures = (p for v in tagged.truth if v.animal == sow for p in tags.pictures(v))
    return next(
        p for p in pictures if any(t.confidence > 0.99 for t in herdmark.read(p, mirrored=False))
    )


def without_colour(folder, to):
    return shutil.copytree(folder / "frames", to, ignore=shutil.ignore_patterns("*_color*"))


def assert_named(barn, tagged, days=(1, 2)):
    pairs = [(row_of(barn, v).animal, v.animal) for v in tagged.truth if day(v) in days]
    assert all(name in (true, None) for name, true in pairs)
    sows = [name for name, true in pairs if true in tagged.sows]
    assert sum(map(bool, sows)) >= 0.9 * len(sows)


def test_colour_frames_name_the_visits_with_no_log(command, named, tagged):
    assert_named(named, tagged)
    run = command("export", "visits", "--barn", named, "--evidence")
    assert list(run.rows[0])[8:] == ["number", "tag", "back", "label", "stranger"]
    assert {"tag", "back", "tag+back"} <= {row["basis"] for row in run.rows}


def test_colour_frames_may_come_later_and_by_a_shells_star(command, folder, named, tmp_path):
    command("visits", without_colour(folder, tmp_path / "depth"), "--barn", "b")
    assert {row[4] for row in outcome(tmp_path / "b")} == {"no_gallery"}
    files = sorted((folder / "frames").glob("Camera*"))
    run = command("visits", *files, "--barn", "b", "--roster", folder / "roster.csv")
    assert run.code == 0 and outcome(tmp_path / "b") == outcome(named)
    assert herdmark.visits(folder / "frames", tmp_path / "b").colour_frames == 0


def test_a_bad_colour_frame_costs_no_depth_and_can_be_given_again(command, folder, named, tmp_path):
    frames = shutil.copytree(folder / "frames", tmp_path / "frames")
    (bad := min(frames.glob("*.jpg"))).write_text("sow")
    run = command("visits", frames, "--barn", "b", "--roster", folder / "roster.csv")
    assert run.code == 1 and f"{bad.name}: not a picture" in run.stderr
    assert [row[7] for row in outcome(tmp_path / "b")] == [row[7] for row in outcome(named)]
    assert herdmark.visits(folder / "frames", tmp_path / "b").colour_frames == 1


@pytest.mark.parametrize(
    ("depth", "colour"),
    [
        ("a_1_depth.png", "a_1_color.png"),
        ("a_1_Depth.PNG", "a_1_Color.JPG"),
        ("a_1.tif", "a_1_colour.jpeg"),
        ("depth_1.npy", "rgb_1.png"),
        ("a-depth-1.png", "a-color-1.png"),
    ],
)
def test_a_colour_frame_is_known_by_its_stem(depth, colour, tmp_path):
    for name in (colour, colour.replace("1", "11"), f"._{colour}"):
        (tmp_path / name).touch()
    assert ColourFrames().beside(str(tmp_path), depth) == colour


def test_a_clock_that_was_never_set_is_not_held_to_the_rosters_dates(
    folder, tagged, named, tmp_path
):
    frames = shutil.copytree(folder / "frames", tmp_path / "frames")
    for file in list(frames.glob("Camera*")):
        file.rename(file.with_name(file.name.replace("2026", "1970")))
    (tmp_path / "r.csv").write_text(
        "tag,from\n" + "".join(f"{sow},2026-01-01\n" for sow in tagged.sows)
    )
    herdmark.visits(frames, tmp_path / "b", roster=tmp_path / "r.csv")
    assert [row[2:] for row in outcome(tmp_path / "b")] == [row[2:] for row in outcome(named)]


def test_a_mirroring_camera_is_worked_out(folder, tagged, tmp_path):
    frames = shutil.copytree(folder / "frames", tmp_path / "frames")
    for file in frames.glob("*.jpg"):
        cv2.imwrite(file, cv2.imread(file)[:, ::-1])
    herdmark.visits(frames, tmp_path / "b", roster=folder / "roster.csv")
    assert_named(tmp_path / "b", tagged)


def test_a_tag_that_lies_in_the_station_names_nobody(folder, tagged, neighbour, tmp_path):
    frames = shutil.copytree(folder / "frames", tmp_path / "frames")
    for file in frames.glob("*.jpg"):
        cv2.imwrite(file, np.hstack([cv2.imread(file), neighbour]))
    herdmark.visits(frames, tmp_path / "b", roster=folder / "roster.csv")
    assert_named(tmp_path / "b", tagged)


def film(tagged, neighbour, to, late_s=0):
    """Day 1, a video for each visit. A neighbour fidgets in the right half of the picture."""
    to.mkdir()
    tags = FeederTags(tagged)
    for place, visit in enumerate(v for v in tagged.truth if day(v) == 1):
        start = datetime.fromtimestamp(visit.start + late_s, UTC)
        beside = np.roll(neighbour, -12 * place, 1)
        with VideoWriter(to / f"trough_{start:%Y-%m-%d_%H-%M-%S}.mp4") as video:
            for index, picture in enumerate(tags.pictures(visit)):
                video.write(np.hstack([picture, beside]), 2 * index)
    return to


@pytest.mark.parametrize("videos_first", [True, False])
def test_a_tied_camera_counts_only_the_tags_in_its_zone(
    videos_first, folder, tagged, neighbour, tmp_path
):
    (tmp_path / "barn.toml").write_text(
        f"[cameras.trough.zones]\nhead = {LEFT}\n"
        '[stations.Camera1]\ncamera = "trough"\nzone = "head"'
    )
    videos, depth = film(tagged, neighbour, tmp_path / "v"), without_colour(folder, tmp_path / "d")
    steps = [(herdmark.visits, depth), (herdmark.track, videos)]
    for step, given in reversed(steps) if videos_first else steps:
        step(given, tmp_path, roster=folder / "roster.csv")
    assert_named(tmp_path, tagged)
    with open_barn(tmp_path, "write") as barn:
        first, *_ = read = [v for v in barn.decisions.between() if v.claims.tag]
        assert sum(bool(visit_crops(barn, visit.encounter)) for visit in read) > len(read) / 2
        with barn.transaction:  # as the service names it, when the camera's clip has come
            barn.transaction.execute("DELETE FROM visits")
            name_visits_for_now(barn, [(first.encounter.start,) * 2], barn.gallery_before)
        assert barn.decisions.visit(first.encounter.parts[0]).claims.tag == first.claims.tag


def test_a_tied_camera_on_another_clock_names_nobody(command, folder, tagged, neighbour, tmp_path):
    (tmp_path / "barn.toml").write_text(f'[stations.Camera1]\ncamera = "trough"\nzone = {LEFT}')
    herdmark.track(film(tagged, neighbour, tmp_path / "v", late_s=16), tmp_path)
    run = command("visits", without_colour(folder, tmp_path / "d"), "--barn", ".")
    assert "in step" in run.stderr and not any(row[3] for row in outcome(tmp_path))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('camera = "trough"', "stations.north: a camera needs a zone"),
        ('camera = "trough"\nzone = "head"', "its camera has no zone 'head'"),
        ("zone = [[0, 0], [1, 1]]", "stations.north.zone: List should have at least 3"),
    ],
)
def test_a_bad_tie_names_its_cause(settings, cause, tmp_path):
    (tmp_path / "barn.toml").write_text(f"[stations.north]\n{settings}")
    with pytest.raises(herdmark.HerdmarkError, match=cause):
        herdmark.visits([], tmp_path)
