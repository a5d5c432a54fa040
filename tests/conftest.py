import csv
import io
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import pytest
from hypothesis import settings

from herdmark.synth.pen_video import PenVideo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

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
