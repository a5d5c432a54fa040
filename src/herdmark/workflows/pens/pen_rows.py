"""A barn's tracks as rows: positions and reads."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np

from herdmark.core.blocks import Block, Coded, rows_of
from herdmark.core.errors import HerdmarkError
from herdmark.core.timeline import PenRead, Position, Span, Video
from herdmark.core.times import day_start, moment_at
from herdmark.core.tracks import BASES
from herdmark.store.clips import StoredClip
from herdmark.tracks.positions import positions
from herdmark.workflows.barn import Barn


@dataclass(frozen=True)
class Selection:
    """A part of a barn. The days are the barn's own, and both count."""

    camera: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    file: str | None = None
    """A video's path as it was given, or the end of that."""
    named: bool = False
    """Whether to leave out the positions of unnamed pigs."""

    def check(self, barn: Barn) -> None:
        """So that a mistake is reported before any row is written."""
        if not self.videos(barn) and self.file:
            raise HerdmarkError(f"{self.file}: no such video in the barn")

    def videos(self, barn: Barn) -> list[Video]:
        span = self.span(barn.zone)
        videos = [video for camera in self.cameras(barn) for video in barn.videos.of(camera, *span)]
        if self.file is None:
            return videos
        parts = Path(self.file).parts
        return [video for video in videos if Path(video.file).parts[-len(parts) :] == parts]

    def cameras(self, barn: Barn) -> list[str]:
        cameras = barn.videos.cameras()
        if self.camera is not None and self.camera not in cameras:
            raise HerdmarkError(
                f"no camera {self.camera}; the barn has {', '.join(cameras) or 'none'}"
            )
        return cameras if self.camera is None else [self.camera]

    def span(self, zone: tzinfo) -> Span:
        first, last = self.first_day, self.last_day
        if first and last and last < first:
            raise HerdmarkError(f"the last day, {last}, is before the first, {first}")
        return (
            day_start(first, zone) if first else -math.inf,
            day_start(last + timedelta(1), zone) if last and last < date.max else math.inf,
        )


def clips_of(barn: Barn, selection: Selection) -> Iterator[tuple[StoredClip, Video]]:
    """In order of camera and time."""
    since, until = selection.span(barn.zone)
    for camera, own in groupby(selection.videos(barn), attrgetter("camera")):
        videos = {video.key: video for video in own}
        starts, ends = zip(*((video.start, video.end) for video in videos.values()), strict=True)
        for clip in barn.clips.between(camera, max(since, min(starts)), min(until, max(ends))):
            if clip.video in videos:
                yield clip, videos[clip.video]


def position_block(
    clip: StoredClip,
    video: Video,
    zone: tzinfo,
    span: Span = (-math.inf, math.inf),
    named: bool = False,
) -> Block:
    """With the columns of `Position`."""
    frames, rows = clip.frames, positions(clip, clip.naming)
    times = frames["time_s"].round(3)
    within = ((span[0] <= times) & (times < span[1]))[rows["frame"]]
    rows = rows.compress(within & (rows["named"]["animal"] >= 0) if named else within)
    frame, own = rows["frame"], rows["named"]
    left, top, right, bottom = (
        (rows["box"] * np.tile(frames["zoom"], 2)[frame]).round().astype(int).T
    )
    return {
        "time": Coded([moment_at(at, zone) for at in times.tolist()], frame),
        "camera": Coded.same(video.camera, len(rows)),
        "file": Coded.same(video.file, len(rows)),
        "frame": frames["index"][frame],
        "track": own["track"],
        "animal": Coded((None, *clip.naming.animals), own["animal"] + 1),
        "left": left, "top": top, "width": right - left, "height": bottom - top,
        "confidence": np.where(own["confidence"] > 0, own["confidence"].astype(float), np.nan),
        "basis": Coded(BASES, own["basis"]),
    }  # fmt: skip


def clip_positions(clip: StoredClip, video: Video, zone: tzinfo) -> Iterator[Position]:
    return map(Position._make, rows_of(position_block(clip, video, zone)))


def clip_reads(clip: StoredClip, video: Video, zone: tzinfo, span: Span) -> Iterator[PenRead]:
    frames, names = clip.frames.tolist(), (*clip.naming.animals, None)
    for tag, read in zip(clip.clip.sightings, clip.naming.reads.tolist(), strict=True):
        (index, time, _, zoom), (_, number, colour, confidence, piece) = frames[tag.frame], read
        track, animal = clip.naming.pieces[piece].tolist()[:2] if piece >= 0 else (0, -1)
        across, down = zoom.tolist()
        if span[0] <= (time := round(time, 3)) < span[1]:
            yield PenRead(
                moment_at(time, zone), video.camera, video.file, index,
                tag.x * across, tag.y * down, tag.size * across,
                number.decode() or None, colour.decode() or None, confidence,
                track or None, names[animal],
            )  # fmt: skip


def position_blocks(barn: Barn, selection: Selection) -> Iterator[tuple[Video, Block]]:
    span = selection.span(barn.zone)
    for clip, video in clips_of(barn, selection):
        yield video, position_block(clip, video, barn.zone, span, selection.named)


def position_rows(barn: Barn, selection: Selection) -> Iterator[Position]:
    for _, block in position_blocks(barn, selection):
        yield from map(Position._make, rows_of(block))


def read_rows(barn: Barn, selection: Selection) -> Iterator[PenRead]:
    span = selection.span(barn.zone)
    for clip, video in clips_of(barn, selection):
        yield from clip_reads(clip, video, barn.zone, span)
