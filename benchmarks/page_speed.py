"""Time every page on a simulated barn of 150 animals and six months.

Each animal has five visits a day, and her hours under one of six cameras. Only the last three hours
of each camera have clips, since no page reads older ones.
"""

import argparse
import shutil
import statistics
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from live_barn import FOLDER, prepare
from loopback import Served, until

import herdmark
from herdmark.core.roster import RosterEntry
from herdmark.core.timeline import Video
from herdmark.core.times import DAY_S, day_of
from herdmark.core.visits import Claims, Decided, Decision, Encounter
from herdmark.store.hours import Hour, TrackDoubt
from herdmark.synth.feeder import FIRST_DAY
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.pens.naming_blocks import name_blocks

DAYS, CAMERAS = 183, [f"pen{number}" for number in range(1, 7)]
ANIMALS = [f"{tag} {camera}" for camera in CAMERAS for tag in range(25, 50)]
_END = FIRST_DAY + DAYS * DAY_S


def _add_visits(barn: Barn) -> None:
    with open_barn(FOLDER / "enrolled", "read") as enrolled:
        back = next(b for key in range(1, 9) if (b := enrolled.evidence.encounter(key).back).any())
    rng, run, key = np.random.default_rng(0), barn.decisions.run("0", "{}"), 0
    for midnight in np.arange(FIRST_DAY, _END, DAY_S):
        visits = []
        for place, name in enumerate(map(str, rng.permutation(ANIMALS * 5))):
            start, key = float(midnight + place * 115), key + 1
            end, station = start + rng.uniform(20, 300), f"feeder{place % 3}"
            visit = Encounter(station, start, end, 20, back, 15, (key,))
            barn.evidence.add_frames([(station, end, 0)], [visit])
            named = rng.random() < 0.97
            decision = (
                Decision(name, "named", "back", 0.99) if named else Decision(None, "ambiguous")
            )
            visits.append(Decided(visit, decision, claims=Claims(closest=name)))
        barn.decisions.put(visits, day := day_of(midnight, barn.zone), "", day, run)
    barn.evidence.begin_deciding()
    barn.evidence.decided_until(np.inf)


def _add_video(barn: Barn, scratch: Path) -> None:
    herdmark.track(FOLDER / "pen.mp4", scratch)
    with open_barn(scratch, "read") as tracked:
        (film,), size = tracked.videos.every(), tracked.videos.size("pen")
        clips = [(c.clip, tracked.clips.crops(c)) for c in tracked.clips.between("pen")]
    for camera in CAMERAS:
        barn.videos.add_camera(camera, size, None)
        for start in np.arange(FIRST_DAY, _END - 3 * 3600, 3600).tolist():
            barn.videos.add(Video(0, camera, "", start, start + 3600, 0, 180, True), "", "0", "")
        for start in np.arange(_END - 3 * 3600, _END, film.end).tolist():
            video = replace(film, camera=camera, start=start, end=start + film.end)
            barn.videos.set_source(video := barn.videos.add(video, "", "0", ""), FOLDER / "pen.mp4")
            for clip, crops in clips:
                barn.clips.add(video, clip.shifted(start), {str(i): (i, j) for i, j in crops})


def _add_hours(barn: Barn) -> None:
    for hour in range(int(FIRST_DAY // 3600), int(_END // 3600) - 3):
        for camera in CAMERAS:
            start, own = hour * 3600, [name for name in ANIMALS if name.endswith(camera)]
            hours = [Hour(name, hour, camera, 3300, 400, start + 3599) for name in own]
            doubts = [TrackDoubt(camera, hour, n, start, start + 6, 6, None) for n in range(25)]
            barn.hours.put(camera, hour, hours, doubts)


def build(folder: Path) -> None:
    prepare()
    shutil.rmtree(unfinished := folder.with_name("unfinished"), ignore_errors=True)
    with open_barn(unfinished, "create") as barn:
        with barn.transaction:
            barn.evidence.set_roster(
                [RosterEntry(name[:2], name, None, name[3:]) for name in ANIMALS]
            )
            _add_visits(barn)
            _add_video(barn, unfinished / "scratch")
        name_blocks(barn)
        with barn.transaction:
            _add_hours(barn)
    unfinished.replace(folder)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not (folder := FOLDER / "six months").exists():
        build(folder)
    with Served(folder) as served:
        until(served.is_well, 300)
        time.sleep(1)
        doubts = {
            doubt["kind"]: doubt["key"] for doubt in served.get("/api/doubts", count=1000)[::-1]
        }
        scene = served.get("/api/cameras/pen1")["scene"]
        for kind in ("visits", "tracks"):
            served.post(f"/api/audit/{kind}/draw")
        for page in (
            *("/", "/animals", "/animal?name=30 pen2", "/cameras", "/camera?name=pen1", "/review"),
            f"/review?kind=visits&key={doubts['visits']}",
            f"/review?kind=tracks&key={scene['pigs'][0]['piece']}",
            *("/audit?kind=visits", "/audit?kind=tracks", "/roster", "/exports", "/api/animals"),
            *("/health", "/metrics", f"/api/pictures/{scene['clip']}/{scene['frame']}"),
        ):
            times_ms = [1000 * served.answer_s(page) for _ in range(10)]
            print(f"{statistics.median(times_ms):4.0f} ms, at most {max(times_ms):4.0f}  {page}")


if __name__ == "__main__":
    main()
