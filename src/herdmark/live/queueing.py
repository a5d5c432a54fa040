"""A bounded queue between a source that cannot wait and work that may fall behind."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import cast

OVERLOADED = "the machine is too slow, so fewer frames are analysed"


def latest[T](
    source: Callable[[Callable[[], bool]], Iterable[T]],
    stop: threading.Event,
    most: int,
    drop: Callable[[T], None],
) -> Iterator[tuple[T, int]]:
    """Each item, with how many wait behind it. Beyond `most`, the oldest are dropped.

    The source is given a way to ask whether to stop. Its error is raised in its turn.
    """
    waiting, changed, ends = deque[T](), threading.Condition(), list[Exception | None]()
    left = threading.Event()

    def fill() -> None:
        try:
            for item in source(lambda: stop.is_set() or left.is_set()):
                with changed:
                    waiting.append(item)
                    if len(waiting) > most:
                        drop(waiting.popleft())
                    changed.notify()
        except Exception as error:
            ends.append(error)
        else:
            ends.append(None)
        with changed:
            changed.notify()

    threading.Thread(target=fill, daemon=True).start()
    try:
        while True:
            with changed:
                changed.wait_for(lambda: waiting or ends)
                if not waiting:
                    break
                first = waiting.popleft(), len(waiting)
            yield first
    finally:
        left.set()
    if ends[0]:
        # An error that its own traceback could reach would keep all the caller's frames in memory.
        raise cast(Exception, ends.pop())
