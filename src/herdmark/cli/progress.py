"""Progress and problems, on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.frames import Frame
from herdmark.workflows.footage import Watcher

T = TypeVar("T")
_CLEAR_LINE = "\r\033[K"


def say(message: object) -> None:
    """One line, whatever a file's name holds."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(message))
    print(f"{_CLEAR_LINE * sys.stderr.isatty()}herdmark: {text}", file=sys.stderr)


class SayHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class NothingReadError(HerdmarkError):
    """Every file failed, and each has had its line."""


class Progress(Watcher):
    """A line that updates on a terminal; in a log, a line every half minute."""

    def __init__(self) -> None:
        self.failures = self._frames = 0
        self._places: dict[str, int] = {}
        self._start = self._shown = time.monotonic()

    def started(self, files: list[Path]) -> None:
        self._places = {str(file): place for place, file in enumerate(files, 1)}

    def analysed(self, frame: Frame) -> None:
        self._frames += 1
        live = sys.stderr.isatty()
        if time.monotonic() - self._shown > (0.25 if live else 30):
            self._shown = time.monotonic()
            place = f"file {self._places[frame.file]} of {len(self._places)}"
            text = f"{place}, {frame.time_s:.0f} s in; {self._pace()}"
            if live:
                print(_CLEAR_LINE + text, end="\r", file=sys.stderr)
            else:
                say(text)

    def failed(self, error: UnreadableFileError) -> None:
        self.failures += 1
        say(error)

    def following(self, rows: Iterable[T]) -> Iterator[T]:
        yield from rows
        if not self._frames:
            raise NothingReadError
        say(f"analysed {self._pace()}")

    def _pace(self) -> str:
        rate = self._frames / (time.monotonic() - self._start)
        return f"{self._frames} frame{'s' * (self._frames != 1)}, {rate:.1f} a second"
