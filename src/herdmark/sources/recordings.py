"""The depth stream of a RealSense `.bag` or `.db3` recording. Needs the `realsense` extra."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from herdmark.core.depth import Depth, Intrinsics
from herdmark.core.errors import UnreadableFileError
from herdmark.core.times import SET_SINCE
from herdmark.sources.depth_files import checked_unit

RECORDINGS = (".bag", ".db3")
_STEP_S = 0.5
"""Frames nearer in time than this show nothing new, and are passed over."""
_WRAP_S = 2**32 / 1e6
_WAIT_MS = 500
_PATIENCE = 60


def recorded_frames(path: Path, named_start: float | None) -> Iterator[tuple[float, Depth]]:
    """Each frame's time and depth. `named_start` serves if the recording knows no time of day."""
    try:
        import pyrealsense2 as rs
    except ImportError as error:
        raise UnreadableFileError(
            path, f"recordings need libusb and `pip install 'herdmark[realsense]'` ({error})"
        ) from None
    time, kept, last, domain = 0.0, -np.inf, 0.0, None
    try:
        for frame in _played(rs, path):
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
            if time - kept >= _STEP_S * 0.99:
                kept, lens = time, frame.profile.as_video_stream_profile().intrinsics
                camera = Intrinsics(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy)
                yield (
                    time,
                    checked_unit(
                        path, Depth(np.array(frame.get_data()), camera), frame.get_units()
                    ),
                )
    except RuntimeError as error:
        raise UnreadableFileError(
            path, f"not a recording with depth that can be read ({error})"
        ) from None
    if domain is None:
        raise UnreadableFileError(path, "the recording has no depth frames")


def _played(rs: Any, path: Path) -> Iterator[Any]:
    config, pipeline = rs.config(), rs.pipeline()
    config.enable_device_from_file(str(path), repeat_playback=False)
    config.enable_stream(rs.stream.depth)
    playback = pipeline.start(config).get_device().as_playback()
    try:
        playback.set_real_time(False)
        waits = 0
        while waits < _PATIENCE:
            arrived, frames = pipeline.try_wait_for_frames(_WAIT_MS)
            if arrived:
                yield frames.get_depth_frame()
            elif playback.current_status() == rs.playback_status.stopped:
                return
            waits = 0 if arrived else waits + 1
        raise RuntimeError("playback stalled")
    finally:
        pipeline.stop()


def _start(rs: Any, frame: Any, named_start: float | None) -> float:
    stamp, arrival = frame.get_timestamp() / 1000, rs.frame_metadata_value.time_of_arrival
    arrived = (
        frame.get_frame_metadata(arrival) / 1000 if frame.supports_frame_metadata(arrival) else 0
    )
    known = [time for time in (stamp, arrived) if time > SET_SINCE.timestamp()]
    return float(
        known[0] if known else named_start if named_start is not None else arrived or stamp
    )
