"""Putting evidence into a barn: frames, logs, and the clocks that tie them together."""

import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.errors import HerdmarkError
from herdmark.core.times import SET_SINCE
from herdmark.core.visits import Clock, Statement
from herdmark.identity.clocks import Given, described, fit_clocks
from herdmark.identity.restarts import two_recordings
from herdmark.sources.depth_folders import DepthLoader
from herdmark.store.decisions import UNTIMED
from herdmark.store.listing import listing
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.measuring import Measured, batches, measure
from herdmark.workflows.feeders.shots import Shot, Shots
from herdmark.workflows.pools import Pool
from herdmark.workflows.side_by_side import in_processes
from herdmark.workflows.watching import Watcher

if TYPE_CHECKING:
    from herdmark.workflows.pipeline import Pipeline

log = logging.getLogger(__name__)
_COMMIT_S = 1.0


@dataclass
class Gathered:
    new_frames: int = 0
    usable_frames: int = 0
    """New frames that showed a back."""
    known_frames: int = 0
    colour_frames: int = 0


def loader_for(barn: Barn, intrinsics: Path | None, unit_mm: float | None) -> DepthLoader:
    own = {
        name: barn.folder / s.intrinsics
        for name, s in barn.settings.stations.items()
        if s.intrinsics
    }
    return DepthLoader(intrinsics, barn.settings.depth.unit_mm if unit_mm is None else unit_mm, own)


def gather_files(
    barn: Barn,
    paths: Iterable[Path],
    loader: DepthLoader,
    watcher: Watcher,
    animal: str | None = None,
    pipeline: Pipeline | None = None,
    pool: Pool | None = None,
) -> Gathered:
    """With `animal`, a person says that all the frames are hers."""
    with listing() as files:
        shots = Shots(barn, files, loader, watcher, animal, pipeline)
        for path in paths:
            shots.add(path)
        _refuse_restarts(barn, shots.files())
        return gather(barn, shots, watcher, "person" if animal else "folder", pool)


def _refuse_restarts(barn: Barn, shots: Iterable[Shot]) -> None:
    unset = (s for s in shots if s.time < SET_SINCE.timestamp() and s.station != UNTIMED)
    for run in batches(unset, barn.settings.depth.gap_s):
        station = run[0].station
        stored = barn.evidence.frames_between(station, run[0].time, run[-1].time)
        if two_recordings([*stored, *((shot.time, shot.serial) for shot in run)]):
            raise HerdmarkError(
                f"{station} has two recordings at the same times, so its unset clock has "
                f"restarted; give the later frames another station's name, such as {station}b"
            )


def gather(
    barn: Barn,
    shots: Iterable[Shot],
    watcher: Watcher,
    word: Literal["person", "folder"] = "folder",
    pool: Pool | None = None,
) -> Gathered:
    """Measure and store the frames that the barn lacks, and who they are said to be."""
    gathered, evidence, gap_s = Gathered(), barn.evidence, barn.settings.depth.gap_s

    def unseen() -> Iterator[list[Shot]]:
        for run in batches(shots, gap_s):
            first = run[0]
            if first.animal and first.station != UNTIMED:
                evidence.add_statement(
                    Statement(word, first.animal, first.station, first.time, run[-1].time)
                )
            span = first.station, first.time, run[-1].time
            stored = {(first.station, *frame) for frame in evidence.frames_between(*span)}
            pictured = {picture[:3] for picture in barn.pictures.between(*span)}
            new = [
                replace(shot, measured=True) if shot.key in stored else shot
                for shot in run
                if shot.key not in stored or (shot.tags and shot.key not in pictured)
            ]
            gathered.known_frames += sum(shot.key in stored for shot in run)
            watcher.measured(len(run) - len(new))
            yield from batches(new, gap_s)

    committed, work = time.monotonic(), partial(measure, backbone=barn.backbone, gap_s=gap_s)
    done = pool.map(work, unseen()) if pool else in_processes(work, unseen())
    with barn.transaction:
        for run, measured in done:
            if run[0].station == UNTIMED:
                _give_a_time(barn, measured, word, run[0].animal or "")
            store_measured(barn, measured)
            gathered.colour_frames += len(measured.pictures)
            gathered.new_frames += len(measured.frames)
            gathered.usable_frames += sum(encounter.usable for encounter in measured.encounters)
            watcher.measured(len(run))
            if measured.failures or time.monotonic() - committed > _COMMIT_S:
                barn.transaction.commit()
                committed = time.monotonic()
            for error in measured.failures:
                watcher.failed(error)
    return gathered


