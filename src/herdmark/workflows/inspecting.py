"""`herdmark inspect`: whether footage will do, from its names and a sample of it."""

import logging
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from herdmark.backs.isolation import blind_share
from herdmark.core.errors import UnreadableFileError
from herdmark.core.tags import READ_CONFIDENCE
from herdmark.core.times import moment_at
from herdmark.formats.findings import Findings, StationFindings
from herdmark.sources.depth_files import FRAMES
from herdmark.sources.depth_folders import depth_files
from herdmark.sources.files import VIDEOS, media_files
from herdmark.sources.recordings import RECORDINGS
from herdmark.store.decisions import UNTIMED
from herdmark.store.listing import listing
from herdmark.tags.verdict import best_number
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.feeders.gathering import loader_for
from herdmark.workflows.feeders.measuring import CLIPPED, looked_at
from herdmark.workflows.feeders.shots import Shot, Shots
from herdmark.workflows.inspecting_video import inspect_cameras
from herdmark.workflows.pens.placing import listed_videos
from herdmark.workflows.side_by_side import workers
from herdmark.workflows.watching import PathLike, Watcher, as_paths

log = logging.getLogger(__name__)
_DEPTH_SAMPLE, _DEPTH_S = 60, 12


class _BadFiles(Watcher):
    def __init__(self) -> None:
        self.causes: dict[str, str] = {}

    def failed(self, error: UnreadableFileError) -> None:
        self.causes[str(error.file)] = error.cause


@dataclass
class _Station:
    """An even sample of its frames, however many there turn out to be."""

    start: float
    end: float = 0
    frames: int = 0
    stride: int = 1
    sample: list[Shot] = field(default_factory=list)

    def add(self, shot: Shot) -> None:
        if self.frames % self.stride == 0:
            self.sample.append(shot)
        if len(self.sample) > _DEPTH_SAMPLE:
            self.sample, self.stride = self.sample[::2], 2 * self.stride
        self.frames, self.end = self.frames + 1, shot.time


def inspect(
    paths: PathLike | Iterable[PathLike],
    *,
    barn: PathLike | None = None,
    camera: str | None = None,
    intrinsics: PathLike | None = None,
    unit_mm: float | None = None,
) -> Findings:
    """Look over videos and depth frames. Of `barn`, only `barn.toml` is read."""
    bad, given = _BadFiles(), as_paths(paths)
    films = [path for path in given if _has_video(path)]
    depths = [path for path in given if path not in films or _has_depth(path)]
    with (
        TemporaryDirectory() as scratch,
        open_barn(Path(scratch), "create", like=Path(barn) if barn else None) as opened,
    ):
        stations = []
        if depths:
            stations = list(
                _stations(opened, depths, Path(intrinsics) if intrinsics else None, unit_mm, bad)
            )
        files = listed_videos(films, opened.settings, opened.zone, camera, bad)
        cameras, unopened = inspect_cameras(files, opened, bad)
    return Findings(cameras, stations, bad.causes, unopened)


def _has_video(path: Path) -> bool:
    try:
        return media_files(path, VIDEOS)[0].suffix.lower() not in FRAMES + RECORDINGS
    except UnreadableFileError:
        return False


def _has_depth(path: Path) -> bool:
    try:
        return os.path.isdir(path) and bool(next(depth_files(path)))  # noqa: PTH112
    except UnreadableFileError:
        return False


def _stations(
    barn: Barn, paths: list[Path], intrinsics: Path | None, unit_mm: float | None, bad: Watcher
) -> Iterator[StationFindings]:
    stations: dict[str, _Station] = {}
    with listing() as files:
        shots = Shots(barn, files, loader_for(barn, intrinsics, unit_mm), bad)
        for path in paths:
            shots.add(path)
        deadline = time.monotonic() + _DEPTH_S
        for place, shot in enumerate(shots):
            if place >= len(files) and time.monotonic() > deadline:  # recordings must be played
                log.warning("only the start of the recordings was played, so they count for less")
                break
            if shot.station != UNTIMED:
                stations.setdefault(shot.station, _Station(shot.time)).add(shot)
    for name, station in stations.items():
        began, seen, legible = time.monotonic(), [], []
        for shot in station.sample:
            try:
                depth = shot.load()
                present, look = looked_at(depth, barn.backbone)
                if present and shot.tags:
                    reads = (best_number(tag.readings) for tag in shot.tags()[0])
                    legible.append(any(sure >= READ_CONFIDENCE for _, sure in reads))
            except UnreadableFileError as error:
                bad.failed(error)
                continue
            seen.append((present, look is not None, blind_share(depth) > CLIPPED))
            if time.monotonic() - began > _DEPTH_S / len(stations):
                break
        if seen:
            work_s = (time.monotonic() - began) / len(seen) * station.frames / workers()
            start, end = (moment_at(at, barn.zone) for at in (station.start, station.end))
            occupied, backs, clipped = (int(sum(column)) for column in zip(*seen, strict=True))
            yield StationFindings(
                name, station.frames, start, end, len(seen), occupied, backs, clipped,
                len(legible), sum(legible), work_s,
            )  # fmt: skip
