"""Starting the workers, hearing from them, and starting again any that ends or falls silent."""

import logging
import threading
import time
from pathlib import Path
from typing import Self

from herdmark.formats.settings_file import Settings
from herdmark.live.child import HEAP, VIDEO_HEAP, Child, SilentChildError
from herdmark.live.roles import Role, roles
from herdmark.live.status import Status

_SILENCE_S, _LAST_WORK_S = 15, 20


class Crew:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder, self._settings, self._stop = folder, settings, threading.Event()
        every = roles(settings)
        self._statuses = [role.statuses() for role in every]
        self._threads = [
            threading.Thread(target=self._supervise, args=numbered) for numbered in enumerate(every)
        ]

    def statuses(self) -> list[Status]:
        return [status for own in self._statuses for status in own]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _supervise(self, place: int, role: Role) -> None:
        while not self._stop.is_set():
            try:
                orders = self._folder, self._settings, role, self._statuses[place]
                heap = VIDEO_HEAP if role.kind == "camera" else HEAP
                with Child("herdmark.live.worker", *orders, heap=heap) as child:
                    self._listen(place, child)
            except (SilentChildError, OSError) as error:
                for status in self._statuses[place] * (not self._stop.is_set()):
                    status.down(f"it is being started again: {error}")
                self._stop.wait(1)

    def _listen(self, place: int, child: Child) -> None:
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if self._stop.is_set() and deadline is None:
                child.ask_to_stop()
                deadline = time.monotonic() + _LAST_WORK_S
            match child.receive(_SILENCE_S):
                case (str(name), int(level), str(text)):
                    logging.getLogger(name).log(level, "%s", text)
                case statuses:
                    self._statuses[place] = statuses
