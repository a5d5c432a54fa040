"""Timing the installed command from start to exit."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def timed(
    *arguments: object, before: Callable[[], object] = lambda: None, runs: int = 3
) -> tuple[float, float]:
    """Seconds, and peak megabytes: the median of some runs, with `before` ahead of each."""
    command = [Path(sys.executable).with_name("herdmark"), *map(str, arguments)]
    figures = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"herdmark {' '.join(map(str, arguments))} failed")
        figures.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
    return statistics.median_low(figures)
