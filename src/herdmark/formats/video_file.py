"""Writing frames as an H.264 video."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av

from herdmark.core.arrays import Image

_TICK = Fraction(1, 1000)


class VideoWriter:
    """Each frame keeps its own time, and is scaled to the size of the first."""

    def __init__(self, path: Path, quality: int = 20, **encoder: str) -> None:
        """`encoder` are further options of x264."""
        self._container = av.open(f"file:{path}", "w")
        options = {"preset": "superfast", "crf": str(quality), **encoder}
        self._stream = self._container.add_stream("libx264", options=options, time_base=_TICK)
        self._last_tick = -1

    def write(self, image: Image, time_s: float) -> None:
        if self._last_tick < 0:
            encoder = self._stream.codec_context
            encoder.height, encoder.width = (side + side % 2 for side in image.shape[:2])
        frame = av.VideoFrame.from_ndarray(image, "bgr24")
        self._last_tick = max(round(time_s / _TICK), self._last_tick + 1)
        frame.pts, frame.time_base = self._last_tick, _TICK
        self._container.mux(self._stream.encode(frame))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._last_tick >= 0:
            self._container.mux(self._stream.encode())
        self._container.close()
