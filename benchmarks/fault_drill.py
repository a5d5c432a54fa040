"""Kill the stream, the broker and the service, and check that nothing stored is lost or doubled."""

import argparse
import random
import sqlite3
import sys
import time
from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from live_barn import LiveBarn, live_barn
from loopback import until

import herdmark

_EVIDENCE = {
    "clips": "SELECT camera, start, end, key, length(boxes) FROM clips",
    "encounters": "SELECT station, start, end, key, length(back) FROM encounters",
}


def rows(barn: Path, query: str) -> list[tuple]:
    with closing(sqlite3.connect(f"file:{barn / 'barn.sqlite'}?mode=ro", uri=True)) as db:
        return db.execute(query).fetchall()


def evidence(barn: Path) -> set[tuple]:
    return {(table, *row) for table, query in _EVIDENCE.items() for row in rows(barn, query)}


def recovery_s(live: LiveBarn) -> float:
    """From now until every camera has stored video from after now."""
    now = time.time()
    query = f"SELECT DISTINCT camera FROM clips WHERE start > {now - 1}"
    until(lambda: len(rows(live.served.barn, query)) == len(live.streamers))
    return time.time() - now


def faults_found(live: LiveBarn, stored: set[tuple], first_visit: int) -> dict[str, int]:
    barn, now = live.served.barn, evidence(live.served.barn)
    spans = sorted(now) + sorted(rows(barn, "SELECT 'visits', station, start, end FROM visits"))
    visits = rows(barn, f"SELECT key, animal FROM visits WHERE key > {first_visit}")
    wanted = {("visits", *visit) for visit in visits}
    wanted |= {("sightings", key, None) for (key,) in rows(barn, "SELECT key FROM clips")}
    told = {
        (kind, int(key.rpartition("/")[2]), body.get("animal"))
        for kind in ("visits", "sightings")
        for key, body in live.broker.latest(kind).items()
    }
    versions = defaultdict(set)
    for _, _, body in live.broker.heard:
        names = tuple(animal["animal"] for animal in body.get("animals", ()))
        versions[body["id"], body["revision"]].add((body.get("animal"), body.get("end"), names))
    unnamed = "SELECT key FROM encounters EXCEPT SELECT value FROM visits, json_each(parts)"
    print(f"{len(visits)} visits and {len(wanted) - len(visits)} clips were stored")
    return {
        "lost": len(stored - now),
        "doubled": sum(a[:2] == b[:2] and b[2] < a[3] - 0.25 for a, b in pairwise(spans)),
        "in no visit": len(rows(barn, unnamed)),
        "not on MQTT as stored": len(wanted - told),
        "on MQTT but not stored": sum(
            k == "sightings" or n > first_visit for k, n, _ in told - wanted
        ),
        "revisions told in two ways": sum(len(own) > 1 for own in versions.values()),
        "damaged pages": rows(barn, "PRAGMA integrity_check") != [("ok",)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=20)
    times, rng = parser.parse_args().times, random.Random(0)
    with live_barn("drill", cameras=2, stations=3) as live:
        served, stored, slowest = live.served, set(), defaultdict(float)
        ((first_visit,),) = rows(served.barn, "SELECT max(key) FROM encounters")
        until(served.is_well)
        for _ in range(times):
            for name, part in (("stream", live.rtsp), ("broker", live.broker), ("service", served)):
                time.sleep(rng.uniform(0, 8))
                stored |= evidence(served.barn)
                part.kill()
                time.sleep(rng.uniform(0.5, 3))
                part.start()
                if name != "broker":
                    slowest[name] = max(slowest[name], recovery_s(live))
        served.kill(15)
        # With no sources, it finishes naming and telling what was stored.
        (served.barn / "barn.toml").write_text(live.broker.settings())
        served.start()
        time.sleep(15)
        until(lambda: not served.figure("waiting_messages"))
        found = faults_found(live, stored, first_visit)
        gaps = [gap for gap in herdmark.stored_gaps(served.barn) if gap.camera == "pen1"]
        causes = sum(bool(gap.note) for gap in gaps)
        print(f"{len(gaps)} gaps recorded for one camera, {causes} with a cause")
        for name, seconds in slowest.items():
            print(f"video was stored again at most {seconds:.1f} s after the {name} came back")
        print(", ".join(f"{name}: {int(count)}" for name, count in found.items()))
    sys.exit(any(found.values()))


if __name__ == "__main__":
    main()