def store_measured(barn: Barn, measured: Measured) -> None:
    barn.evidence.add_frames(measured.frames, measured.encounters)
    if measured.pictures:
        barn.pictures.add(measured.pictures)
        barn.evidence.reopen(measured.pictures[0].time, measured.pictures[0].station)


def _give_a_time(
    barn: Barn, measured: Measured, word: Literal["person", "folder"], animal: str
) -> None:
    """Untimed frames teach from the barn's last visit on, each batch at a moment of its own."""
    taken = [end for _, end, _ in barn.evidence.spans(UNTIMED)]
    moment = max([barn.decisions.last_end(), *taken]) + 0.01
    measured.encounters = [replace(e, start=moment, end=moment) for e in measured.encounters]
    barn.evidence.add_statement(Statement(word, animal, UNTIMED, moment, moment))


def presences(
    spans: Iterable[tuple[float, float, int]], gap_s: float
) -> Iterator[tuple[float, float, list[int]]]:
    """The start, end and keys of each run of encounters that no gap divides."""
    start, end, keys = 0.0, 0.0, list[int]()
    for first, last, key in spans:
        if keys and first - end > gap_s:
            yield start, end, keys
            keys = []
        start, end = (start, max(end, last)) if keys else (first, last)
        keys.append(key)
    if keys:
        yield start, end, keys


def set_clocks(barn: Barn) -> list[str]:
    """Take the clocks that are set by hand, and fit the others to the log.

    Gives the stations whose fit is ambiguous. They keep their own clocks, and get no feeder.
    """
    evidence, stored = barn.evidence, barn.evidence.clocks()
    stations = [station for station in evidence.stations() if station != UNTIMED]
    given = {name: Given(s.clock_offset_s, s.feeder) for name, s in barn.settings.stations.items()}
    if unused := sorted(set(given) - {*stations, *barn.settings.sources("station")}):
        log.warning(
            "barn.toml has a station %s, but the frames are of %s",
            unused[0],
            ", ".join(stations) or "none",
        )
    known, unfitted = {}, {}
    for station in stations:
        own, clock = given.get(station, Given()), stored.get(station, Clock())
        by_hand = own.offset_s is not None
        same_offset = own.offset_s == clock.offset_s if by_hand else clock.source == "log"
        if clock.feeder and same_offset and own.feeder in (None, clock.feeder):
            known[station] = clock
        else:
            unfitted[station] = Clock(own.offset_s or 0, None, "hand" if by_hand else "camera")
    ambiguous: list[str] = []
    if unfitted and (logged := _logged(barn)):
        gap_s = barn.settings.depth.gap_s
        seen = {
            s: np.array([run[:2] for run in presences(evidence.spans(s), gap_s)]) for s in stations
        }
        fitted = fit_clocks(seen, logged, given, known)
        ambiguous = sorted(set(unfitted) - set(fitted))
        unfitted |= fitted
        for station, clock in sorted(fitted.items()):
            log.info("%s", described(station, clock))
    evidence.set_clocks(unfitted)
    return ambiguous


def _logged(barn: Barn) -> dict[str, Array]:
    spans = defaultdict(list)
    for record in barn.evidence.records():
        spans[record.feeder].append((record.start, record.end))
    return {feeder: np.array(own) for feeder, own in spans.items()}
