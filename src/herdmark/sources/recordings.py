"""Depth and colour from a RealSense `.bag` or `.db3` recording. Needs the `realsense` extra."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event
from typing import Any

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.depth import Depth
from herdmark.core.errors import UnreadableFileError
from herdmark.core.times import SET_SINCE
from herdmark.sources.depth_files import checked_unit
from herdmark.sources.realsense import TO_BGR, colour_of, depth_of, sdk

log = logging.getLogger(__name__)
RECORDINGS = (".bag", ".db3")
_STEP_S = 0.5
"""Frames nearer in time than this show nothing new, and are passed over."""
_COLOUR_S = 1.9
_WRAP_S = 2**32 / 1e6
_WAIT_S = 0.2
_PATIENCE = 150


def recorded_frames(path: Path, named_start: float | None) -> Iterator[tuple[float, Depth]]:
    """Each frame's time and depth. `named_start` serves if the recording knows no time of day."""
    kept = -np.inf
    for time, frame in _timed(path, "depth", named_start):
        if time - kept >= _STEP_S * 0.99:
            kept, depth = time, depth_of(frame)
            yield time, checked_unit(path, depth, depth.unit_m)
    if kept == -np.inf:
        raise UnreadableFileError(path, "the recording has no depth frames")


def recorded_pairs(
    path: Path, named_start: float | None
) -> Iterator[tuple[float, Depth, Image | None]]:
    """The same, and every few seconds with the colour frame of its moment, if there is one."""
    with closing(_timed(path, "color", named_start)) as colours:
        when, colour, given = -np.inf, None, -np.inf
        for time, depth in recorded_frames(path, named_start):
            while when < time - _STEP_S / 2:
                when, colour = next(colours, (np.inf, None))
            if colour and (form := colour.profile.format().name) not in TO_BGR:
                log.warning("%s: its colour is %s, so no tag is read in it", path, form)
                when, colour = np.inf, None
            due = when < time + _STEP_S / 2 and time - given >= _COLOUR_S
            given = time if due else given
            yield time, depth, colour_of(colour) if due else None


def _timed(path: Path, stream: str, named_start: float | None) -> Generator[tuple[float, Any]]:
    rs = sdk(path)
    time, last, domain = 0.0, 0.0, None
    try:
        for frame in _played(rs, path, stream):
            stamp = frame.get_timestamp() / 1000
            if domain is None:
                time = _start(rs, frame, named_start)
            elif domain == frame.get_frame_timestamp_domain():
                wrapped = (
                    domain == rs.timestamp_domain.hardware_clock and stamp < last - _WRAP_S / 2
                )
                time += max(stamp - last + _WRAP_S * wrapped, 0)
            else:  # the camera changed clocks, as it may soon after it starts
                time += 1 / (frame.profile.fps() or 30)
            last, domain = stamp, frame.get_frame_timestamp_domain()
            yield time, frame
    except RuntimeError as error:
        raise UnreadableFileError(
            path, f"not a recording with depth that can be read ({error})"
        ) from None


def _played(rs: Any, path: Path, stream: str) -> Iterator[Any]:
    """A pipeline would start in real time, and lose or repeat frames before it could be told."""
    playback = rs.context().load_device(str(path))
    playback.set_real_time(False)
    streams = [
        (sensor, profile)
        for sensor in playback.query_sensors()
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == getattr(rs.stream, stream)
    ]
    if not streams:
        return
    sensor, profile = streams[0]
    waiting, done = Queue[Any](1), Event()

    def arrive(frame: Any) -> None:
        while not done.is_set():
            with suppress(Full):
                return waiting.put(frame, timeout=_WAIT_S)
        return None

    sensor.open(profile)
    sensor.start(arrive)
    try:
        waits = 0
        while waits < _PATIENCE:
            stopped = playback.current_status() == rs.playback_status.stopped
            try:
                frame, waits = waiting.get(timeout=_WAIT_S), 0
            except Empty:
                if stopped:
                    return
                waits += 1
            else:
                yield frame
        raise RuntimeError("playback stalled")
    finally:
        done.set()
        sensor.stop()
        sensor.close()


def _start(rs: Any, frame: Any, named_start: float | None) -> float:
    stamp, arrival = frame.get_timestamp() / 1000, rs.frame_metadata_value.time_of_arrival
    arrived = (
        frame.get_frame_metadata(arrival) / 1000 if frame.supports_frame_metadata(arrival) else 0
    )
    known = [time for time in (stamp, arrived) if time > SET_SINCE.timestamp()]
    return float(
        known[0] if known else named_start if named_start is not None else arrived or stamp
    )
