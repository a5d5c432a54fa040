"""A track as a person checks it: some moments along it, and the tags that were read on it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.errors import NotFoundError
from herdmark.core.ordering import natural, spread
from herdmark.core.times import moment_at
from herdmark.core.tracks import BASES, HIDDEN_S
from herdmark.formats.picture_file import data_address
from herdmark.review.scenes import Scene, scene_of
from herdmark.store.clips import StoredClip
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.correct import clips_along
from herdmark.workflows.pens.pen_pictures import pictured_frames

REACH_S = 1800
"""A track is shown, and corrected, this far to each side of a piece. The naming carries it on."""
_SCENES, _CROPS = 12, 8


@dataclass(frozen=True)
class Crop:
    time: datetime
    number: str
    picture: str
    """A `data:` address."""


@dataclass(frozen=True)
class Track:
    """As far as it lies within reach of one of its pieces."""

    number: int
    clips: list[StoredClip]
    animal: str | None
    start: float
    end: float

    def frames(self, clip: StoredClip) -> Array:
        boxes = clip.boxes
        return boxes["frame"][clip.naming.pieces["track"][boxes["piece"]] == self.number]


@dataclass(frozen=True)
class TrackView:
    piece: int
    track: int
    camera: str
    start: datetime
    end: datetime
    animal: str | None
    """Some of it may be unnamed all the same."""
    confirmed: bool
    candidates: list[str]
    """The animals who are not named elsewhere in its middle, the one whose tag it shows first."""
    scenes: list[Scene]
    crops: list[Crop]


def track_of(barn: Barn, piece: int) -> Track:
    own = barn.clips.holding(piece)
    if not own or piece - own.key >= len(own.naming.pieces):
        raise NotFoundError(f"no piece of track {piece}")
    if not (number := int(own.naming.pieces["track"][piece - own.key])):
        raise NotFoundError(f"piece {piece} is no longer taken for a pig of the pen")
    first = own
    for clip in reversed(list(barn.clips.between(own.camera, own.start - REACH_S, own.start))):
        if clip.end < first.start - HIDDEN_S:
            break
        first = clip if number in clip.naming.pieces["track"] else first
    clips = list(clips_along(barn, own.camera, first.start, number, own.end + REACH_S))
    names = (
        clip.naming.animals[animal]
        for clip in clips
        for animal in clip.naming.pieces["animal"][clip.naming.pieces["track"] == number]
        if animal >= 0
    )
    start, end = (
        clip.pigs.pieces[side]["time_s"][clip.naming.pieces["track"] == number]
        for clip, side in ((clips[0], "first"), (clips[-1], "last"))
    )
    return Track(number, clips, next(names, None), float(start.min()), float(end.max()))


def track_view(barn: Barn, piece: int) -> TrackView:
    track = track_of(barn, piece)
    clips = [clip for clip in track.clips if pictured_frames(barn, clip)] or track.clips
    moments = [
        (clip, frame)
        for clip in spread(clips, 2 * _SCENES)
        for frames in [track.frames(clip).tolist()]
        for frame in sorted(set(frames).intersection(pictured_frames(barn, clip) or frames))
    ] or [(clip, int(track.frames(clip)[0])) for clip in spread(track.clips, _SCENES)]
    scenes = [scene_of(barn, *moment) for moment in spread(moments, _SCENES)]
    crops = spread(
        list(crops_on(barn, track.clips, lambda _, p: p["track"] == track.number)), _CROPS
    )
    middle = scenes[len(scenes) // 2]
    elsewhere = {pig.animal for pig in middle.pigs if pig.track != track.number}
    read = {crop.number for crop in crops}
    free = sorted(
        set(track.clips[0].naming.animals) - elsewhere,
        key=lambda name: (name != track.animal, name not in read, natural(name)),
    )
    bases = np.concatenate(
        [c.naming.pieces["basis"][c.naming.pieces["track"] == track.number] for c in track.clips]
    )
    start, end = (moment_at(round(at, 3), barn.zone) for at in (track.start, track.end))
    return TrackView(
        piece, track.number, middle.camera, start, end, track.animal,
        bool((bases == BASES.index("person")).all()), free, scenes, crops,
    )  # fmt: skip


def crops_on(
    barn: Barn, clips: Iterable[StoredClip], hers: Callable[[StoredClip, Array], bool]
) -> Iterator[Crop]:
    """The kept tags that were read on those pieces that are `hers`."""
    for clip in clips:
        for sighting, jpeg in barn.clips.crops(clip):
            frame, number, _, _, piece = clip.naming.reads[sighting].tolist()
            if piece >= 0 and hers(clip, clip.naming.pieces[piece]):
                moment = moment_at(round(clip.frames["time_s"][frame], 3), barn.zone)
                yield Crop(moment, number.decode(), data_address("jpeg", jpeg))
