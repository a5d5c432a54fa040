"""The service with depth stations: the RealSense SDK, folders, Mosquitto, kills and a full disk."""

import resource
import shutil
import signal
import time
from datetime import datetime
from threading import Event

import numpy as np
import psutil
import pytest
from extras import needed
from loopback import Served, until
from software_camera import SERIAL, UNIT_M, write_recording

import herdmark
from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.live import folder_station
from herdmark.live.status import Status
from herdmark.live.visit_keeper import VisitKeeper
from herdmark.metrics.visits import Truth, score_visits
from herdmark.sources.realsense import device_frames
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.gathering import gather
from herdmark.workflows.feeders.recalibrating import decide_days, deciding_days
from herdmark.workflows.feeders.simulating import simulated_shots
from herdmark.workflows.feeders.station_feed import StationFeed
from herdmark.workflows.feeders.visits import settle

LAST_DAY = FIRST_DAY + 2 * DAY_S


@pytest.fixture(scope="module")
def herd():
    return FeederBarn(
        Plan(sows=5, stations=1, days=3, visits_a_day=6, frames=9, width_px=320, clocks_set=True)
    )


@pytest.fixture(scope="module")
def shots(herd):
    return list(simulated_shots(herd))


@pytest.fixture(scope="module")
def two_days(herd, shots, tmp_path_factory):
    with open_barn(folder := tmp_path_factory.mktemp("two") / "barn", "create") as barn:
        gather(barn, (shot for shot in shots if shot.time < LAST_DAY), herdmark.Watcher())
        settle(barn, herd.log())
    return folder


@pytest.fixture
def enrolled(two_days, tmp_path):
    return shutil.copytree(two_days, tmp_path / "barn")


def test_visits_are_named_as_they_end_and_the_night_keeps_them(herd, shots, enrolled):
    with open_barn(enrolled, "write") as barn:
        feed, keeper, told = StationFeed(barn, "Camera1"), VisitKeeper(barn), {}
        frames = {shot.time: shot for shot in shots if shot.time > LAST_DAY}
        for now in sorted({at + wait for at in frames for wait in (0, 2, 4)}):
            if now in frames:
                feed.add(frames[now])
                feed.look_for_a_change()
            feed.nothing_before(now + 2)
            while barn.chores.of("visits"):
                keeper.step()
                for visit in barn.decisions.between(datetime.fromtimestamp(now).date()):
                    told.setdefault(visit.encounter.end, now)
        for _ in range(2):
            last_day = barn.decisions.between(datetime.fromtimestamp(LAST_DAY).date())
            score = score_visits(last_day, Truth(herd.truth), herd.sows)
            assert (score.wrong, score.strangers_named) == (0, 0)
            assert score.right >= 28
            decide_days(barn)
    ends = [visit.encounter.end for visit in last_day]
    assert any(
        b.start - a.end <= 2 for a, b in zip(herd.truth[-36:], herd.truth[-35:], strict=False)
    )
    assert sum(told.get(end, end + 99) - end <= 8 for end in ends) >= len(ends) - 1


def test_frames_that_come_during_a_recalibration_are_not_forgotten(shots, enrolled):
    with open_barn(enrolled, "write") as barn:
        with barn.transaction:
            barn.evidence.reopen()
        days, late = deciding_days(barn), [shot for shot in shots if shot.time > LAST_DAY][:5]
        next(days)
        gather(barn, late, herdmark.Watcher())
        list(days)
        assert barn.evidence.undecided_from == pytest.approx(late[0].time, abs=4)


def test_a_camera_is_found_by_its_serial_number_and_read_through_a_pipeline(shots, tmp_path):
    context, depth = needed("pyrealsense2").context(), shots[0].load()
    blue = np.full((90, 160, 3), (200, 20, 20), np.uint8)
    stamps = [1000 * FIRST_DAY + 33 * place for place in range(60)]
    write_recording(path := tmp_path / "camera.db3", [depth] * 60, stamps, colours=[blue] * 60)
    playback = context.load_device(str(path))
    with pytest.raises(herdmark.HerdmarkError, match=f"expected RealSense 12, but found {SERIAL}"):
        next(device_frames("12", context))
    seen, colour = next(device_frames(SERIAL, context))
    del playback  # the context knows it only while it is held
    assert (colour == blue).all()
    assert seen.unit_m == pytest.approx(UNIT_M)
    assert (seen.values == depth.values * 4).all()


