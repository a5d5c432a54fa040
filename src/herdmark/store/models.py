"""The models that a barn has trained: a folder for each training, under `models/`.

A folder takes its final name in one step, so a killed training installs nothing.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from herdmark.core.errors import BusyBarnError

_NAME = re.compile(r"(\d+)-([a-z]+)(?:\.(rejected|undone))?")


@dataclass(frozen=True)
class Training:
    number: int
    stage: str
    state: str
    """installed, rejected or undone."""
    folder: Path


class Models:
    def __init__(self, barn: Path) -> None:
        self._folder = barn / "models"

    def history(self) -> list[Training]:
        """Oldest first."""
        named = ((_NAME.fullmatch(path.name), path) for path in self._folder.glob("*-*"))
        found = (Training(int(n[1]), n[2], n[3] or "installed", path) for n, path in named if n)
        return sorted(found, key=lambda training: training.number)

    def in_force(self, apart_from: str | None = None) -> dict[str, Path]:
        """Each trained network's file, by its name, leaving out the trainings of one stage."""
        return {
            file.stem: file
            for training in self.history()
            if training.state == "installed" and training.stage != apart_from
            for file in training.folder.glob("*.onnx")
        }

    @contextmanager
    def workshop(self, stage: str, digest: str) -> Iterator[Path]:
        """A folder to train in, as an interrupted training of the same `digest` left it."""
        work = self._folder / f"unfinished-{stage}-{digest}"
        work.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self._folder / ".lock", blocking=False):
                for other in set(self._folder.glob(f"unfinished-{stage}-*")) - {work}:
                    shutil.rmtree(other)
                yield work
        except Timeout:
            raise BusyBarnError(
                f"{self._folder.parent}: another herdmark is training here"
            ) from None

    def finish(self, work: Path, stage: str, *, install: bool) -> Path:
        """Only its plots and figures are kept, and its networks if they are installed."""
        number = max((training.number for training in self.history()), default=0) + 1
        folder = work.rename(self._folder / f"{number:04}-{stage}{'' if install else '.rejected'}")
        for path in folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.suffix not in (".png", ".txt", ".onnx" * install):
                path.unlink()
        return folder

    def undo(self, stage: str | None) -> Training | None:
        """Set aside the latest training that is installed, of one stage or of any."""
        for training in reversed(self.history()):
            if training.state == "installed" and stage in (None, training.stage):
                training.folder.rename(training.folder.with_suffix(".undone"))
                return training
        return None
