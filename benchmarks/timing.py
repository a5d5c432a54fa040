"""Timing the installed command from start to exit."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def timed(*arguments: object, before: Callable[[], object] = lambda: None) -> tuple[float, float]:
    """Seconds, and peak megabytes: the median of three runs, with `before` ahead of each."""
    command = [Path(sys.executable).with_name("herdmark"), *map(str, arguments)]
    runs = []
    for _ in range(3):
        before()
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"herdmark {' '.join(map(str, arguments))} failed")
        runs.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return statistics.median_low(runs)
