"""An RTSP stream, cut into reels and put on this machine's clock."""

import math
import re
import statistics
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, cast
from urllib.parse import quote

import av
from av.container import InputContainer
from av.video.codeccontext import VideoCodecContext

from herdmark.core.errors import HerdmarkError
from herdmark.sources.reels import REEL_S, Reel
from herdmark.sources.video import Decoding, too_large

_OPTIONS = {
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "protocol_whitelist": "tcp,tls,rtp",
    "analyzeduration": "500000",
}
_TIMEOUTS_S = 10, 8
"""To connect, and for each frame."""
_FIRST_REEL_S = 3
_JUMP_S = 10
"""Timestamps that jump by more than this have been reset."""
_MOST_BYTES, _LONGEST_S = 100_000_000, 60
"""Between two keyframes."""


class StreamError(HerdmarkError):
    """Its message leaves out the address, which may hold a password."""


@dataclass(frozen=True)
class Take:
    start: float
    """When its first frame was taken, by this machine's clock."""
    reel: Reel
    """Its times and indices count from 0."""

    def placed(self, number: int, first_index: int, start_s: float) -> Reel:
        """The reel as a later part of a video."""
        reel = self.reel
        return replace(
            reel, number=number, first_index=first_index, next_index=first_index + reel.next_index,
            start_s=start_s, shift_s=start_s, end_s=start_s + reel.end_s,
        )  # fmt: skip


def takes(
    address: str, stop: Callable[[], bool], first_s: float = _FIRST_REEL_S
) -> Generator[Take]:
    """Until `stop` says so. A stream that ends or stalls gives all it had, and then an error."""
    try:
        with av.open(
            escaped(address), format="rtsp", container_options=_OPTIONS, timeout=_TIMEOUTS_S
        ) as container:
            if not container.streams.video or not container.streams.video[0].codec_context:
                raise StreamError("the stream holds no video that can be decoded")
            if cause := too_large(container.streams.video[0].codec_context):
                raise StreamError(cause)
            yield from _cut(container, stop, first_s)
    except av.ExitError:
        raise StreamError("the stream stalled") from None
    except av.FFmpegError as error:
        raise StreamError(f"the stream failed: {error.strerror}".lower()) from None
    if not stop():
        raise StreamError("the stream ended")


def escaped(address: str) -> str:
    """People paste a password as it is, with any `@`, `#` or `/` in it."""
    scheme, rest = address.split("://", 1)
    login, at, place = rest.rpartition("@")
    login = quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", login), safe=":%")
    return f"{scheme.lower()}://{login}{at}{place}"


class _Spool:
    """The packets since a keyframe."""

    def __init__(self, context: VideoCodecContext) -> None:
        self._context, self.size = context, 0
        self.packets: list[av.Packet[Any] | None] = []
        self.stamps_s: list[float] = []
        self._lag_s = math.inf

    def add(self, packet: av.Packet[Any], stamp_s: float) -> None:
        self.packets.append(packet)
        self.stamps_s.append(stamp_s)
        self.size += packet.size
        self._lag_s = min(self._lag_s, time.time() - stamp_s)  # the least delayed tells the time

    def take(self, next_s: float | None = None) -> Take:
        stamps, codec = sorted(self.stamps_s), (self._context.name, self._context.extradata)
        step_s = statistics.median([b - a for a, b in pairwise(stamps) if b > a] or [0.2])
        decoding = partial(_decoding, *codec, stamps[0], step_s)
        end_s = (stamps[-1] + step_s if next_s is None else next_s) - stamps[0]
        reel = Reel(decoding, 0, 0, 0, step_s, 0, len(stamps), end_s, packets=self.packets)
        return Take(stamps[0] + self._lag_s, reel)


def _decoding(
    codec: str, extradata: bytes | None, origin_s: float, step_s: float
) -> nullcontext[Decoding]:
    decoder = cast(VideoCodecContext, av.CodecContext.create(codec, "r"))
    decoder.extradata = extradata
    return nullcontext(Decoding(decoder, origin_s, step_s))


def _cut(container: InputContainer, stop: Callable[[], bool], length_s: float) -> Iterator[Take]:
    stream, began = container.streams.video[0], time.monotonic()
    spool = _Spool(stream.codec_context)
    try:
        for packet in container.demux(stream):
            if stop() or not packet.size:
                break
            if spool.size > _MOST_BYTES or time.monotonic() - began > _LONGEST_S + length_s:
                raise StreamError("the stream has too few keyframes; set one every 2 s")
            if packet.pts is None:
                continue
            stamp_s, stamps = float(packet.pts * packet.time_base), spool.stamps_s
            jumped = bool(stamps) and abs(stamp_s - stamps[-1]) > _JUMP_S
            if jumped or (stamps and packet.is_keyframe and stamp_s - stamps[0] > length_s - 0.05):
                yield spool.take(None if jumped else stamp_s)
                spool, length_s, began = _Spool(stream.codec_context), REEL_S, time.monotonic()
            # A frame from before the reel's keyframe is built on the reel before.
            if stamp_s > spool.stamps_s[0] if spool.stamps_s else packet.is_keyframe:
                spool.add(packet, stamp_s)
    except av.FFmpegError, StreamError:
        if spool.packets:
            yield spool.take()
        raise
    if spool.packets:
        yield spool.take()
