"""Frames from a RealSense camera, as its SDK gives them. Needs the `realsense` extra."""

import time
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.depth import FRAME_S, Depth, Intrinsics
from herdmark.core.errors import HerdmarkError, UnreadableFileError

TO_BGR = {
    "rgb8": cv2.COLOR_RGB2BGR, "bgr8": cv2.COLOR_BGRA2BGR, "rgba8": cv2.COLOR_RGBA2BGR,
    "bgra8": cv2.COLOR_BGRA2BGR, "yuyv": cv2.COLOR_YUV2BGR_YUYV, "uyvy": cv2.COLOR_YUV2BGR_UYVY,
    "y8": cv2.COLOR_GRAY2BGR,
}  # fmt: skip
_MODES: tuple[dict[str, tuple[int, int, int]], ...] = (
    {"depth": (848, 480, 6), "color": (1280, 720, 6)},
    {"depth": (848, 480, 5), "color": (1280, 720, 5)},
    {"depth": (0, 0, 0), "color": (0, 0, 0)},
    {"depth": (0, 0, 0)},
)
"""Width, height and rate, where 0 is any. The first that the camera offers is taken."""


def sdk(wanted_for: object) -> Any:
    try:
        import pyrealsense2
    except ImportError as error:
        raise UnreadableFileError(
            wanted_for, f"RealSense needs libusb and `pip install 'herdmark[realsense]'` ({error})"
        ) from None
    return pyrealsense2


def depth_of(frame: Any) -> Depth:
    lens = frame.profile.as_video_stream_profile().intrinsics
    camera = Intrinsics(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy)
    return Depth(np.array(frame.get_data()), camera, frame.as_depth_frame().get_units())


def colour_of(frame: Any) -> Image:
    size = frame.profile.as_video_stream_profile()
    pixels = np.array(frame.get_data()).view(np.uint8).reshape(size.height(), size.width(), -1)
    return cv2.cvtColor(pixels, TO_BGR[frame.profile.format().name])


def device_frames(serial: str, context: Any = None) -> Iterator[tuple[Depth, Image | None]]:
    """One pair every `FRAME_S`, from the camera with this serial number or else from the only one.

    The SDK can hang in any call, stopping included, so run this in a process that can be killed.
    """
    rs = sdk("realsense")
    try:
        pipeline, due = _started(rs, context or rs.context(), serial), time.monotonic()
        while True:
            frames = pipeline.wait_for_frames()
            if time.monotonic() >= due and (depth := frames.get_depth_frame()):
                due = max(due + FRAME_S, time.monotonic() + FRAME_S / 2)
                colour = frames.get_color_frame()
                usable = colour and colour.profile.format().name in TO_BGR
                yield depth_of(depth), colour_of(colour) if usable else None
    except RuntimeError as error:
        raise HerdmarkError(f"the camera failed: {error}") from None


def _started(rs: Any, context: Any, serial: str) -> Any:
    serials = [device.get_info(rs.camera_info.serial_number) for device in context.query_devices()]
    if serial not in serials and (serial or len(serials) != 1):
        wanted = f"RealSense {serial}" if serial else "one RealSense, or a serial number"
        raise HerdmarkError(f"expected {wanted}, but found {', '.join(serials) or 'none'}")
    pipeline = rs.pipeline(context)
    for mode in _MODES:
        config = rs.config()
        config.enable_device(serial or serials[0])
        for stream, (width, height, rate) in mode.items():
            config.enable_stream(getattr(rs.stream, stream), width, height, rs.format.any, rate)
        if config.can_resolve(pipeline):
            break
    pipeline.start(config)
    return pipeline
