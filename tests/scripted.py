"""Pigs that walk where a test says, with no pixels."""

from datetime import UTC

import numpy as np

from herdmark.core.pigs import Pig
from herdmark.core.tags import Reading
from herdmark.core.timeline import Video
from herdmark.core.tracks import Pen, Sighting
from herdmark.tracks.positions import positions
from herdmark.workflows.barn import open_barn
from herdmark.workflows.pens.clip_maker import ClipMaker
from herdmark.workflows.pens.naming_tracks import name_tracks

SIZE = 1280, 720
PLASTIC = {"yellow": (50, 215, 235), "blue": (230, 170, 80)}


def clips(paths, seconds, reads=(), fps=5, start=0.0):
    """`paths` give a pig's middle at a time, or None. A read is a second, a pig and a tag."""
    made, due = [], {}
    for second, *read in reads:
        due.setdefault(round(second * fps), []).append(read)
    for first in range(0, round(seconds * fps), 20 * fps):
        maker = ClipMaker(1 / fps, SIZE)
        for index in range(first, min(first + 20 * fps, round(seconds * fps))):
            places = [path(index / fps) for path in paths]
            pigs = [Pig(x - 80, y - 30, 160, 60, 0.9, (x + 60, y)) for x, y in filter(None, places)]
            maker.add_pigs(index, index / fps, pigs)
            for pig, tag in due.get(index, ()):
                (x, y), (number, _, colour) = places[pig], tag.partition(" ")
                reading = Reading(False, False, 1, {number: 0.99})
                maker.add_tag(Sighting(0, x + 60, y, 20, (reading,), PLASTIC.get(colour), ()))
        made.append(maker.clip((index + 1) / fps).shifted(start))
    return made


def named(made, **pen):
    """A row for each pig and frame: time, x, y, track and name."""
    numbers = 1 + np.cumsum([0, *(len(clip.pieces) for clip in made[:-1])])
    return [
        (
            clip.frames["time_s"][row["frame"]],
            *(row["box"][:2] + row["box"][2:]) / 2,
            row["named"]["track"],
            (*naming.animals, None)[row["named"]["animal"]],
        )
        for clip, naming in zip(made, name_tracks(made, numbers, Pen(UTC, **pen)), strict=True)
        for row in positions(clip, naming)
    ]


def names_along(rows, path, since=0, until=np.inf):
    return {
        name
        for time, x, y, _, name in rows
        if since <= time < until and path(time) and np.hypot(*np.subtract(path(time), (x, y))) < 2
    }


def lying(x, y):
    return lambda _: (x, y)


def pacing(y, speed=40):
    return lambda t: (200 + abs((t * speed) % 1600 - 800), y)


def store(barn, made, camera="pen1"):
    """As one video. They are named when the barn is next read."""
    start, end = made[0].frames["time_s"][0], made[-1].frames["time_s"][-1]
    end += float(made[-1].frames["span_s"][-1])
    frames = int(made[-1].frames["index"][-1]) + 1
    with open_barn(barn, "create") as opened, opened.transaction:
        opened.videos.add_camera(camera, SIZE, None)
        video = Video(0, camera, f"{camera}_{start:.0f}.mp4", start, end, frames, len(made), True)
        video = opened.videos.add(video, video.file, "0", "none")
        for clip in made:
            opened.clips.add(video, clip, {})
