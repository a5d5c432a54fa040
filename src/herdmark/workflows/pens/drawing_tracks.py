"""A copy of a tracked video, with each pig's name drawn on."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from herdmark.core.timeline import Position, Video
from herdmark.formats.annotation import annotate_tracks
from herdmark.formats.video_file import VideoWriter
from herdmark.sources.files import frames
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.pen_rows import clip_positions


def draw_tracks(barn: Barn, video: Video, source: Path, target: Path) -> None:
    """A frame that was not analysed shows the boxes of the last one that was."""
    analysed = _analysed(barn, video)
    due, pigs = next(analysed, None), list[Position]()
    target.parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(target) as drawing:
        for frame in frames(source, report_damage=False):
            while due and due[0] <= frame.index:
                pigs, due = due[1], next(analysed, None)
            drawing.write(annotate_tracks(frame.image, pigs), frame.time_s)


def _analysed(barn: Barn, video: Video) -> Iterator[tuple[int, list[Position]]]:
    for clip in barn.clips.between(video.camera, video.start, video.end):
        if clip.video == video.key:
            rows = clip_positions(clip, video, barn.zone)
            pigs = {index: list(own) for index, own in groupby(rows, attrgetter("frame"))}
            yield from ((i, pigs.get(i, [])) for i in clip.frames["index"].tolist())
