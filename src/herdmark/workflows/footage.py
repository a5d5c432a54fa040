"""Going through pictures and videos, several frames at a time, in order."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.frames import Frame
from herdmark.sources.files import frames, is_picture, media_files
from herdmark.sources.pictures import as_bgr

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | Image | Iterable[PathLike]
T = TypeVar("T")

_MAX_THREADS = 8
"""One decoder and Python's lock feed no more than this, and each thread holds frames."""


@dataclass(frozen=True)
class Seen(Generic[T]):
    """What was found in a frame, without the frame's pixels."""

    file: str
    frame: int
    time_s: float
    found: T

    @property
    def camera(self) -> str:
        """A video is taken to come from one camera, and so are a folder's pictures."""
        return str(Path(self.file).parent) if is_picture(Path(self.file)) else self.file


class Watcher:
    """Told how a job is going. This one says nothing, and stops the job at a bad file."""

    def started(self, files: list[Path]) -> None:
        pass

    def analysed(self, frame: Frame) -> None:
        pass

    def failed(self, error: UnreadableFileError) -> None:
        raise error


class Footage:
    """The frames of a source: all of them, or `fps` a second."""

    def __init__(self, source: Source, fps: float | None, watcher: Watcher | None) -> None:
        if fps is not None and not 0 < fps < math.inf:
            raise HerdmarkError(f"fps must be a number above 0, not {fps}")
        self.fps, self._watcher = fps, watcher or Watcher()
        self.image = as_bgr(source) if isinstance(source, np.ndarray) else None
        self.files: list[Path] = []
        if not isinstance(source, np.ndarray):
            for path in [source] if isinstance(source, str | os.PathLike) else source:
                try:
                    self.files += media_files(Path(path))
                except UnreadableFileError as error:
                    self._watcher.failed(error)
        self.files = list(dict.fromkeys(self.files))

    def analyse(self, look: Callable[[Image], T]) -> Iterator[Seen[T]]:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        threads = min(cores or 1, _MAX_THREADS)
        waiting: deque[tuple[Frame, Future[T]]] = deque()

        def oldest() -> Seen[T]:
            frame, future = waiting.popleft()
            found = future.result()
            self._watcher.analysed(frame)
            return Seen(frame.file, frame.index, frame.time_s, found)

        self._watcher.started(self.files)
        with ThreadPoolExecutor(threads) as pool:
            for frame in self._frames():
                waiting.append((frame, pool.submit(look, frame.image)))
                if len(waiting) > threads + 1:
                    yield oldest()
            while waiting:
                yield oldest()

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
