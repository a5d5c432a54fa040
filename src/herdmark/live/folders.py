"""A watched folder: which of its files are new, and no longer being written."""

import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

from herdmark.core.errors import UnreadableFileError
from herdmark.core.times import duration
from herdmark.live.roles import source_path
from herdmark.live.status import Status
from herdmark.sources.files import visible_files
from herdmark.workflows.barn import Barn
from herdmark.workflows.watching import Watcher

log = logging.getLogger(__name__)
_POLL_S = 0.5


class Folder(Watcher):
    """It is polled, since a network share tells of no changes."""

    def __init__(
        self,
        barn: Barn,
        status: Status,
        wanted: Callable[[os.DirEntry[str]], bool],
        settle_s: float,
    ) -> None:
        sources = barn.settings.sources("camera" if status.kind == "camera" else "station")
        paths = [source_path(barn.folder, source).resolve() for source in sources.values()]
        self.path = source_path(barn.folder, sources[status.name])
        self.shared = paths.count(self.path.resolve()) > 1
        """Whether other devices name it too, so that the files' names must tell them apart."""
        self._status, self._wanted, self._settle_s = status, wanted, settle_s
        self._taken: set[int] = set()
        self._changing: dict[str, tuple[tuple[int, float], float]] = {}
        self._bad: dict[str, tuple[int, float]] = {}
        self._newest, self._scan_s = 0.0, 0.0

    def wait(self, stop: Event) -> bool:
        """Whether to look again. A large folder is looked at less often."""
        return not stop.wait(max(_POLL_S, 5 * self._scan_s))

    def new_files(self) -> list[Path]:
        """In order of name. A file that failed comes again once it has changed."""
        now, taken, ripe, changing = time.monotonic(), set[int](), [], {}
        for file in visible_files(self.path):
            known = hash(file.path) in self._taken
            if known and (file.path not in self._bad or self._bad[file.path] == _mark(file)):
                taken.add(hash(file.path))
            elif self._wanted(file) and (mark := _mark(file))[0]:
                before, since = self._changing.get(file.path, (None, now))
                since = since if mark == before else now
                self._newest = max(self._newest, mark[1])
                if now - since < self._settle_s:
                    changing[file.path] = mark, since
                else:
                    ripe.append(file.path)
                    taken.add(hash(file.path))
                    self._bad.pop(file.path, None)
        self._taken, self._changing, self._scan_s = taken, changing, time.monotonic() - now
        return [Path(file) for file in sorted(ripe)]

    def report(self, quiet_s: float) -> None:
        """It is well unless nothing has come for `quiet_s`."""
        if time.time() - self._newest < quiet_s:
            self._status.well()
        elif self._newest:
            self._status.down(f"no new file in {self.path} for over {duration(quiet_s)}")
        else:
            self._status.down(f"no file in {self.path} yet")

    def tracked(self, file: Path, seconds: float) -> None:
        self._status.well()

    def failed(self, error: UnreadableFileError) -> None:
        log.warning("%s", error)
        self._bad[str(error.file)] = _mark(Path(str(error.file)))


def _mark(file: os.DirEntry[str] | Path) -> tuple[int, float]:
    try:
        return file.stat().st_size, file.stat().st_mtime
    except OSError:
        return 0, 0
