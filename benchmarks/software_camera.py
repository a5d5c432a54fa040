"""Writing a RealSense recording through the SDK's software device."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.depth import Depth

UNIT_M, SERIAL = 0.00025, "4711"


class _SoftwareCamera:
    def __init__(self, depth: Depth, colour: Image | None = None) -> None:
        """These give the sizes and the intrinsics."""
        import pyrealsense2 as rs

        self._rs, self.device, self._number = rs, rs.software_device(), 0
        self.device.register_info(rs.camera_info.serial_number, SERIAL)
        lens, stream = rs.intrinsics(), rs.video_stream()
        lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = vars(depth.camera).values()
        stream.type, stream.fmt, stream.bpp, stream.fps = rs.stream.depth, rs.format.z16, 2, 30
        stream.width, stream.height, stream.intrinsics = lens.width, lens.height, lens
        self.sensors = [self._sensor("Depth", stream)]
        self.sensors[0][0].add_read_only_option(rs.option.depth_units, UNIT_M)
        if colour is not None:
            lens.height, lens.width = stream.height, stream.width = colour.shape[:2]
            stream.type, stream.fmt, stream.bpp, stream.uid = rs.stream.color, rs.format.rgb8, 3, 1
            stream.intrinsics = lens
            self.sensors.append(self._sensor("Color", stream))

    def _sensor(self, name: str, stream: Any) -> tuple[Any, Any]:
        sensor = self.device.add_sensor(name)
        return sensor, sensor.add_video_stream(stream, True).as_video_stream_profile()

    def show(self, depth: Depth, colour: Image | None, stamp_ms: float, domain: str) -> None:
        pictures = [depth.values * 4] + ([] if colour is None else [colour[..., ::-1].copy()])
        for place, pixels in enumerate(pictures):
            (sensor, profile), frame = self.sensors[place], self._rs.software_video_frame()
            frame.pixels, frame.profile = np.ascontiguousarray(pixels), profile
            frame.stride, frame.bpp = pixels[0].nbytes, pixels[0, 0].nbytes
            frame.timestamp, frame.frame_number = stamp_ms + 12 * place, self._number
            frame.domain, frame.depth_units = getattr(self._rs.timestamp_domain, domain), UNIT_M
            sensor.on_video_frame(frame)
        self._number += 1


def write_recording(
    path: Path,
    frames: Sequence[Depth],
    stamps_ms: Sequence[float],
    domain: str = "system_time",
    colours: Sequence[Image] = (),
) -> None:
    import pyrealsense2 as rs

    camera = _SoftwareCamera(frames[0], colours[0] if colours else None)
    recorder = rs.recorder(str(path), camera.device)
    for sensor, profile in reversed(camera.sensors):
        sensor.open(profile)
        sensor.start(lambda frame: None)
    for place, (depth, stamp_ms) in enumerate(zip(frames, stamps_ms, strict=True)):
        camera.show(depth, colours[place] if colours else None, stamp_ms, domain)
    for sensor, _ in reversed(camera.sensors):
        sensor.stop()
        sensor.close()
    del recorder
