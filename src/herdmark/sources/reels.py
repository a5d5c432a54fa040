"""A video cut at its keyframes into reels, each of which can be decoded by itself."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from herdmark.core.arrays import Image
from herdmark.core.errors import UnreadableFileError
from herdmark.sources import video

REEL_S = 20
_GLANCE_PX = 480
_USUAL_BYTES, _MOST_BYTES = 16_000_000, 400_000_000
_REWOUND_S = 2
"""Timestamps that go back by more than this have been reset, and the video simply goes on."""


@dataclass(frozen=True)
class Picture:
    """A decoded frame, whose pixels are converted only if they are asked for."""

    index: int
    time_s: float
    glance: Callable[[], Image]
    """Small and grey."""
    colour: Callable[[], Image]


@dataclass
class Reel:
    decoding: Callable[[], AbstractContextManager[video.Decoding]]
    """Gives a fresh decoder."""
    number: int
    first_index: int
    start_s: float
    step_s: float
    shift_s: float = 0
    """Added to its timestamps."""
    next_index: int = 0
    end_s: float = 0
    last: bool = False
    packets: list[av.Packet[Any] | None] = field(default_factory=list, repr=False)
    """Empty if the video is known only by another detector's boxes."""

    def pictures(
        self, damaged: Callable[[video.Damage], None], rate: float = math.inf
    ) -> Iterator[Picture]:
        """At least the first frame of every 1/`rate` seconds, and the last of all."""

        def shifted(stretch: video.Damage) -> None:
            damaged((stretch[0] + self.shift_s, stretch[1] and stretch[1] + self.shift_s))

        to_grey, to_colour = VideoReformatter(), VideoReformatter()
        with self.decoding() as decoding:
            decoder = decoding.decoder
            decoder.thread_count = 1
            indices, spare = self._spare(decoding.origin_s, rate)

            def packets() -> video.Packets:
                for packet in self.packets:
                    decoder.skip_frame = "NONREF" if packet and packet.pts in spare else "DEFAULT"
                    yield packet

            first = self.first_index, self.start_s - self.shift_s
            for index, time_s, frame in video.numbered(decoding, packets(), shifted, first):
                yield Picture(
                    indices.get(frame.pts, index),
                    time_s + self.shift_s,
                    partial(video.pixels, frame, to_grey, "gray", _GLANCE_PX),
                    partial(video.pixels, frame, to_colour, "bgr24"),
                )

    def _spare(self, origin_s: float, rate: float) -> tuple[dict[int | None, int], set[int]]:
        """By timestamp: each frame's index, and those to leave out if no other is built on them.

        That can be told only of sound frames whose timestamps show that they were reordered.
        """
        shown = [packet for packet in self.packets if packet is None or not packet.is_discard]
        times = {
            p.pts: float(p.pts * p.time_base) - origin_s + self.shift_s
            for p in shown
            if p and p.pts is not None
        }
        stamps = sorted(times)
        if len(stamps) < len(shown) or stamps == list(times) or math.isinf(rate):
            return {}, set()
        spare = {
            b for a, b in pairwise(stamps[:-1]) if not video.in_new_slot(times[b], times[a], rate)
        }
        return {stamp: index for index, stamp in enumerate(stamps, self.first_index)}, spare


@contextmanager
def _decoding(path: Path) -> Iterator[video.Decoding]:
    with video.opened(path) as container:
        yield video.Decoding.of(container)


def reels(path: Path) -> Iterator[Reel]:
    with video.opened(path) as container:
        timing, fresh = video.Decoding.of(container), partial(_decoding, path)
        origin_s, step_s = timing.origin_s, timing.step_s
        reel, frames, size = Reel(fresh, 0, 0, 0.0, step_s), 0, 0
        for packet in video.packets(container):
            if packet is None:
                reel.packets.append(None)
                continue
            time_s = (
                reel.start_s + frames * step_s
                if packet.pts is None
                else float(packet.pts * packet.time_base) - origin_s + reel.shift_s
            )
            rewound_s = reel.end_s - time_s if frames and reel.end_s - time_s > _REWOUND_S else 0
            due = time_s - reel.start_s > REEL_S - 0.5 * step_s or size > _USUAL_BYTES
            if packet.is_keyframe and (due or rewound_s):
                time_s += rewound_s
                if None in reel.packets:
                    frames = max(frames, round((time_s - reel.start_s) / step_s))
                reel.end_s, reel.next_index = time_s, reel.first_index + frames
                yield reel
                shift_s = reel.shift_s + rewound_s
                reel = Reel(fresh, reel.number + 1, reel.next_index, time_s, step_s, shift_s)
                frames = size = 0
            if reel.number and -1 < time_s - reel.start_s < 0:
                reel.first_index += 1  # it is built on the reel before, so cannot be shown here
                continue
            reel.packets.append(packet)
            frames, size = frames + (not packet.is_discard), size + packet.size
            reel.end_s = max(reel.end_s, time_s + step_s)
            if size > _MOST_BYTES:
                raise UnreadableFileError(
                    path, f"more than the limit of {_MOST_BYTES // 10**6} MB between keyframes"
                )
        reel.last, reel.next_index = True, reel.first_index + frames
        yield reel


def blank_reels(path: Path, indices: Iterable[int], rate: float) -> list[Reel]:
    """For a video of which only the indices of some frames are known, in order."""
    cut: list[Reel] = []
    for index in indices:
        if not cut or index / rate - cut[-1].start_s >= REEL_S:
            if cut:
                cut[-1].end_s = index / rate
            cut.append(Reel(partial(_decoding, path), len(cut), index, index / rate, 1 / rate))
        cut[-1].next_index, cut[-1].end_s = index + 1, (index + 1) / rate
    cut[-1].last = True
    return cut
