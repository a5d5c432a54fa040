"""`--workers` and `--cluster` give what one process gives."""

import os
import shutil
import signal
from threading import Thread

import pytest
from extras import needed
from loopback import until

import herdmark


@pytest.fixture(scope="module")
def archive(busy_film, tmp_path_factory):
    """Files that overlap, a copy of one, and one that is broken."""
    folder = tmp_path_factory.mktemp("archive")
    for name in ("pen1_2026-01-07_08-00-00", "pen1_2026-01-07_08-00-50", "x/pen1_20260107_080050"):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(busy_film, folder / f"{name}.mp4")
    (folder / "pen1_2026-01-07_07-00-00.mp4").write_text("not a video")
    return folder


class Lenient(herdmark.Watcher):
    def failed(self, error):
        pass


def tracked(paths, barn, **how):
    done = herdmark.track(paths, barn, fps=1, watcher=Lenient(), **how)
    tables = herdmark.stored_positions, herdmark.stored_reads, herdmark.stored_gaps
    return done, [list(table(barn)) for table in tables]


@pytest.fixture(scope="module")
def alone(archive, tmp_path_factory):
    done, tables = tracked(archive, tmp_path_factory.mktemp("alone"))
    assert (done.known_videos, [gap.kind for gap in tables[2]]) == (1, ["unreadable", "overlap"])
    return done, tables


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with needed("distributed").LocalCluster(n_workers=2, **options) as running:
        yield running


def test_workers_track_as_one_process_does(archive, alone, tmp_path):
    assert tracked(archive, tmp_path, workers=2) == alone
    assert tracked(archive, tmp_path, workers=2)[1] == alone[1]


def test_one_file_is_shared_among_the_workers(busy_film, tmp_path):
    assert tracked(busy_film, tmp_path / "a", workers=2) == tracked(busy_film, tmp_path / "b")


def test_a_cluster_outlasts_a_killed_worker(archive, alone, cluster, tmp_path):
    killed = []

    def kill_one():
        workers = cluster.scheduler.workers
        busy = until(lambda: [w for w in list(workers.values()) if w.executing or w.processing])
        os.kill(busy[0].pid, signal.SIGKILL)
        killed.append(busy[0].address)

    (killer := Thread(target=kill_one)).start()
    assert tracked(archive, tmp_path, cluster=cluster.scheduler_address) == alone
    killer.join()
    assert killed[0] not in cluster.scheduler.workers


def test_visits_are_the_same_on_workers_and_on_a_cluster(
    recorded, finished_barn, cluster, command, tmp_path
):
    for option in ("--workers=2", f"--cluster={cluster.scheduler_address}"):
        barn, log = tmp_path / option[2:9], recorded / "log.csv"
        assert (
            command("visits", recorded / "frames", "--barn", barn, "--log", log, option).code == 0
        )
        assert list(herdmark.stored_visits(barn)) == list(herdmark.stored_visits(finished_barn))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--workers=0"], "1 to 512 workers"),
        (["--workers=2", "--cluster=x"], "not both"),
        (["--cluster=nonsense://"], "Dask scheduler"),
    ],
)
def test_a_bad_choice_of_workers_makes_no_barn(options, cause, busy_film, command, tmp_path):
    run = command("track", busy_film, "--barn", "barn", *options)
    assert (run.code, cause in run.stderr, (tmp_path / "barn").exists()) == (1, True, False)
