"""Where a camera's timeline is broken, doubled or shifted."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from itertools import pairwise

from herdmark.core.timeline import Gap, Video
from herdmark.core.times import DAY_S, UNDATED_UNTIL, moment_at
from herdmark.store.videos import Fault
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.pen_rows import Selection

_SLACK_S = 1.0
"""Names give whole seconds, so files in a row may seem this far apart."""
_WEEK_S = 7 * DAY_S


def gap_rows(barn: Barn, selection: Selection) -> list[Gap]:
    """In order of camera and time."""
    faults = [f for f in barn.videos.faults() if selection.camera in (None, f[0])]
    explained = {(camera, start, kind) for camera, start, _, kind, *_ in faults}
    for camera in selection.cameras(barn):
        videos = barn.videos.of(camera)
        zone = barn.settings.camera(camera).time_zone or barn.zone
        faults += (
            fault for fault in breaks(videos, zone) if (*fault[:2], fault[3]) not in explained
        )
        faults += [
            (
                camera,
                barn.clips.reached(v),
                v.end,
                "unfinished",
                v.file,
                "run `herdmark track` again",
            )
            for v in videos
            if not v.finished
        ]
    since, until = selection.span(barn.zone)
    return [
        as_gap(fault, barn.zone)
        for fault in sorted(faults, key=lambda f: (f[0], -math.inf if f[1] is None else f[1], f[3]))
        if fault[1] is None or (fault[1] < until and (fault[2] or fault[1]) >= since)
    ]


def as_gap(fault: Fault, zone: tzinfo) -> Gap:
    camera, start, end, kind, file, note = fault
    first, last = (None if at is None else moment_at(round(at, 3), zone) for at in (start, end))
    length_s = None if start is None or end is None or kind == "clock_change" else end - start
    return Gap(first, last, camera, kind, length_s, file or None, note)


def breaks(videos: Sequence[Video], zone: tzinfo) -> Iterator[Fault]:
    """What shows in the starts and ends of one camera's videos, which are in order."""
    latest = None
    for video in videos:
        if latest and (latest.start < UNDATED_UNTIL) == (video.start < UNDATED_UNTIL):
            if video.start > latest.end + _SLACK_S:
                yield video.camera, latest.end, video.start, "offline", "", None
            elif video.start < latest.end - _SLACK_S:
                kept, skipped = sorted((latest, video), key=lambda v: v.key)
                end, note = min(video.end, latest.end), f"taken from {kept.file}"
                yield video.camera, video.start, end, "overlap", skipped.file, note
        latest = video if latest is None or video.end > latest.end else latest
    if latest and (dated := [video.start for video in videos if video.start > UNDATED_UNTIL]):
        for at, minutes in _clock_changes(int(dated[0]) - 1, int(latest.end), zone):
            note = f"the clocks went {'forward' if minutes > 0 else 'back'} {abs(minutes)} minutes"
            yield latest.camera, at, at, "clock_change", "", note


def _clock_changes(start: int, end: int, zone: tzinfo) -> Iterator[tuple[int, int]]:
    def offset(at: int) -> int:
        own = moment_at(at, zone).utcoffset()
        return round(own.total_seconds() / 60) if own else 0

    for first, last in pairwise([*range(start, end, _WEEK_S), end]):
        if (before := offset(first)) != offset(last):
            moments = range(first, last + 1)
            at = moments[bisect_left(moments, True, key=lambda at: offset(at) != before)]
            yield at, offset(at) - before
