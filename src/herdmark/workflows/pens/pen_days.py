"""A barn's tracks summed up by the day: what each animal did, and whom she was near."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from herdmark.core.arrays import Array
from herdmark.core.ordering import natural
from herdmark.core.timeline import Contact, Day, Span
from herdmark.core.times import UNDATED_UNTIL, day_of
from herdmark.formats.settings_file import CameraSettings
from herdmark.identity.herd import listed_names
from herdmark.store.clips import Clips
from herdmark.store.database import connect
from herdmark.tracks import habits
from herdmark.tracks.floor import on_floor
from herdmark.tracks.seconds import Seconds, by_the_second
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.naming_blocks import roster_of
from herdmark.workflows.pens.pen_rows import Selection
from herdmark.workflows.side_by_side import in_processes


@dataclass(frozen=True)
class PenDay:
    camera: str
    day: date
    span: Span
    settings: CameraSettings
    seconds: Seconds
    animals: list[str]
    """Those that were named, and those that were expected."""

    @property
    def metres(self) -> Array | None:
        floor = self.settings.floor
        return on_floor(self.seconds.centres, floor.pixels, floor.metres) if floor else None

    def rows(self) -> Iterator[Day]:
        seconds, metres = self.seconds, self.metres
        moving = habits.moving(seconds)
        measures = zip(
            (seconds.spans @ seconds.named).tolist(),
            [None] * len(seconds.animals)
            if metres is None
            else habits.distances(metres, moving).tolist(),
            habits.distances(seconds.centres, moving).tolist(),
            (seconds.spans @ moving).tolist(),
            strict=True,
        )
        stays = {name: habits.stays(seconds, zone) for name, zone in self.settings.zones.items()}
        named = {
            animal: (*own, {name: stay[place] for name, stay in stays.items()})
            for place, (animal, own) in enumerate(zip(seconds.animals, measures, strict=True))
        }
        observed_s = float(seconds.spans.sum()) or None
        unseen = 0.0 if observed_s else None, None, None, None, dict[str, tuple[float, int]]()
        for animal in self.animals:
            yield Day(self.day, self.camera, animal, observed_s, *named.get(animal, unseen))

    def contacts(self) -> Iterator[Contact]:
        names = self.seconds.animals
        for one, other, *rest in habits.contacts(self.seconds, self.metres, self.settings.near_m):
            yield Contact(self.day, self.camera, names[one], names[other], *rest)  # type: ignore[arg-type]


class _Job(NamedTuple):
    folder: Path
    camera: str
    day: date
    span: Span


def pen_days(barn: Barn, selection: Selection) -> Iterator[PenDay]:
    """Each camera's days from its first to its last, also those on which it was off."""
    jobs = [
        _Job(barn.folder, camera, day, Selection(None, day, day).span(barn.zone))
        for camera in selection.cameras(barn)
        for day in _days(barn, camera, selection)
    ]
    for camera, done in groupby(in_processes(_seconds, jobs), lambda done: done[0].camera):
        roster, expected = roster_of(barn, camera), set[str]()
        for (_, _, day, span), seconds in done:
            if roster is not None:
                expected = listed_names(roster, day if span[0] > UNDATED_UNTIL else None)
            animals = sorted(expected | set(seconds.animals), key=natural)
            yield PenDay(camera, day, span, barn.settings.camera(camera), seconds, animals)
            expected = set(seconds.animals) or expected


def _seconds(job: _Job) -> Seconds:
    with connect(job.folder, "read") as db:
        clips = Clips(db).between(job.camera, *job.span)
        return by_the_second(((clip, clip.naming) for clip in clips), job.span)


def _days(barn: Barn, camera: str, selection: Selection) -> Iterator[date]:
    videos = barn.videos.of(camera)
    for dated in (False, True):
        if own := [video for video in videos if (video.start > UNDATED_UNTIL) == dated]:
            first = max(day_of(own[0].start, barn.zone), selection.first_day or date.min)
            last = day_of(max(video.end for video in own) - 0.01, barn.zone)
            last = min(last, selection.last_day or date.max)
            yield from (first + timedelta(n) for n in range((last - first).days + 1))
