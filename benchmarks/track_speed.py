"""Time `herdmark track` on a rendered pen at 1080p and 20 frames/s, and on ten times as much."""

import argparse
import os
import shutil
from functools import partial
from multiprocessing import Process
from pathlib import Path

from timing import timed

from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.workflows.pens.filming import film_pen

FOLDER, SECONDS = Path("build/benchmark/track"), 120


def render(video: Path) -> None:
    unfinished = video.with_stem("unfinished")
    film_pen(BusyPen(PenPlan([str(tag) for tag in range(26, 50)], SECONDS)), unfinished, 20)
    unfinished.replace(video)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not (video := FOLDER / "pen.mp4").exists():
        writer = Process(target=render, args=(video,))  # a child's peak memory includes ours
        writer.start()
        writer.join()
    for count in (1, 10):
        films, barn = FOLDER / f"{count} files", FOLDER / "barn"
        shutil.rmtree(films, ignore_errors=True)
        films.mkdir()
        for minute in range(0, count * SECONDS // 60, SECONDS // 60):
            os.link(video, films / f"pen_2026-03-02_08-{minute:02}-00.mp4")
        empty = partial(shutil.rmtree, barn, ignore_errors=True)
        seconds, megabytes = timed("track", films, "--barn", barn, before=empty)
        print(
            f"{count * SECONDS // 60:2} minutes of 24 pigs: {seconds:5.1f} s, "
            f"{count * SECONDS / seconds:.1f} times real time, {megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
