"""Working on several items at a time, with the results in order."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import chain, islice

import cv2

_MAX_WORKERS = 8
"""One decoder and one writer feed no more than this, and each worker holds frames."""
_SMALL_JOB_S = 0.3


def side_by_side[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R]]:
    """Each item with its result, on threads. Only a few are taken ahead, so memory stays flat."""
    with ThreadPoolExecutor(workers()) as pool:
        yield from in_order(pool, work, items, workers() + 1)


def in_processes[T, R](work: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R]]:
    """The same for work that holds Python's lock. A small job is done before they could start."""
    items, spent_s = iter(items), 0.0
    for item in items:
        began = time.monotonic()
        done = work(item)
        spent_s += time.monotonic() - began
        yield item, done
        if spent_s > _SMALL_JOB_S and workers() > 1:
            break
    if first := list(islice(items, 1)):
        with processes(workers()) as pool:
            yield from in_order(pool, work, chain(first, items), workers() + 1)


def processes(count: int) -> Executor:
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
    )


def _start_worker(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.name != "posix" or os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    cv2.setNumThreads(1)


def workers() -> int:
    return min(os.process_cpu_count() or 1, _MAX_WORKERS)


def in_order[T, R](
    pool: Executor, work: Callable[[T], R], items: Iterable[T], ahead: int
) -> Iterator[tuple[T, R]]:
    waiting: deque[tuple[T, Future[R]]] = deque()
    for item in items:
        waiting.append((item, pool.submit(work, item)))
        if len(waiting) > ahead:
            oldest, future = waiting.popleft()
            yield oldest, future.result()
    for item, future in waiting:
        yield item, future.result()
