"""Make the simulated inputs of `scaling.py`, each small and ten times as large. They take 6 GB."""

import csv
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import av
import cv2
import numpy as np

import herdmark
from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.simulating import write_simulation
from herdmark.workflows.pens.naming_blocks import stale_blocks

FOLDER, SECONDS = Path("build/benchmark/scaling"), 40
FILMS = {
    "720p": (720, 20, "libx264"), "1080p": (1080, 20, "libx264"), "4K": (2160, 20, "libx264"),
    "H.265": (1080, 20, "libx265"), "1 fps": (1080, 1, "libx264"), "60 fps": (1080, 60, "libx264"),
}  # fmt: skip
SOWS, LOG_ROWS, DAYS = (50, 500), (100_000, 1_000_000), (1, 10)


def films(folder: Path) -> None:
    pen = BusyPen(PenPlan([str(tag) for tag in range(26, 50)], SECONDS, seed=77))
    with ExitStack() as stack:
        streams = []
        for name, (height, fps, codec) in FILMS.items():
            options = {"preset": "veryfast", "crf": "24", "g": str(2 * fps)}
            if codec == "libx265":
                options["x265-params"] = "log-level=none"
            film = stack.enter_context(av.open(folder / f"{name}.mp4", "w"))
            size = {"width": height * 16 // 9, "height": height}
            streams.append((film, film.add_stream(codec, fps, options, **size), 60 // fps))
        for index in range(SECONDS * 60):
            image, _ = pen.frame(index / 60)
            for film, stream, _ in (own for own in streams if index % own[2] == 0):
                frame = cv2.resize(image, (stream.codec_context.width, stream.codec_context.height))
                film.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "bgr24")))
        for film, stream, _ in streams:
            film.mux(stream.encode())


def feeders(folder: Path) -> None:
    """200 depth frames for each sow, over five days, and logs that reach far back before them."""
    for sows, rows in zip(SOWS, LOG_ROWS, strict=True):
        plan = Plan(sows=sows, stations=sows // 25, days=5, visits_a_day=4, frames=10, width_px=424)
        barn, rng = FeederBarn(replace(plan, seed=77)), np.random.default_rng(77)
        write_simulation(barn, own := folder / str(sows))
        header, *known = csv.reader((own / "log.csv").read_text().splitlines())
        starts = FIRST_DAY - np.cumsum(rng.integers(1, 2 * DAY_S // (10 * sows), rows))[::-1] - 600
        with (own / "long-log.csv").open("w", newline="") as file:
            (log := csv.writer(file)).writerow(header)
            for start, length, row in zip(
                starts[len(known) :].tolist(),
                rng.integers(5, 90, rows).tolist(),
                rng.integers(len(known), size=rows).tolist(),
                strict=False,
            ):
                times = (datetime.fromtimestamp(at, UTC) for at in (start, start + length))
                log.writerow(
                    [*known[row][:2], *(f"{at:%Y-%m-%d %X}" for at in times), length / 250]
                )
            log.writerows(known)


def pens(folder: Path) -> None:
    """Barns in which one tracked film repeats for whole days."""
    os.link(FOLDER / "films/1080p.mp4", film := folder / "pen.mp4")
    herdmark.track(film, folder / "once")
    with open_barn(folder / "once", "read") as once:
        (video,), size = once.videos.every(), once.videos.size("pen")
        clips = list(once.clips.between("pen"))
    for days in DAYS:
        with open_barn(folder / str(days), "create") as barn, barn.transaction:
            barn.videos.add_camera("pen", size, None)
            for start in np.arange(FIRST_DAY, FIRST_DAY + days * DAY_S, SECONDS).tolist():
                if start % 3600 == 0:
                    hour = barn.videos.add(
                        replace(video, start=start, end=start + 3600), "", "", ""
                    )
                for clip in clips:
                    barn.clips.add(hour, clip.clip.shifted(start), {})
                    (bridges := clip.naming.bridges.copy())["times"] += start
                    added = replace(clip, row={"key": barn.clips.last_key()})
                    barn.clips.set_naming(added, replace(clip.naming, bridges=bridges))
            for block in stale_blocks(barn):
                barn.clips.set_block("pen", block.number, (block.given, ""), clip.naming.animals)


def make(job: Callable[[Path], None]) -> None:
    if not (folder := FOLDER / job.__name__).exists():
        shutil.rmtree(unfinished := folder.with_suffix(".unfinished"), ignore_errors=True)
        unfinished.mkdir(parents=True)
        job(unfinished)
        unfinished.replace(folder)


if __name__ == "__main__":
    for job in (films, feeders, pens):
        make(job)
