"""The service with cameras: MediaMTX, Mosquitto and folders."""

import gc
import shutil
import signal
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from threading import Event

import numpy as np
import psutil
import pytest
from extras import needed_program
from loopback import PASSWORD, MediaMtx, Served, Streamer, until

import herdmark
from herdmark.formats.settings_file import CameraSettings, LiveSettings, Settings
from herdmark.formats.video_file import VideoWriter
from herdmark.live import retention
from herdmark.live.queueing import latest
from herdmark.live.status import Status
from herdmark.live.stream_camera import Recorder
from herdmark.networks.runtime import WEIGHTS, OnnxModel
from herdmark.sources.reels import reels
from herdmark.sources.streams import Take, escaped, takes
from herdmark.workflows.barn import open_barn

TAGS = {str(tag) for tag in range(26, 31)}


@pytest.fixture
def rtsp(tmp_path):
    needed_program("mediamtx")
    with MediaMtx(tmp_path) as server:
        yield server


@pytest.fixture
def small(tmp_path):
    with VideoWriter(path := tmp_path / "small.mp4", g="5") as video:
        for index in range(25):
            video.write(np.full((270, 480, 3), 5 * index, np.uint8), index / 5)
    return path


def new_barn(folder, settings):
    (folder := folder / "barn").mkdir()
    (folder / "barn.toml").write_text(settings)
    return folder


def test_a_stream_is_named_and_outlasts_a_stall_a_new_size_and_a_stop(
    rtsp, broker, busy_film, small, tmp_path
):
    camera = f'[cameras."pen/#1"]\nsource = "{rtsp.address("a")}"\n'
    barn, began = new_barn(tmp_path, camera + broker.settings()), time.time()
    with Streamer(rtsp, "a", busy_film) as streamer, Served(barn) as served:
        assert not served.is_well()
        until(served.is_well)
        served.web.put("/api/roster", json=[{"tag": tag} for tag in TAGS]).raise_for_status()
        seen = until(lambda: [a for s in broker.latest("sightings").values() for a in s["animals"]])
        assert {animal["animal"] for animal in seen} <= TAGS
        streamer.paused = True
        until(lambda: served.state("pen/#1") == "down", 20)
        assert served.web.get("/health").status_code == 503
        assert "stalled" in served.web.get("/").text
        streamer.video, streamer.paused = small, False
        until(served.is_well, 30)
        shown = "".join(
            served.web.get(page).raise_for_status().text
            for page in ("/", "/cameras", "/health", "/metrics", "/api/export?table=gaps")
        )
        time.sleep(2)
        stopped, family = time.time(), served.processes()
        assert served.kill(signal.SIGTERM) == 0
        assert not psutil.wait_procs(family, 5)[1]

    (gap,) = herdmark.stored_gaps(barn)
    assert (gap.kind, gap.note, gap.seconds < 30) == ("offline", "the stream stalled", True)
    with open_barn(barn, "read") as opened:
        first, second = opened.videos.every()
    assert began - 1 < first.start < began + 10
    assert second.end == pytest.approx(stopped, abs=1.5)  # the last seconds were stored too
    topics = {topic for _, topic, _ in broker.heard}
    assert {"herdmark/sightings/pen%2F%231", "herdmark/availability/cameras/pen%2F%231"} <= topics
    states = [body["state"] for _, topic, body in broker.heard if "/cameras/" in topic]
    assert states.index("well") < len(states) - 1 - states[::-1].index("down")
    assert not [b for _, topic, b in broker.heard if topic.endswith("service")][-1]["available"]
    herdmark.export_tracks(barn, "positions", table := tmp_path / "p.csv", provenance=True)
    everything = shown + served.log.read_text() + table.read_text() + repr(broker.heard)
    stored = b"".join(file.read_bytes() for file in barn.glob("barn.sqlite*"))
    assert "s3cret" not in everything
    assert b"s3cret" not in stored
    assert herdmark.export_dataset(barn, frames=1).is_dir()  # from a still


