"""A station that is a RealSense camera."""

import math
from dataclasses import replace
from functools import cache, partial
from threading import Event

from herdmark.core.arrays import Image
from herdmark.core.depth import FRAME_S
from herdmark.core.errors import HerdmarkError
from herdmark.live.capture import Capture, captures
from herdmark.live.queueing import OVERLOADED, latest
from herdmark.live.retention import has_room
from herdmark.live.status import Status
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.colour_tags import Tags, tags_in
from herdmark.workflows.feeders.shots import Shot
from herdmark.workflows.feeders.station_feed import StationFeed
from herdmark.workflows.models import barn_pipeline

_WAITING_FRAMES = 20


def run(barn: Barn, status: Status, stop: Event) -> None:
    station, pipeline = status.name, cache(partial(barn_pipeline, barn.folder))
    feed, last = StationFeed(barn, station), barn.evidence.last_frame(station)

    def drop(_: Capture) -> None:
        status.dropped += 1
        status.cause = OVERLOADED

    def tags(colour: Image) -> Tags:
        found, crop = tags_in(colour.view, pipeline())
        return found, crop if has_room(barn) else None

    frames = partial(captures, barn.folder, barn.settings.sources("station")[station])
    try:
        for (now, depth, colour), behind in latest(frames, stop, _WAITING_FRAMES, drop):
            if last is not None and now <= last:
                raise HerdmarkError("the barn already has frames of this time; is the clock set?")
            if depth is not None:
                hurry = behind > _WAITING_FRAMES // 2
                read = None if colour is None or hurry else partial(tags, colour)
                feed.add(replace(Shot.loaded(station, now, depth), tags=read))
                if not behind:
                    feed.look_for_a_change()
                if status.cause and last is not None:
                    feed.note_gap(last, now, status.cause)
                status.frames += 1
                status.well(OVERLOADED * hurry)
            status.busy()
            feed.nothing_before(now + FRAME_S)
            last = now
    finally:
        feed.nothing_before(math.inf)
