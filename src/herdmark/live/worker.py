"""One process of the service. Each of its parts has a thread, and is tried again when it fails."""

import logging
import os
import re
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Event, Thread

import cv2

from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import Settings
from herdmark.live.child import from_parent
from herdmark.live.roles import source_kind
from herdmark.live.status import Status
from herdmark.workflows.barn import open_barn

log = logging.getLogger("herdmark.live")
_RETRY_S = 2
_MODULES = {
    ("camera", "stream"): "stream_camera",
    ("camera", "folder"): "folder_camera",
    ("station", "realsense"): "realsense_station",
    ("station", "folder"): "folder_station",
    ("keeper", "visits"): "visit_keeper",
    ("keeper", "tracks"): "track_keeper",
}
"""Each has a `run`. A process imports only its own."""


class _ToParent(logging.Handler):
    def __init__(self, send: Callable[[object], None]) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        text = re.sub(r"(?<=://).*@", "", self.format(record))  # a library may quote an address
        self._send((record.name, record.levelno, text))


def _keep_running(folder: Path, settings: Settings, status: Status, stop: Event) -> None:
    way = status.name
    if status.kind in ("camera", "station"):
        way = source_kind(settings.sources(status.kind)[status.name])
    while not stop.is_set():
        try:
            run = import_module(f"herdmark.live.{_MODULES[status.kind, way]}").run
            with open_barn(folder, "share", settings=settings) as barn:
                run(barn, status, stop)
        except (HerdmarkError, OSError) as error:
            status.down(str(error))
        except Exception as error:
            if (cause := f"an error in herdmark: {type(error).__name__}") != status.note:
                log.exception("%s %s failed", status.kind, status.name)
            status.down(cause)
        stop.wait(_RETRY_S)


def main() -> None:
    (folder, settings, role, statuses), send = from_parent(stop := Event())
    os.nice(role.niceness)
    cv2.setNumThreads(1)
    logging.getLogger("herdmark").addHandler(_ToParent(send))
    logging.getLogger("herdmark").setLevel(logging.INFO)
    threads = []
    for status in statuses:
        status.busy()
        threads.append(Thread(target=_keep_running, args=(folder, settings, status, stop)))
        threads[-1].start()
    # A keeper's work is whole or not done, so there is nothing to wait for.
    while any(t.is_alive() for t in threads) and not (stop.is_set() and role.kind == "keeper"):
        send(statuses)
        if hung := [status for status in statuses if time.monotonic() > status.hung_at]:
            log.error("%s %s hangs", hung[0].kind, hung[0].name)
            break
        time.sleep(0.25)
    os._exit(0)


if __name__ == "__main__":
    main()
