"""Decoding a video file, around any damage in it."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from herdmark.core.errors import UnreadableFileError
from herdmark.core.frames import Frame

log = logging.getLogger(__name__)

# FFmpeg would also play a text file, and follow a playlist to other files or to the network.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,"
    "dhav,h264,hevc,m4v,mjpeg,gif,nut,mxf",
}
_REORDER_S = 0.3
"""A smaller jump in time may only be frames that are stored out of order."""
_TIME_SLACK_S = 0.002
"""Some containers round times to the millisecond."""


def video_frames(path: Path, fps: float | None, *, report_damage: bool) -> Iterator[Frame]:
    try:
        container = av.open(f"file:{path}", container_options=_OPTIONS)
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise UnreadableFileError(
            path, "not a picture or video, or one that was never finished"
        ) from None
    with container:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise UnreadableFileError(path, "holds no video that can be decoded")
        last_slot, reformatter = None, VideoReformatter()
        for index, time_s, frame in _numbered(container, path, report_damage):
            slot = index if fps is None else math.floor((time_s + _TIME_SLACK_S) * fps)
            if slot != last_slot:
                image = reformatter.reformat(frame, format="bgr24").to_ndarray()
                upright = np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))
                yield Frame(str(path), index, time_s, upright)
            last_slot = slot
        if last_slot is None:
            raise UnreadableFileError(path, "no frame of this video can be decoded")


def _numbered(
    container: InputContainer, path: Path, report_damage: bool
) -> Iterator[tuple[int, float, av.VideoFrame]]:
    """Each sound frame with its index and time. Lost frames keep their indices."""
    stream = container.streams.video[0]
    step_s = 1 / float(stream.average_rate or stream.guessed_rate or 25)
    start_s = (
        float(stream.start_time * stream.time_base)
        if stream.start_time and stream.time_base
        else 0.0
    )
    index, last_s, damaged = -1, -step_s, False

    for frame in _decoded(container):
        # What follows a broken frame is built on it, up to the next keyframe.
        if frame is None or frame.is_corrupt or (damaged and not frame.key_frame):
            damaged = True
            continue
        time_s = last_s + step_s if frame.time is None else frame.time - start_s
        lost = max(round((time_s - last_s) / step_s) - 1, 0) if damaged else 0
        if damaged and report_damage:
            log.warning(
                "%s: skipped damaged video from %.2f s to %.2f s", path, last_s + step_s, time_s
            )
        index, last_s, damaged = index + 1 + lost, time_s, False
        yield index, time_s, frame
    if damaged and index >= 0 and report_damage:
        log.warning("%s: skipped damaged video from %.2f s to the end", path, last_s + step_s)


def _decoded(container: InputContainer) -> Iterator[av.VideoFrame | None]:
    """Frames in order, and None wherever something was lost."""
    decoder = container.streams.video[0].codec_context
    # Decoding frames side by side would report an error some frames after its place.
    decoder.thread_type = "SLICE"
    broken = False
    for packet in _packets(container):
        if broken and (packet is None or not packet.is_keyframe):
            continue
        broken = packet is None or packet.is_corrupt
        if not broken:
            try:
                yield from decoder.decode(packet)
            except av.FFmpegError:
                broken = True
        if broken:
            decoder.flush_buffers()  # what it holds may come after frames that are lost
            yield None
    with suppress(av.FFmpegError):
        yield from decoder.decode(None)


def _packets(container: InputContainer) -> Iterator["av.Packet[Any] | None"]:
    """The video's packets, and None wherever the file lacks some."""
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
            jumped = decode_s > decoded_s + _TIME_SLACK_S or show_s > shown_s + _REORDER_S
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
                yield packet
    except av.FFmpegError:
        yield None
    stated_s = (container.duration or 0) / av.time_base
    if count < stream.frames - 1 if stream.frames else shown_s < stated_s - 1:
        yield None  # the file was cut short
