"""What every job takes from its caller: paths, and someone to tell how it is going."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from herdmark.core.errors import UnreadableFileError
from herdmark.core.frames import Frame

type PathLike = str | os.PathLike[str]


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


class Watcher:
    """Told how a job is going. This one says nothing, and stops the job at a bad file."""

    def started(self, files: list[Path]) -> None:
        pass

    def analysed(self, frame: Frame) -> None:
        pass

    def tracked(self, file: Path, seconds: float) -> None:
        pass

    def named(self, camera: str, until: datetime) -> None:
        pass

    def listed(self, depth_frames: int) -> None:
        pass

    def measured(self, depth_frames: int) -> None:
        pass

    def failed(self, error: UnreadableFileError) -> None:
        raise error
