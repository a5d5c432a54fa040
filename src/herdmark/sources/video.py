"""Decoding a video file, around any damage in it."""

import logging
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import VideoReformatter

from herdmark.core.arrays import Image
from herdmark.core.errors import UnreadableFileError
from herdmark.core.frames import Frame
from herdmark.sources.files import refuse_empty

log = logging.getLogger(__name__)

# FFmpeg would also play a text file, and follow a playlist to other files or to the network.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,"
    "dhav,h264,hevc,m4v,mjpeg,gif,nut,mxf",
}
MAX_PIXELS = 40_000_000
_UNSTAMPED = "avi"
"""It keeps only the times at which frames are stored, which may not be their order."""
_REORDER_S = 0.3
"""A smaller jump in time may only be frames that are stored out of order."""
TIME_SLACK_S = 0.002
"""Some containers round times to the millisecond."""


type Damage = tuple[float, float | None]
"""The start and end of a damaged stretch; None if it lasts to the end."""
type Packets = Iterable[av.Packet[Any] | None]
"""None stands wherever the file lacks some."""


@dataclass(frozen=True)
class Decoding:
    decoder: VideoCodecContext
    origin_s: float
    """The timestamp at which the video starts."""
    step_s: float
    """The usual time between frames."""
    stamped: bool = True

    @classmethod
    def of(cls, container: InputContainer) -> Decoding:
        stream = container.streams.video[0]
        origin_s = float(stream.start_time * stream.time_base) if stream.start_time else 0.0
        step_s = 1 / float(stream.average_rate or stream.guessed_rate or 25)
        return cls(stream.codec_context, origin_s, step_s, container.format.name != _UNSTAMPED)


def video_frames(path: Path, fps: float | None, *, report_damage: bool) -> Iterator[Frame]:
    def damaged(stretch: Damage) -> None:
        if report_damage:
            log_damage(path, *stretch)

    with opened(path) as container:
        last_s, reformatter = math.inf, VideoReformatter()
        for index, time_s, frame in numbered(Decoding.of(container), packets(container), damaged):
            if fps is None or time_s < last_s or in_new_slot(time_s, last_s, fps):
                yield Frame(str(path), index, time_s, pixels(frame, reformatter, "bgr24"))
            last_s = time_s
        if last_s == math.inf:
            raise UnreadableFileError(path, "no frame of this video can be decoded")


def in_new_slot(time_s: float, last_s: float, rate: float) -> bool:
    """Whether another 1/`rate` seconds have begun since `last_s`."""
    return math.floor((time_s + TIME_SLACK_S) * rate) > (last_s + TIME_SLACK_S) * rate


def log_damage(path: Path, start_s: float, end_s: float | None) -> None:
    end = "the end" if end_s is None else f"{end_s:.2f} s"
    log.warning("%s: skipped damaged video from %.2f s to %s", path, start_s, end)


def opened(path: Path) -> InputContainer:
    try:
        refuse_empty(path)
        container = av.open(f"file:{path}", container_options=_OPTIONS)
    except OSError as error:
        raise UnreadableFileError.of(path, error) from None
    except av.FFmpegError:
        raise UnreadableFileError(
            path, "not a picture or video, or one that was never finished"
        ) from None
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise UnreadableFileError(path, "holds no video that can be decoded")
    if cause := too_large(container.streams.video[0].codec_context):
        container.close()
        raise UnreadableFileError(path, cause)
    return container


def too_large(decoder: VideoCodecContext) -> str | None:
    if decoder.width * decoder.height <= MAX_PIXELS:
        return None
    return f"its frames are larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def pixels(
    frame: av.VideoFrame, reformatter: VideoReformatter, form: str, most_px: float = math.inf
) -> Image:
    """The way up that a player shows it, and no longer than `most_px`."""
    zoom = min(most_px / max(frame.width, frame.height), 1)
    width, height = (max(round(side * zoom), 1) for side in (frame.width, frame.height))
    blend = "AREA" if zoom < 1 else None
    image = reformatter.reformat(
        frame, width, height, form, interpolation=blend, threads=1
    ).to_ndarray()
    return np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))