def test_a_stream_whose_frames_are_reordered_keeps_their_times(rtsp, tmp_path):
    with VideoWriter(film := tmp_path / "reordered.mp4", g="10", bf="3", b_strategy="0") as video:
        for index in range(100):
            video.write(np.full((120, 160, 3), index, np.uint8), index / 10)
    with Streamer(rtsp, "a", film):
        time.sleep(1)
        reel = next(takes(rtsp.address("a"), lambda: False)).reel
    stamps = [packet.pts for packet in reel.packets]
    assert stamps != sorted(stamps)
    times = [picture.time_s for picture in reel.pictures(pytest.fail)]
    assert times == pytest.approx(np.arange(30) / 10, abs=1e-3)


def test_doctor_tries_each_device_and_keeps_passwords_to_itself(rtsp, busy_film, command, tmp_path):
    wrong = rtsp.address("a").replace(PASSWORD, "s3cret-not")
    sources = {"good": rtsp.address("a"), "locked": wrong, "gone": "nowhere"}
    new_barn(tmp_path, "".join(f'[cameras.{n}]\nsource = "{s}"\n' for n, s in sources.items()))
    with Streamer(rtsp, "a", busy_film):
        time.sleep(1)
        run = command("doctor", "--barn", "barn")
    assert run.code == 1
    for line in (
        *("ok   camera good: 960x540 at 5 frames/s; ", "fail camera locked: the stream"),
        *("nowhere: no such folder", " clock: ", " disk: ", " processor: "),
    ):
        assert line in run.stdout
    assert "s3cret" not in run.stdout + run.stderr
    assert not (tmp_path / "barn/barn.sqlite").exists()


def test_a_watched_folder_gives_what_track_gives(busy_film, whole_barn, tmp_path):
    barn = new_barn(tmp_path, '[cameras.pen1]\nsource = "in coming"\n')
    (folder := barn / "in coming").mkdir()
    with Served(barn) as served:
        until(lambda: served.state("pen1") == "down")
        (folder / "pen1_2026-01-07_07-00-00.mp4").write_text("not a video")
        shutil.copy(busy_film, folder)
        wanted = [row[3:] for row in herdmark.stored_positions(whole_barn)]
        until(lambda: [row[3:] for row in herdmark.stored_positions(barn)] == wanted, 90)
        assert served.is_well()
    assert [gap.kind for gap in herdmark.stored_gaps(barn)] == ["unreadable"]


def recorded(folder, film, starts, **settings):
    """A barn that got the film's first reel as a stream, once for each start and hurry."""
    status, own = Status("camera", "pen"), {"pen": CameraSettings(source="rtsp://127.0.0.1/a")}
    with open_barn(folder, "create", settings=Settings(cameras=own, **settings)) as barn:
        recorder = Recorder(barn, status)
        for start, hurry in starts:
            if start is None:
                recorder.drop(Take(0, next(reels(film))))
            else:
                recorder.add(Take(start, next(reels(film))), hurry=hurry)
        clips = barn.clips.between("pen", named=False)
        return status, [len(clip.pigs.frames) for clip in clips]


def test_under_overload_it_analyses_fewer_frames_and_says_so(busy_film, tmp_path):
    at = 1.8e9
    status, frames = recorded(tmp_path, busy_film, [(at, False), (None, 0), (at + 40, True)])
    assert frames[0] > frames[1] == 20
    assert (status.state, status.dropped) == ("overloaded", 100)
    (gap,) = herdmark.stored_gaps(tmp_path)
    assert (gap.seconds, "too slow" in gap.note) == (20, True)


def test_a_new_size_within_one_connection_is_recorded(busy_film, small, tmp_path):
    with open_barn(tmp_path, "create") as barn:
        recorder = Recorder(barn, Status("camera", "pen"))
        recorder.add(Take(1.8e9, next(reels(small))))
        recorder.add(Take(1.8e9 + 5, next(reels(busy_film))), hurry=True)
    (gap,) = herdmark.stored_gaps(tmp_path)
    assert gap.note == "the picture's size changed to 960x540"
    assert max(row.left for row in herdmark.stored_positions(tmp_path)) > 480


