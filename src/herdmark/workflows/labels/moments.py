"""Frames of a barn's tracked videos, each with what was made of it, and their pixels again."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.ordering import spread
from herdmark.core.text import file_safe
from herdmark.core.timeline import Video
from herdmark.core.times import UNDATED_UNTIL, moment_at
from herdmark.core.tracks import BASES, Sighting
from herdmark.identity.roster import names_of
from herdmark.sources.reels import reels
from herdmark.store.clips import StoredClip
from herdmark.tracks.positions import positions
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.naming_blocks import roster_of
from herdmark.workflows.pens.pen_pictures import has_pictures, picture_at, pictured_frames

log = logging.getLogger(__name__)
_MOST_VIDEOS, _MOST_CLIPS = 200, 600
_SURELY_NAMED, _SURELY_WORN = 0.98, 0.8
_FAINT = 0.6
_BRIDGED, _SAID = (BASES.index(basis) for basis in ("bridged", "person"))


@dataclass(frozen=True, eq=False)
class Moment:
    """One analysed frame. Places are in that frame's own pixels."""

    video: Video
    index: int
    time: float
    stem: str
    """For files made of it. Its day and its video can be told from it."""
    pigs: Array
    doubts: int
    """Pigs that were faint or missed, and tags that were not read. A correction counts as five."""
    tags: list[tuple[Sighting, str | None]]
    """Each with its wearer's number, where her track is surely named."""


def moments(barn: Barn) -> list[Moment]:
    """An even sample, in order, of those whose video is still there."""
    videos = barn.videos.every()
    if not videos:
        raise HerdmarkError(f"{barn.folder}: it holds no video yet; `herdmark track` adds some")
    there = [video for video in videos if has_pictures(barn, video)]
    if not there:
        raise HerdmarkError(
            f"{barn.folder}: none of its videos is where it was tracked; "
            "give them to `herdmark track`"
        )
    if len(there) < len(videos):
        log.info("%d videos are no longer where they were tracked", len(videos) - len(there))
    there, found = spread(there, _MOST_VIDEOS), list[Moment]()
    for video in there:
        clips = [
            c
            for c in barn.clips.between(video.camera, video.start, video.end)
            if c.video == video.key and pictured_frames(barn, c)
        ]
        for clip in spread(clips, _MOST_CLIPS // len(there)):
            found += _of_clip(barn, video, clip)
    return found


def pictured(barn: Barn, wanted: Iterable[Moment]) -> Iterator[tuple[Moment, Image]]:
    """Only the reels that hold them are decoded."""
    of_video: dict[Video, dict[int, Moment]] = defaultdict(dict)
    for moment in wanted:
        of_video[moment.video][moment.index] = moment
    for video, own in of_video.items():
        if not (source := barn.videos.source(video)):
            stills = ((m, picture_at(barn, video, m.time)) for m in own.values())
            yield from ((moment, image) for moment, image in stills if image is not None)
            continue
        try:
            for reel in reels(source):
                if due := {index for index in own if reel.first_index <= index < reel.next_index}:
                    for picture in reel.pictures(lambda damage: None):
                        if picture.index in due:
                            yield own[picture.index], picture.colour()
                        if picture.index >= max(due):
                            break
        except UnreadableFileError as error:
            log.warning("%s", error)


def _of_clip(barn: Barn, video: Video, stored: StoredClip) -> Iterator[Moment]:
    clip, naming = stored.clip, stored.naming
    rows, numbers = positions(clip, naming), _numbers(barn, video, naming.animals)
    began = moment_at(video.start, barn.zone)
    faint = clip.pieces["score"][clip.boxes["piece"]] < _FAINT
    for frame in pictured_frames(barn, stored):
        index, time, _, zoom = clip.frames[frame].tolist()
        here, tags, unread = rows[rows["frame"] == frame], [], 0
        for tag, read in zip(clip.sightings, naming.reads, strict=True):
            if tag.frame == frame:
                worn = (
                    naming.pieces[piece] for piece, chance in tag.wearers if chance > _SURELY_WORN
                )
                sure = (
                    p["animal"]
                    for p in worn
                    if p["animal"] >= 0 and p["confidence"] >= _SURELY_NAMED
                )
                placed = replace(tag, x=tag.x * zoom[0], y=tag.y * zoom[1], size=tag.size * zoom[0])
                tags.append((placed, next((numbers[animal] for animal in sure), None)))
                unread += not read["number"]
        bases = here["named"]["basis"]
        doubts = unread + faint[clip.boxes["frame"] == frame].sum() + (bases == _BRIDGED).sum()
        stem = f"{file_safe(video.camera)}_{began:%Y-%m-%d_%H-%M-%S}_{index:06}"
        yield Moment(
            video,
            index,
            time,
            stem,
            here["box"] * np.tile(zoom, 2),
            int(doubts + 5 * (bases == _SAID).any()),
            tags,
        )


def _numbers(barn: Barn, video: Video, animals: tuple[str, ...]) -> list[str | None]:
    """Each one's number, if she wore only one."""
    day = moment_at(video.start, barn.zone).date()
    if (roster := roster_of(barn, video.camera)) is None:
        return [word if (word := animal.split()[0]).isdigit() else None for animal in animals]
    worn = defaultdict(set)
    for entry, name in names_of(roster).items():
        if entry.readable and (entry.holds_on(day) or video.start < UNDATED_UNTIL):
            worn[name].add(entry.tag)
    return [min(worn[animal]) if len(worn[animal]) == 1 else None for animal in animals]
