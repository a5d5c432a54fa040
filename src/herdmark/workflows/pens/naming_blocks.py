"""Keeping a barn's names up to date, a few hours of a camera at a time.

A block's names follow from its clips and their neighbours, the pen's settings, and the names at the
end of the block before. It is named again when any of these changes, so the outcome does not depend
on how the work was split.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

from herdmark.core.digests import digest_of
from herdmark.core.errors import BusyBarnError
from herdmark.core.roster import RosterEntry
from herdmark.core.timeline import Span
from herdmark.core.times import moment_at
from herdmark.core.tracks import Naming, Pen
from herdmark.identity.roster import in_pen
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.pens.naming_windows import Window, pen_during
from herdmark.workflows.pens.pen_hours import Summed, hours_of, summed_up
from herdmark.workflows.pools import Pool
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


def name_blocks(barn: Barn, watcher: Watcher | None = None, pool: Pool | None = None) -> None:
    """A `pool` names the cameras side by side."""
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
    queues = [_stale(barn, camera) for camera in cameras]
    while blocks := [block for queue in queues if (block := next(queue, None))]:
        name_together(barn, blocks, pool)
        for block in blocks:
            (watcher or Watcher()).named(block.camera, moment_at(block.span[1], barn.zone))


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
    def span(self) -> Span:
        return self.number * BLOCK_S, (self.number + 1) * BLOCK_S

    @property
    def closes(self) -> float:
        """Video from after this time has no say in it."""
        return self.span[1] + _MARGIN_S


def stale_blocks(barn: Barn, since: float = -math.inf) -> Iterator[Block]:
    """Each block that is out of date, in order. Naming one may put the next out of date."""
    return (block for camera in barn.videos.cameras() for block in _stale(barn, camera, since))


def _stale(barn: Barn, camera: str, since: float = -math.inf) -> Iterator[Block]:
    roster, stored = roster_of(barn, camera), barn.clips.blocks(camera)
    videos, blocks = defaultdict(list), set[int]()
    for video in barn.videos.of(camera, since - 2 * BLOCK_S):
        blocks.update(_blocks(video.start - 1, video.end))
        for block in _blocks(video.start - _MARGIN_S, video.end + _MARGIN_S - 1e-6):
            videos[block].append((video.key, video.reels))
    for block in sorted(blocks):
        span = block * BLOCK_S - _MARGIN_S, (block + 1) * BLOCK_S + _MARGIN_S
        if span[1] > since:
            pen = pen_during(barn, camera, roster, span)
            given = digest_of((pen, videos[block], stored.get(block - 1, ("", ""))[1]))
            if given != stored.get(block, ("", ""))[0]:
                yield Block(camera, block, given, pen)
                stored = barn.clips.blocks(camera)


def name_together(barn: Barn, blocks: Sequence[Block], pool: Pool | None = None) -> None:
    """They must be of different cameras."""
    jobs = ((b, Window.of(barn, b.camera, b.span, _MARGIN_S, b.pen)) for b in blocks)
    for (block, window), (namings, hours) in (
        pool.map(_named, jobs) if pool else ((job, _named(job)) for job in jobs)
    ):
        late = (clip.start >= block.span[1] - _MARGIN_S for clip in window.own)
        tail = list(compress(namings, late))
        outcome = digest_of([(n.animals, n.pieces.tobytes()) for n in tail[:1] + tail[-1:]])
        with barn.transaction:
            window.store(barn, namings)
            for hour in hours:
                barn.hours.put(*hour)
            animals = namings[0].animals if namings else ()
            barn.clips.set_block(block.camera, block.number, (block.given, outcome), animals)


def _named(job: tuple[Block, Window]) -> tuple[list[Naming], list[Summed]]:
    (block, window), (start, end) = job, job[0].span
    named = list(zip(window.own, namings := window.namings(), strict=True))
    return namings, [summed_up(block.camera, hour, named) for hour in hours_of(start, end - 1)]


def name_for_now(barn: Barn, camera: str, start: float, end: float) -> None:
    """Name a span from the minutes around it alone. Its block is left to be named in full."""
    span = start - _NEAR_S, end + _NEAR_S
    pen = pen_during(barn, camera, roster_of(barn, camera), (span[0] - _NEAR_S, span[1] + _NEAR_S))
    namings = (window := Window.of(barn, camera, span, _NEAR_S, pen)).namings()
    with barn.transaction:
        window.store(barn, namings)
        barn.clips.outdate(camera, _blocks(*span))


def _blocks(start: float, end: float) -> range:
    return range(int(start // BLOCK_S), int(end // BLOCK_S) + 1)