def test_a_clock_that_goes_back_doubles_nothing(busy_film, tmp_path):
    at = 1.8e9
    recorded(tmp_path, busy_film, [(at, True), (at + 10, True)])
    with pytest.raises(herdmark.HerdmarkError, match="clock"):
        recorded(tmp_path, busy_film, [(at + 1, True)])
    with open_barn(tmp_path, "read") as barn:
        clips = list(barn.clips.between("pen", named=False))
    assert [a.end <= b.start + 1e-3 for a, b in pairwise(clips)] == [True]


def test_the_queue_keeps_the_latest_and_then_raises_the_sources_error():
    dropped, filled = [], Event()

    def source(stop):
        yield from range(10)
        filled.set()
        raise OSError("gone")

    taken = []
    with pytest.raises(OSError, match="gone"):
        for item, _ in latest(source, Event(), 2, dropped.append):
            filled.wait()
            taken.append(item)
    assert taken[-2:] == [8, 9]
    assert len(taken) <= 3
    assert sorted(taken + dropped) == list(range(10))


def test_a_source_that_fails_leaves_nothing_for_the_cycle_collector(request):
    def source(stop):
        yield np.zeros(9)
        raise OSError("gone")

    def run():
        for item, _ in latest(source, Event(), 2, pytest.fail):
            held.append(weakref.ref(item))

    held = []
    gc.disable()
    request.addfinalizer(gc.enable)
    with suppress(OSError):
        run()
    until(lambda: held[0]() is None, 2)


def test_cameras_that_start_together_share_each_network_until_it_changes(tmp_path):
    path = shutil.copy(WEIGHTS / "finder.onnx", tmp_path / "own.onnx")
    with ThreadPoolExecutor(6) as pool:
        models = list(pool.map(OnnxModel, [path] * 6))
    assert len({id(model.session) for model in models}) == 1
    shutil.copy(WEIGHTS / "reader.onnx", path)
    assert OnnxModel(path).session.get_outputs()[0].name == "columns"


def test_only_pictures_from_the_live_time_expire(busy_film, tmp_path, monkeypatch):
    at, day = 1.8e9, 86_400
    recorded(tmp_path, busy_film, [(at - 400 * day, True), (at + 600, True), (at + 99 * day, True)])
    settings = Settings(cameras={"pen": CameraSettings(source="in")}, live=LiveSettings())
    with open_barn(tmp_path, "write", settings=settings) as barn:
        for now in (at, at + 100 * day):
            monkeypatch.setattr(retention.time, "time", lambda now=now: now)
            retention.forget_old_pictures(barn)
        clips = list(barn.clips.between("pen", named=False))
        assert [bool(barn.clips.crops(clip)) for clip in clips] == [True, False, True]
        assert barn.stills.times("pen", 0, 2 * at) == [at + 99 * day]
        assert all(clip.clip.sightings for clip in clips)


@pytest.mark.parametrize("typed", ["a@b#c/d%", "a%40b%23c%2Fd%25"])
def test_a_password_may_be_pasted_as_it_is(typed):
    assert escaped(f"RTSP://me:{typed}@cam:554/s?x=1") == "rtsp://me:a%40b%23c%2Fd%25@cam:554/s?x=1"


@pytest.mark.parametrize(
    "source", ["http://me:s3cret@cam/s", "rtsp:/me:s3cret@cam/s", "me:s3cret@cam/s"]
)
def test_a_mistyped_address_is_refused_without_being_repeated(source, command, tmp_path):
    new_barn(tmp_path, f'[cameras.pen]\nsource = "{source}"\n')
    run = command("serve", "--barn", "barn")
    assert (run.code, "rtsp://" in run.stderr, "s3cret" in run.stderr) == (1, True, False)
