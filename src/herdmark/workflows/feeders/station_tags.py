"""The tags that were read at one station on one day, in its colour frames or by a tied camera."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from herdmark.core.timeline import Span
from herdmark.core.tracks import Sighting
from herdmark.core.visits import Encounter
from herdmark.identity.herd import Read
from herdmark.tracks.floor import inside
from herdmark.workflows.barn import Barn
from herdmark.workflows.settling_reads import settled_reads

_SAME_S = 1e-3
_HANDOVER_S = 2.5
"""A read this near to another animal's frames may be of either."""
_FIXED_WIDTHS, _FIXED_STAYS = 0.1, 3
"""A number that lies within so much of its own width of one place, in so many stays, is on no ear:
it is a sign, or a tag that has fallen out."""
_IN_STEP = 0.5
"""If fewer of a tied camera's reads fall within visits, its clock is not the station's."""


class StationTags:
    """`stays` are the spans in which some animal was there, in order, on the corrected clock."""

    def __init__(
        self, barn: Barn, station: str, stays: Sequence[Span], colours: Collection[str]
    ) -> None:
        own, zone = barn.settings.station(station), barn.settings.tag_zone(station)
        self._starts = [start for start, _ in stays]
        start, end = stays[0][0] - _SAME_S, stays[-1][1] + _SAME_S
        tags: list[tuple[float, Sighting]] = []
        self._looks: list[float] = []
        if own.camera:
            mirrored = barn.settings.camera(own.camera).mirrored
            for stored in barn.clips.between(own.camera, start, end, named=False):
                self._looks += stored.frames["time_s"].tolist()
                tags += stored.clip.timed_tags()
        else:
            mirrored, offset = own.mirrored, barn.evidence.offset_s(station)
            for picture in barn.pictures.between(station, start - offset, end - offset):
                self._looks.append(picture.time + offset)
                tags += [(picture.time + offset, tag) for tag in picture.tags]
        reads, _ = settled_reads(tags, mirrored, colours)
        if zone and reads:
            within = inside(np.array([(read.x, read.y) for read in reads]), zone)
            reads = [read for read, kept in zip(reads, within, strict=True) if kept]
        reads = self._on_ears([read for read in reads if start <= read.time <= end])
        sure = [read.time for read in reads if read.sure]
        during = sum(time <= stays[self._stay(time)][1] + _HANDOVER_S for time in sure)
        if own.camera and during < _IN_STEP * len(sure):
            reads, self._looks = [], []
        self._reads, self._times = reads, [read.time for read in reads]

    def reads(self, span: Span, before: float, after: float) -> list[Read]:
        """Of a visit, given when the one `before` ended and the one `after` began."""
        start = max(span[0] - _SAME_S, before + _HANDOVER_S)
        end = min(span[1] + _SAME_S, after - _HANDOVER_S)
        return self._reads[bisect_left(self._times, start) : bisect_right(self._times, end)]

    def watched(self, span: Span) -> bool:
        looks = self._looks
        return bisect_left(looks, span[0] - _SAME_S) < bisect_right(looks, span[1] + _SAME_S)

    def _stay(self, time: float) -> int:
        return bisect_right(self._starts, time + _SAME_S) - 1

    def _on_ears(self, reads: list[Read]) -> list[Read]:
        alike = defaultdict(list)
        for read in reads:
            alike[read.number].append(read)
        fixed = {}
        for number, own in alike.items():
            x, y, size = np.median([(read.x, read.y, read.size) for read in own], 0)
            still = [r for r in own if math.hypot(r.x - x, r.y - y) < _FIXED_WIDTHS * size]
            if (
                2 * len(still) > len(own)
                and len({self._stay(r.time) for r in still}) >= _FIXED_STAYS
            ):
                fixed[number] = x, y, size
        return [
            read
            for read in reads
            if all(math.hypot(read.x - x, read.y - y) > size / 4 for x, y, size in fixed.values())
        ]


def visit_crops(barn: Barn, visit: Encounter) -> list[bytes]:
    """JPEGs of the tags that were read during a visit, which is on the corrected clock."""
    start, end = visit.start - _SAME_S, visit.end + _SAME_S
    if not (camera := barn.settings.station(visit.station).camera):
        offset = barn.evidence.offset_s(visit.station)
        return barn.pictures.crops(visit.station, start - offset, end - offset)
    zone = barn.settings.tag_zone(visit.station) or ()
    return [
        jpeg
        for clip in barn.clips.with_crops(camera, start - 60, end)
        for place, jpeg in barn.clips.crops(clip)
        for time, tag in [clip.clip.timed_tags()[place]]
        if start <= time <= end and inside(np.array([(tag.x, tag.y)]), zone)[0]
    ]
