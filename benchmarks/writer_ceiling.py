"""What an hour of video costs a worker and the one writer, and so how many workers it can feed."""

import argparse
import os
import pickle
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path

from track_speed import FOLDER, SECONDS, render

import herdmark
from herdmark.workflows.barn import open_barn
from herdmark.workflows.pens.naming_blocks import name_blocks
from herdmark.workflows.pens.placing import listed_videos
from herdmark.workflows.pens.taking_video import Intake, Method
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.pools import Pool

HOURS, ARCHIVE_HOURS, PENS, CORES = 9, 26_000, 6, 64


class Instant(Executor):
    """Endless workers: the first file's evidence is at once that of every file."""

    evidence, work_s = b"", 0.0

    def submit(self, work: Callable, item: object) -> Future:
        if not self.evidence:
            began = time.perf_counter()
            self.evidence = pickle.dumps(work(item))
            self.work_s = time.perf_counter() - began
        (future := Future()).set_result(pickle.loads(self.evidence))
        return future


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not (video := FOLDER / "pen.mp4").exists():
        render(video)
    shutil.rmtree(films := FOLDER / "archive", ignore_errors=True)
    films.mkdir()
    for minute in range(0, HOURS * 60, SECONDS // 60):
        os.link(video, films / f"pen_2026-03-02_{minute // 60:02}-{minute % 60:02}-00.mp4")
    workers, watcher = Instant(), herdmark.Watcher()
    with open_barn(Path(films, "barn"), "create") as barn:
        began = time.perf_counter()
        files = listed_videos([films], barn.settings, barn.zone, None, watcher)
        Intake(barn, Method(Pipeline()), watcher, one_camera=False).take(files, Pool(workers, 1))
        storing_s = (time.perf_counter() - began - workers.work_s) / HOURS
        began = time.perf_counter()
        name_blocks(barn)
        naming_s = (time.perf_counter() - began) / HOURS
    worker_s = workers.work_s * 3600 / SECONDS
    print(
        f"an hour: {worker_s:.0f} s of work, {storing_s:.1f} s to store, {naming_s:.1f} s to name"
    )
    print(f"the writer keeps up with {worker_s / storing_s:.0f} workers")
    naming_s /= PENS  # each has a worker
    taking_h, naming_h = (
        ARCHIVE_HOURS * seconds / 3600 for seconds in (max(worker_s / CORES, storing_s), naming_s)
    )
    print(
        f"{ARCHIVE_HOURS} hours on {CORES} cores: {taking_h:.0f} h, then {naming_h:.0f} h to name"
    )


if __name__ == "__main__":
    main()
