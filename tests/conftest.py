import csv
import io
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import pytest
from extras import needed_program
from hypothesis import settings
from loopback import Mosquitto

import herdmark
from herdmark.core.plan import Plan
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.synth.feeder import FeederBarn
from herdmark.synth.pen_video import PenVideo
from herdmark.workflows.feeders.simulating import write_simulation
from herdmark.workflows.pens.filming import film_pen

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

os.environ["TZ"] = "UTC"

NUMBERS = ("22", "16", "91", "007", "38", "4725")


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.stdout)))


@pytest.fixture
def command(tmp_path):
    """Runs the installed command in the test's own folder."""

    def run(*arguments):
        program = Path(sys.executable).with_name("herdmark")
        done = subprocess.run(
            [program, *map(str, arguments)], capture_output=True, text=True, cwd=tmp_path
        )
        assert "Traceback" not in done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def pen():
    return PenVideo(NUMBERS, (960, 640), tag_px=36, seed=1)


@pytest.fixture(scope="session")
def scene():
    """One frame of a pen, and its true tags."""
    return PenVideo(NUMBERS, (960, 640), tag_px=36, seed=1).frame(0, 0)


@pytest.fixture
def picture(scene, tmp_path):
    path = tmp_path / "pen.png"
    cv2.imwrite(path, scene[0])
    return path


@pytest.fixture(scope="session")
def sows():
    """Five sows and a stranger at two stations for three days, with the clocks unset."""
    return FeederBarn(
        Plan(sows=5, stations=2, days=3, visits_a_day=4, frames=7, width_px=320, seed=3)
    )


@pytest.fixture(scope="session")
def recorded(sows, tmp_path_factory):
    """A folder with the sows' `frames`, and `log.csv` for their first day."""
    folder = tmp_path_factory.mktemp("recorded")
    write_simulation(sows, folder)
    return folder


@pytest.fixture(scope="session")
def finished_barn(recorded, tmp_path_factory):
    folder = tmp_path_factory.mktemp("barn")
    herdmark.visits(recorded / "frames", folder, log=recorded / "log.csv")
    return folder


@pytest.fixture(scope="session")
def busy_film(tmp_path_factory):
    """A minute of five tagged pigs."""
    path = tmp_path_factory.mktemp("film") / "pen1_2026-01-07_08-00-00.mp4"
    tags = [str(tag) for tag in range(26, 31)]
    film_pen(BusyPen(PenPlan(tags, 80, (960, 540), legible=0.5, tag_px=28)), path, 5, 20)
    return path


@pytest.fixture(scope="session")
def whole_barn(finished_barn, busy_film, tmp_path_factory):
    """The recorded sows, and the film. Copy it before changing it."""
    folder = shutil.copytree(finished_barn, tmp_path_factory.mktemp("whole") / "barn")
    herdmark.track(busy_film, folder)
    return folder


@pytest.fixture
def broker(tmp_path):
    needed_program("mosquitto")
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.fixture
def barn(finished_barn, tmp_path):
    """A barn of the recorded sows that a test may change."""
    return shutil.copytree(finished_barn, tmp_path / "barn")