def test_a_visit_at_a_realsense_reaches_the_broker_and_a_hang_is_mended(herd, enrolled, broker):
    needed("pyrealsense2")
    true = next(v for v in herd.truth if v.start > LAST_DAY and v.animal in herd.sows)
    frames = [depth for _, depth in herd.frames(true)][:5]
    stamps = [1000 * (FIRST_DAY + second) for second in (0, 2, 4, 6, 8, 600)]
    write_recording(enrolled / "feeder.db3", [*frames, frames[0]], stamps)
    station = '[stations.north]\nsource = "feeder.db3"\n'
    (enrolled / "barn.toml").write_text(station + broker.settings())

    def heard():
        return [body for _, topic, body in broker.heard if topic == "herdmark/visits/north"]

    with Served(enrolled) as served:
        (visit, *_) = until(heard)
        assert (visit["animal"], visit["frames"], visit["revision"]) == (true.animal, 5, 1)
        served.post(f"/api/visits/{visit['id'].rpartition('/')[2]}/name", animal="Berta")
        until(lambda: len(heard()) > 1)
        assert [heard()[1][key] for key in ("id", "revision", "animal")] == [
            visit["id"],
            2,
            "Berta",
        ]

        (capture,) = [p for p in served.processes() if "herdmark.live.capture" in p.cmdline()]
        capture.suspend()
        until(lambda: served.state("north") == "down", 20)
        until(served.is_well, 20)
        assert not capture.is_running()
    assert "no frames" in list(herdmark.stored_gaps(enrolled))[-1].note


def test_a_watched_folder_outlasts_the_broker_a_full_disk_and_a_kill(
    recorded, finished_barn, broker, tmp_path
):
    (barn := tmp_path / "barn").mkdir()
    (folder := tmp_path / "frames").mkdir()
    shutil.copy(recorded / "frames/intrinsics.json", folder)
    stations = "".join(f'[stations.Camera{n}]\nsource = "../frames"\n' for n in (1, 2))
    (barn / "barn.toml").write_text(stations + broker.settings())
    files = sorted(recorded.glob("frames/*.png"), key=lambda file: file.name[8:])

    def drop(some):
        for file in some:
            shutil.copy(file, folder)

    def frames():
        return sum(visit.frames for visit in herdmark.stored_visits(barn))

    with Served(barn) as served:
        drop(files[:100])
        until(lambda: broker.latest("visits") and served.is_well())
        broker.kill()
        until(lambda: served.state("mqtt") == "down")
        assert served.is_well()

        before, limit = frames(), resource.RLIMIT_FSIZE
        for process in served.processes()[1:]:
            process.rlimit(limit, (1, resource.RLIM_INFINITY))  # every write now fails
        drop(files[100:200])
        until(lambda: not served.is_well())
        assert frames() >= before
        assert served.web.get("/animals").status_code == 200
        for process in served.processes()[1:]:
            process.rlimit(limit, (resource.RLIM_INFINITY,) * 2)
        until(lambda: served.is_well() and frames() > 150)

        drop(files[200:])
        time.sleep(2)
        family = served.processes()
        served.kill(signal.SIGKILL)
        until(lambda: not any(alive(process) for process in family), 5)
        served.start()
        log = (recorded / "log.csv").read_bytes()
        until(lambda: frames() == sum(v.frames for v in herdmark.stored_visits(finished_barn)))
        served.web.put("/api/log/file", content=log).raise_for_status()

        def names(visits):
            return sorted((v.start.timestamp(), v.station, v.animal or "") for v in visits)

        def told():
            return sorted(
                (datetime.fromisoformat(v["start"]).timestamp(), v["station"], v["animal"] or "")
                for v in broker.latest("visits").values()
            )

        def stored():
            return [(round(at, 3), *rest) for at, *rest in names(herdmark.stored_visits(barn))]

        wanted = [row[1:] for row in names(herdmark.stored_visits(finished_barn))]
        until(lambda: [row[1:] for row in stored()] == wanted)
        broker.start()
        until(lambda: told() == stored())


def test_a_folder_whose_frames_stop_for_over_a_day_has_one_gap(recorded, tmp_path):
    (folder := tmp_path / "frames").mkdir()
    (tmp_path / "barn.toml").write_text('zone = "UTC"\n[stations.north]\nsource = "frames"\n')
    shutil.copy(recorded / "frames/intrinsics.json", folder)
    frame = min(recorded.glob("frames/*.png"))
    for moment in ("01_08-00-00", "02_07-00-00", "04_09-00-00"):
        shutil.copy(frame, folder / f"north_2026-03-{moment}.png")
    status, stop = Status("station", "north"), Event()
    status.well = lambda: status.frames == 3 and stop.set()
    with open_barn(tmp_path, "create") as barn:
        folder_station.run(barn, status, stop)
        (gap,) = herdmark.stored_gaps(tmp_path)
        StationFeed(barn, "north").note_gap(gap.start.timestamp(), gap.end.timestamp(), gap.note)
    assert (gap.camera, gap.start.day, gap.seconds) == ("north", 2, 50 * 3600)
    assert list(herdmark.stored_gaps(tmp_path)) == [gap]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
