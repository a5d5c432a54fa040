"""Progress and problems, on standard error."""

import logging
import shlex
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

import typer

from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.frames import Frame
from herdmark.core.text import one_line
from herdmark.core.times import duration
from herdmark.workflows.watching import Watcher

_REPEATS = 20
_CLEAR_LINE = "\r\033[K"


def say(message: object) -> None:
    """One line, whatever a file's name holds."""
    text = one_line(str(message))
    print(f"{_CLEAR_LINE * sys.stderr.isatty()}herdmark: {text}", file=sys.stderr)


def point_to_report(barn: Path) -> None:
    say(f"to see them: herdmark report --barn {shlex.quote(str(barn))}")


class SayHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class NothingReadError(HerdmarkError):
    """Every file failed, and each has had its line."""


class Progress(Watcher):
    """A line that updates on a terminal; in a log, a line every half minute."""

    def __init__(self) -> None:
        self.failures = self._frames = self._listed = 0
        self._video_s = 0.0
        self._causes: Counter[str] = Counter()
        self._places: dict[str, int] = {}
        self._start = self._shown = time.monotonic()

    def started(self, files: list[Path]) -> None:
        self._places = {str(file): place for place, file in enumerate(files, 1)}

    def analysed(self, frame: Frame) -> None:
        self._frames += 1
        self._show(
            lambda: (
                f"file {self._places[frame.file]} of {len(self._places)}, {frame.time_s:.0f} s "
                f"in; {self._pace()}"
            )
        )

    def tracked(self, file: Path, seconds: float) -> None:
        self._video_s += seconds
        self._show(
            lambda: (
                f"file {self._places[str(file)]} of {len(self._places)}; "
                f"{duration(self._video_s)} of video, {self.speed():.1f} times real time"
            )
        )

    def named(self, camera: str, until: datetime) -> None:
        self._show(lambda: f"named the pigs of {camera} until {until:%Y-%m-%d %H:%M}")

    def speed(self) -> float:
        return self._video_s / (time.monotonic() - self._start)

    def listed(self, depth_frames: int) -> None:
        self._listed = depth_frames

    def measured(self, depth_frames: int) -> None:
        self._frames += depth_frames
        self._show(lambda: self._pace() + f", of {self._listed}" * (self._listed >= self._frames))

    def failed(self, error: UnreadableFileError) -> None:
        """When every frame has the same fault, a few lines say as much as all."""
        self.failures += 1
        self._causes[error.cause] += 1
        if self._causes[error.cause] <= _REPEATS:
            say(error)

    def finish(self) -> None:
        """Exit with 1 if any file failed."""
        self._say_repeats()
        raise typer.Exit(1 if self.failures else 0)

    def _say_repeats(self) -> None:
        for cause, count in self._causes.items():
            if count > _REPEATS:
                say(f"{count - _REPEATS} more files: {cause}")

    def _show(self, text: Callable[[], str]) -> None:
        live = sys.stderr.isatty()
        if time.monotonic() - self._shown > (0.25 if live else 30):
            self._shown = time.monotonic()
            if live:
                print(_CLEAR_LINE + text(), end="\r", file=sys.stderr)
            else:
                say(text())

    def following[T](self, rows: Iterable[T]) -> Iterator[T]:
        yield from rows
        if not self._frames:
            self._say_repeats()
            raise NothingReadError
        say(f"analysed {self._pace()}")

    def _pace(self) -> str:
        rate = self._frames / (time.monotonic() - self._start)
        return f"{self._frames} frame{'s' * (self._frames != 1)}, {rate:.1f} a second"
