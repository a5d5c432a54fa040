"""Helpers for tests on the simulated sows."""

import shutil
from datetime import UTC, datetime

import herdmark
from herdmark.core.times import DAY_S
from herdmark.synth.feeder import FIRST_DAY


def day(visit):
    return int((visit.start - FIRST_DAY) // DAY_S) + 1


def files_of(sows, recorded, visit):
    times = range(int(visit.start), int(visit.end) + 1, 2)
    moments = (datetime.fromtimestamp(time - sows.offsets[visit.feeder], UTC) for time in times)
    return [next(recorded.glob(f"frames/{visit.feeder}_{m:%Y-%m-%d_%H-%M-%S}_*")) for m in moments]


def copy_visits(sows, recorded, visits, folder, place=lambda visit: ""):
    """Copy the frames of some visits to `folder`, each under the subfolder that `place` gives."""
    for visit in visits:
        (folder / place(visit)).mkdir(parents=True, exist_ok=True)
        for file in files_of(sows, recorded, visit):
            shutil.copy(file, folder / place(visit))
    shutil.copy(recorded / "frames/intrinsics.json", folder)
    return folder


def outcome(barn):
    return [
        (
            v.start,
            v.end,
            v.station,
            v.animal,
            v.status,
            v.basis,
            v.confidence,
            v.frames,
            v.intake_kg,
        )
        for v in herdmark.stored_visits(barn)
    ]


def row_of(barn, visit, offset=0):
    """The stored visit in the middle of a true one."""
    middle = (visit.start + visit.end) / 2 - offset
    (row,) = (
        v
        for v in herdmark.stored_visits(barn)
        if v.station == visit.feeder and v.start.timestamp() - 1 < middle < v.end.timestamp() + 1
    )
    return row
