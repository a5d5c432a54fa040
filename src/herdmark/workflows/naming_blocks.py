"""Keeping a barn's names up to date, a few hours of a camera at a time.

A block's names follow from its clips and their neighbours, the pen's settings, and the names at the
end of the block before. It is named again when any of these changes, so the outcome does not depend
on how the work was split.
"""

import hashlib
import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from herdmark.core.errors import BusyBarnError
from herdmark.core.roster import RosterEntry
from herdmark.core.timeline import Span
from herdmark.core.times import UNDATED_UNTIL, day_of, moment_at
from herdmark.core.tracks import Naming, Pen
from herdmark.identity.roster import in_pen
from herdmark.store.clips import StoredClip
from herdmark.tracks.chains import carried_on
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.pen_hours import hours_of, summed_up
from herdmark.workflows.watching import Watcher

log = logging.getLogger(__name__)
BLOCK_S = 3 * 3600
_MARGIN_S = 1800
_NEAR_S = 140


@contextmanager
def named_barn(folder: Path) -> Iterator[Barn]:
    """For reading. Its names are first brought up to date, unless another run is at work on it."""
    with open_barn(folder, "read") as barn:
        if next(stale_blocks(barn), None):
            with suppress(BusyBarnError), open_barn(folder, "write", backs=False) as writable:
                name_blocks(writable)
        yield barn


def name_blocks(barn: Barn, watcher: Watcher | None = None) -> None:
    cameras = barn.videos.cameras()
    if unused := sorted(set(barn.settings.cameras) - {*cameras, *barn.settings.sources("camera")}):
        log.warning(
            "barn.toml has a camera %s, but the videos are of %s",
            *(unused[0], ", ".join(cameras) or "none"),
        )
    for camera in cameras:
        listed = roster_of(barn, camera) or []
        if any(e.pen for e in listed) and len({(e.tag, e.pen) for e in listed}) > len(
            {e.tag for e in listed}
        ):
            log.warning(
                "the roster has the same tags in several pens; say which %s shows, with pen "
                'under [cameras."%s"] in barn.toml',
                *(camera, camera),
            )
    for block in stale_blocks(barn):
        name_block(barn, block)
        until = moment_at((block.number + 1) * BLOCK_S, barn.zone)
        (watcher or Watcher()).named(block.camera, until)


def roster_of(barn: Barn, camera: str) -> list[RosterEntry] | None:
    """The entries for the camera's pen: the one in `barn.toml`, or the one that it is named for."""
    entries, chosen = barn.evidence.roster(), barn.settings.camera(camera).pen
    pen = chosen or camera
    if chosen or any(entry.pen and in_pen(entry, pen) for entry in entries):
        return [entry for entry in entries if in_pen(entry, pen)] if entries else None
    return entries or None


@dataclass(frozen=True)
class Block:
    camera: str
    number: int
    given: str
    pen: Pen

    @property
    def closes(self) -> float:
        """Video from after this time has no say in it."""
        return (self.number + 1) * BLOCK_S + _MARGIN_S


def stale_blocks(barn: Barn, since: float = -math.inf) -> Iterator[Block]:
    """Each block that is out of date, in order. Naming one may put the next out of date."""
    for camera in barn.videos.cameras():
        roster, stored = roster_of(barn, camera), barn.clips.blocks(camera)
        videos = defaultdict(list)
        blocks = set[int]()
        for video in barn.videos.of(camera, since - 2 * BLOCK_S):
            blocks.update(_blocks(video.start - 1, video.end))
            for block in _blocks(video.start - _MARGIN_S, video.end + _MARGIN_S - 1e-6):
                videos[block].append((video.key, video.reels))
        for block in sorted(block for block in blocks if (block + 1) * BLOCK_S + _MARGIN_S > since):
            span = block * BLOCK_S - _MARGIN_S, (block + 1) * BLOCK_S + _MARGIN_S
            pen = _pen(barn, camera, roster, span)
            given = _digest(pen, videos[block], stored.get(block - 1, ("", ""))[1])
            if given != stored.get(block, ("", ""))[0]:
                yield Block(camera, block, given, pen)
                stored = barn.clips.blocks(camera)


def name_block(barn: Barn, block: Block) -> None:
    start, end = block.number * BLOCK_S, (block.number + 1) * BLOCK_S
    named = _named(barn, block.camera, (start, end), _MARGIN_S, block.pen)
    tail = [naming for clip, naming in named if clip.start >= end - _MARGIN_S]
    outcome = _digest([(n.animals, n.pieces.tobytes()) for n in tail[:1] + tail[-1:]])
    hours = [summed_up(block.camera, hour, named) for hour in hours_of(start, end - 1)]
    with barn.transaction:
        for clip, naming in named:
            barn.clips.set_naming(clip, naming)
        for hour in hours:
            barn.hours.put(*hour)
        animals = named[0][1].animals if named else ()
        barn.clips.set_block(block.camera, block.number, (block.given, outcome), animals)


def name_for_now(barn: Barn, camera: str, start: float, end: float) -> None:
    """Name a span from the minutes around it alone. Its block is left to be named in full."""
    span = start - _NEAR_S, end + _NEAR_S
    pen = _pen(barn, camera, roster_of(barn, camera), (span[0] - _NEAR_S, span[1] + _NEAR_S))
    named = _named(barn, camera, span, _NEAR_S, pen)
    with barn.transaction:
        for clip, naming in named:
            barn.clips.set_naming(clip, naming)
        barn.clips.outdate(camera, _blocks(*span))


def _blocks(start: float, end: float) -> range:
    return range(int(start // BLOCK_S), int(end // BLOCK_S) + 1)


def _pen(barn: Barn, camera: str, roster: list[RosterEntry] | None, span: Span) -> Pen:
    if roster and span[0] > UNDATED_UNTIL:
        first, last = (day_of(at, barn.zone) for at in span)
        roster = [e for e in roster if e.first_day <= last and first <= e.last_day]
    settings, said = barn.settings.camera(camera), barn.corrections.between(camera, *span)
    return Pen(barn.zone, roster, said, settings.mask, settings.mirrored)


def _named(
    barn: Barn, camera: str, span: Span, margin_s: float, pen: Pen
) -> list[tuple[StoredClip, Naming]]:
    """The clips that start within `span`, with their new names."""
    from herdmark.workflows.naming_tracks import name_tracks  # SciPy is slow to import

    since, until = span[0] - margin_s, span[1] + margin_s
    window = [c for c in barn.clips.between(camera, since, until, named=False) if c.start >= since]
    first, last = np.searchsorted([clip.start for clip in window], span).tolist()
    if not (own := window[first:last]):
        return []
    inherits = first and window[0].is_named and window[first - 1].is_named
    known = window[0].naming if inherits else None
    namings = name_tracks([c.clip for c in window], [c.key for c in window], pen, known)
    before = (window[first - 1].naming, namings[first - 1]) if inherits else None
    return list(
        zip(own, carried_on(namings[first:last], [c.key for c in own], before), strict=True)
    )


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()
