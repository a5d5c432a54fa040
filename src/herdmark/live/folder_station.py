"""A station whose recorder leaves its frames in a folder."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from threading import Event

from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.times import DAY_S, SET_SINCE
from herdmark.live.folders import Folder
from herdmark.live.status import Status
from herdmark.sources.depth_folders import holds_depth
from herdmark.store.decisions import UNTIMED
from herdmark.store.listing import listing
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.gathering import loader_for
from herdmark.workflows.feeders.shots import Shot, Shots
from herdmark.workflows.feeders.station_feed import StationFeed

log = logging.getLogger(__name__)
_SETTLE_S = 0.9
_QUIET_S = DAY_S


def run(barn: Barn, status: Status, stop: Event) -> None:
    station, names, arrived = status.name, set[str](), time.monotonic()
    folder, feed = (
        Folder(barn, status, holds_depth, _SETTLE_S),
        StationFeed(barn, station, again=True),
    )
    last = barn.evidence.last_frame(station) or 0.0
    try:
        while folder.wait(stop):
            for shot in _shots(barn, folder, station, folder.new_files()):
                if stop.is_set():
                    return
                names.add(shot.station)
                if len(names) > 1:
                    raise HerdmarkError(
                        f"{folder.path} has frames of {' and '.join(sorted(names))}; list each as "
                        "a station, with this folder as its source"
                    )
                status.busy()
                if (shot.time, shot.serial) not in _stored(barn, station, shot):
                    if _added(feed, replace(shot, station=station), folder):
                        if SET_SINCE.timestamp() < last < shot.time - _QUIET_S:
                            feed.note_gap(last, shot.time, "no frame for over a day")
                        status.frames, last = status.frames + 1, max(last, shot.time)
                    status.well()
                    arrived = time.monotonic()
            feed.look_for_a_change()
            if time.monotonic() - arrived > barn.settings.depth.gap_s:
                feed.nothing_before(math.inf)
            folder.report(_QUIET_S)
    finally:
        feed.nothing_before(math.inf)


def _shots(barn: Barn, folder: Folder, station: str, files: list[Path]) -> Iterator[Shot]:
    if files:
        own = barn.settings.station(station).intrinsics
        with listing() as listed:
            loader = loader_for(barn, own and barn.folder / own, None)
            shots = Shots(barn, listed, loader, folder)
            for file in files:
                shots.add(file)
            for shot in shots:
                if shot.station == station or not (folder.shared or shot.station == UNTIMED):
                    yield shot


def _stored(barn: Barn, station: str, shot: Shot) -> list[tuple[float, int]]:
    return barn.evidence.frames_between(station, shot.time, shot.time)


def _added(feed: StationFeed, shot: Shot, folder: Folder) -> bool:
    try:
        if failure := feed.add(shot).failure:
            log.warning("%s", failure)
    except UnreadableFileError as error:
        folder.failed(error)
        return False
    return True