def frame_at(path: Path, time_s: float) -> Image | None:
    """None if a seek does not lead to a frame of that time."""
    with suppress(UnreadableFileError, av.FFmpegError), opened(path) as container:
        decoding = Decoding.of(container)
        container.seek(round((decoding.origin_s + time_s) * av.time_base))
        sound = (packet for packet in packets(container) if packet)  # a seek looks like a loss
        for _, at_s, frame in numbered(decoding, sound, lambda damage: None):
            if at_s > time_s - decoding.step_s / 2:
                there = frame.time is not None and at_s < time_s + decoding.step_s / 2
                return pixels(frame, VideoReformatter(), "bgr24") if there else None
    return None


def numbered(
    decoding: Decoding,
    source: Packets,
    report: Callable[[Damage], None],
    first: tuple[int, float] = (0, 0.0),
) -> Iterator[tuple[int, float, av.VideoFrame]]:
    """Each sound frame with its index and time, from the `first`'s. Lost frames keep theirs."""
    start_s, step_s = decoding.origin_s, decoding.step_s
    index, last_s, damaged = first[0] - 1, first[1] - step_s, False
    for frame in _decoded(decoding, source):
        # What follows a broken frame is built on it, up to the next keyframe.
        if frame is None or frame.is_corrupt or (damaged and not frame.key_frame):
            damaged = True
            continue
        time_s = last_s + step_s if frame.time is None else frame.time - start_s
        lost = max(round((time_s - last_s) / step_s) - 1, 0) if damaged else 0
        if damaged:
            report((last_s + step_s, time_s))
        index, last_s, damaged = index + 1 + lost, time_s, False
        yield index, time_s, frame
    if damaged and index >= 0:
        report((last_s + step_s, None))


def _decoded(decoding: Decoding, source: Packets) -> Iterator[av.VideoFrame | None]:
    """Frames in order, and None wherever something was lost."""
    decoder = decoding.decoder
    # Decoding frames side by side would report an error some frames after its place.
    decoder.thread_type = "SLICE"
    broken, stamps, tick = False, deque[int | None](), None

    def decode(packet: av.Packet[Any] | None) -> Iterator[av.VideoFrame]:
        if packet and not decoding.stamped:
            stamps.append(packet.pts)
        nonlocal tick
        tick = packet.time_base if packet else tick
        for frame in decoder.decode(packet):
            frame.pts = stamps.popleft() if stamps else frame.pts
            if tick:  # a decoder that has no file gives its last frames none
                frame.time_base = tick
            yield frame

    for packet in source:
        if broken and (packet is None or not packet.is_keyframe):
            continue
        broken = packet is None or packet.is_corrupt
        if not broken:
            try:
                yield from decode(packet)
            except av.FFmpegError:
                broken = True
        if broken:
            decoder.flush_buffers()  # what it holds may come after frames that are lost
            stamps.clear()
            yield None
    with suppress(av.FFmpegError):
        yield from decode(None)


def packets(container: InputContainer) -> Packets:
    stream = container.streams.video[0]
    count, decoded_s, shown_s, next_byte = 0, 0.0, 0.0, math.inf
    try:
        for packet in container.demux():
            if not packet.size:
                continue
            ticks = packet.dts, packet.pts, packet.duration
            decode_s, show_s, length_s = (float((tick or 0) * packet.time_base) for tick in ticks)
            # Without an index, FFmpeg passes over damage in silence. It shows as unread bytes
            # together with missing time, where a variable frame rate shows as time alone.
            jumped = decode_s > decoded_s + TIME_SLACK_S or show_s > shown_s + _REORDER_S
            if jumped and not stream.frames and (packet.pos or 0) > next_byte:
                yield None
            decoded_s, shown_s = (
                max(decoded_s, decode_s + length_s),
                max(shown_s, show_s + length_s),
            )
            if packet.pos is not None:
                next_byte = (
                    packet.pos + packet.size * 1.1 + 1000
                )  # allowing for the container's own
            if packet.stream_index == stream.index:
                count += 1
                packet.pts = packet.dts if container.format.name == _UNSTAMPED else packet.pts
                yield packet
    except av.FFmpegError:
        yield None
    stated_s = (container.duration or 0) / av.time_base
    if count < stream.frames - 1 if stream.frames else shown_s < stated_s - 1:
        yield None  # the file was cut short
