"""Going through pictures and videos, several frames at a time, in order."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.frames import Frame
from herdmark.sources.files import frames, is_picture, media_files
from herdmark.sources.pictures import as_bgr
from herdmark.workflows.side_by_side import side_by_side
from herdmark.workflows.watching import PathLike, Watcher, as_paths

type Source = PathLike | Image | Iterable[PathLike]


@dataclass(frozen=True)
class Seen[T]:
    """What was found in a frame, without the frame's pixels."""

    file: str
    frame: int
    time_s: float
    found: T

    @property
    def camera(self) -> str:
        """A video is taken to come from one camera, and so are a folder's pictures."""
        return str(Path(self.file).parent) if is_picture(Path(self.file)) else self.file


def check_rate(name: str, rate: float | None) -> None:
    if rate is not None and not 0 < rate < math.inf:
        raise HerdmarkError(f"{name} must be a number above 0, not {rate}")


class Footage:
    """The frames of a source: all of them, or `fps` a second."""

    def __init__(self, source: Source, fps: float | None, watcher: Watcher | None) -> None:
        check_rate("fps", fps)
        self.fps, self._watcher = fps, watcher or Watcher()
        self.image = as_bgr(source) if isinstance(source, np.ndarray) else None
        self.files: list[Path] = []
        if not isinstance(source, np.ndarray):
            for path in as_paths(source):
                try:
                    self.files += media_files(path)
                except UnreadableFileError as error:
                    self._watcher.failed(error)
        self.files = list(dict.fromkeys(self.files))

    def analyse[T](self, look: Callable[[Image], T]) -> Iterator[Seen[T]]:
        self._watcher.started(self.files)
        for frame, found in side_by_side(lambda frame: look(frame.image), self._frames()):
            self._watcher.analysed(frame)
            yield Seen(frame.file, frame.index, frame.time_s, found)

    def again(self, file: str) -> Iterator[Frame]:
        """The frames of one file that has been analysed."""
        if self.image is not None:
            return self._frames()
        return frames(Path(file), self.fps, report_damage=False)

    def _frames(self) -> Iterator[Frame]:
        if self.image is not None:
            yield Frame("", 0, 0.0, self.image)
        for path in self.files:
            try:
                yield from frames(path, self.fps)
            except UnreadableFileError as error:
                self._watcher.failed(error)
