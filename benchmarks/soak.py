"""Run six 1080p cameras and three depth stations, and watch memory, processor and delays."""

import argparse
import statistics
import time
from contextlib import suppress
from datetime import datetime

import psutil
from live_barn import live_barn
from loopback import Served, until

import herdmark

_STEP_S, _PAGES = 5, ("/", "/animals", "/animal?name=401", "/cameras", "/review")


def memory_mb(served: Served) -> tuple[float, float]:
    """Of all its processes: resident, and the same with shared pages counted once."""
    resident = shared_once = 0
    for process in served.processes():
        with suppress(psutil.NoSuchProcess):
            own = process.memory_full_info()
            resident, shared_once = resident + own.rss, shared_once + own.pss
    return resident / 1e6, shared_once / 1e6


def processor_s(served: Served) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in served.processes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    minutes = parser.parse_args().minutes
    with live_barn("soak", cameras=6, stations=3) as live:
        served, answers_s, overloaded = live.served, [], 0
        until(served.is_well)
        began, used_s = time.time(), processor_s(served)
        for first in range(0, minutes, 5):
            samples, last = [], min(first + 5, minutes)
            while time.time() < began + 60 * last:
                time.sleep(_STEP_S)
                samples.append(memory_mb(served))
                overloaded += bool(served.figure("overloaded"))
                answers_s += [served.answer_s(page) for page in _PAGES]
            resident, shared_once = zip(*samples, strict=True)
            print(
                f"minutes {first}-{last}: {statistics.median(resident):.0f} MB resident, at most "
                f"{max(resident):.0f}; {statistics.median(shared_once):.0f} MB with shared pages "
                "counted once",
                flush=True,
            )
        cores = (processor_s(served) - used_s) / (time.time() - began)
        print(
            f"{cores:.2f} cores; overloaded {overloaded} times of {len(answers_s) // len(_PAGES)}"
        )
        print(f"{served.figure('dropped_frames_total'):.0f} frames dropped")
        gaps = [gap for gap in herdmark.stored_gaps(served.barn) if gap.camera.startswith("pen")]
        print(f"{len(gaps)} gaps in the cameras' video")
        print(f"pages: median {1000 * statistics.median(answers_s):.0f} ms, ", end="")
        print(f"at most {1000 * max(answers_s):.0f} ms")
        told = {}  # when each visit was first told with the end that it kept
        final = live.broker.latest("visits")
        for heard, _, body in live.broker.heard:
            if body["id"] in final and body.get("end") == final[body["id"]]["end"]:
                told.setdefault(body["id"], heard - datetime.fromisoformat(body["end"]).timestamp())
        delays_s = [delay for delay in told.values() if delay < 86_400]
        named = sum(bool(visit["animal"]) for visit in final.values())
        print(
            f"{len(delays_s)} visits, {named} named; on MQTT {statistics.median(delays_s):.1f} s "
            f"after their ends, at most {max(delays_s):.1f} s"
        )


if __name__ == "__main__":
    main()
