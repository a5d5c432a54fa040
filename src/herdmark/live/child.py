"""A process that can be killed whatever it is doing, and that does not outlive its parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, Self

from herdmark.core.errors import HerdmarkError

HEAP = {
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_MMAP_THRESHOLD_": "65536",
    "MALLOC_TRIM_THRESHOLD_": "2000000",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # or each frame costs a thousand page faults
}
"""Arrays stay off the heap, where their many sizes would leave ever more gaps."""
VIDEO_HEAP = {
    "MALLOC_ARENA_MAX": "64",
    "MALLOC_MMAP_THRESHOLD_": "32000000",
    "MALLOC_TRIM_THRESHOLD_": "64000000",
}
"""Frames come too fast for fresh pages. A heap for each thread keeps packets from between them."""


class SilentChildError(HerdmarkError):
    """It has ended, or hangs."""


class Child:
    """Runs a module that calls `from_parent`. `orders` stay off its command line."""

    def __init__(self, module: str, *orders: object, heap: Mapping[str, str] = HEAP) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **heap},
            )
        with suppress(OSError):
            self._pipe.send(orders)

    def receive(self, patience_s: float) -> Any:
        try:
            if not self._pipe.poll(patience_s):
                raise SilentChildError(f"no answer for {patience_s:.0f} s")
            return self._pipe.recv()
        except EOFError, OSError:
            raise SilentChildError("its process ended") from None

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(subprocess.TimeoutExpired):  # a USB driver can hold on to it
            self._process.wait(2)
        self._pipe.close()


def from_parent(stop: threading.Event) -> tuple[Any, Callable[[object], None]]:
    """In the child: its orders, and a way to send. `stop` is set when it is asked to stop."""
    pipe, sending = Connection(int(sys.argv[1])), threading.Lock()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    orders = pipe.recv()

    def outlive_nobody() -> None:
        with suppress(EOFError, OSError):
            pipe.recv()
        os._exit(1)

    def send(message: object) -> None:
        with sending, suppress(OSError):
            pipe.send(message)

    threading.Thread(target=outlive_nobody, daemon=True).start()
    return orders, send
