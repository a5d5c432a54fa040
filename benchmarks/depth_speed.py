"""Time `herdmark visits` beside the TARA authors' preprocessing, and time a recalibration."""

import argparse
import shutil
import subprocess
import time
from dataclasses import replace
from functools import partial
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import timed

from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.gathering import gather
from herdmark.workflows.feeders.simulating import simulated_shots, write_simulation
from herdmark.workflows.feeders.visits import settle
from herdmark.workflows.watching import Watcher

FOLDER = Path("build/benchmark/feeder")


def day_of_sixty_sows() -> tuple[int, float]:
    """The second day's visits, and the seconds to name them, recalibrate and store the outcome."""
    simulation = FeederBarn(replace(Plan(), sows=60, days=2, frames=6, width_px=320))
    visits = simulation.truth
    with TemporaryDirectory() as folder, open_barn(Path(folder), "create") as barn:
        for day in range(2):
            simulation.truth = [v for v in visits if (v.start - FIRST_DAY) // DAY_S == day]
            gather(barn, simulated_shots(simulation), Watcher())
            start = time.perf_counter()
            settle(barn, simulation.log())
        return len(simulation.truth), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True)
    options = parser.parse_args()
    frames, log, barn = FOLDER / "frames", FOLDER / "log.csv", FOLDER / "barn"
    if not log.exists():  # in a process of its own, since a child's peak memory includes ours
        writer = Process(target=write_simulation, args=(FeederBarn(Plan()), FOLDER))
        writer.start()
        writer.join()
    count = sum(1 for _ in frames.glob("*.png"))
    empty = partial(shutil.rmtree, barn, ignore_errors=True)
    seconds, megabytes = timed("visits", frames, "--barn", barn, "--log", log, before=empty)
    command = [options.peer_python, Path(__file__).with_name("depth_peer.py"), frames]
    rate, peer = count / seconds, float(subprocess.check_output(command, text=True).split()[-1])

    print(f"{count} simulated frames of 640x360")
    print(f"herdmark visits, start-up included {rate:6.1f} frames/s, {megabytes:.0f} MB")
    print(
        f"Open3D preprocessing alone         {peer:6.1f} frames/s; "
        f"herdmark is {rate / peer:.1f}x as fast"
    )
    print(
        "a day of 60 sows: {} visits named and recalibrated in {:.1f} s".format(
            *day_of_sixty_sows()
        )
    )


if __name__ == "__main__":
    main()
