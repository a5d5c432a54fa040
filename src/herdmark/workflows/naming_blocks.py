"""Keeping a barn's names up to date, a few hours of a camera at a time.

A block's names follow from its clips and their neighbours, the pen's settings, and the names at the
end of the block before. It is named again when any of these changes, so the outcome does not depend
on how the work was split.
"""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from herdmark.core.errors import BusyBarnError
from herdmark.core.roster import RosterEntry
from herdmark.core.times import UNDATED_UNTIL, day_of, moment_at
from herdmark.core.tracks import Naming, Pen
from herdmark.identity.roster import in_pen
from herdmark.tracks.chains import carried_on
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.watching import Watcher

log = logging.getLogger(__name__)
BLOCK_S = 3 * 3600
_MARGIN_S = 1800


@contextmanager
def named_barn(folder: Path) -> Iterator[Barn]:
    """For reading. Its names are first brought up to date, unless another run is at work on it."""
    with open_barn(folder, "read") as barn:
        if next(_stale(barn), None):
            with suppress(BusyBarnError), open_barn(folder, "write", backs=False) as writable:
                name_blocks(writable)
        yield barn


def name_blocks(barn: Barn, watcher: Watcher | None = None) -> None:
    cameras = barn.videos.cameras()
    if unused := sorted(set(barn.settings.cameras) - set(cameras)):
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
    for camera, block, given, pen in _stale(barn):
        with barn.transaction:
            _name(barn, camera, block, given, pen)
        (watcher or Watcher()).named(camera, moment_at((block + 1) * BLOCK_S, barn.zone))


def roster_of(barn: Barn, camera: str) -> list[RosterEntry] | None:
    """The entries for the camera's pen: the one in `barn.toml`, or the one that it is named for."""
    entries, chosen = barn.evidence.roster(), barn.settings.camera(camera).pen
    pen = chosen or camera
    if chosen or any(entry.pen and in_pen(entry, pen) for entry in entries):
        return [entry for entry in entries if in_pen(entry, pen)] if entries else None
    return entries or None


def _stale(barn: Barn) -> Iterator[tuple[str, int, str, Pen]]:
    """Each block that is out of date, in order. Naming one may put the next out of date."""
    for camera in barn.videos.cameras():
        settings, roster = barn.settings.camera(camera), roster_of(barn, camera)
        stored = barn.clips.blocks(camera)
        blocks = {
            block
            for video in barn.videos.of(camera)
            for block in range(int((video.start - 1) // BLOCK_S), int(video.end // BLOCK_S) + 1)
        }
        for block in sorted(blocks):
            start, end = block * BLOCK_S - _MARGIN_S, (block + 1) * BLOCK_S + _MARGIN_S
            listed = roster
            if roster and start > UNDATED_UNTIL:
                first, last = day_of(start, barn.zone), day_of(end, barn.zone)
                listed = [e for e in roster if e.first_day <= last and first <= e.last_day]
            said = barn.corrections.between(camera, start, end)
            pen = Pen(barn.zone, listed, said, settings.mask, settings.mirrored)
            videos = [(video.key, video.reels) for video in barn.videos.of(camera, start, end)]
            given = _digest(pen, videos, stored.get(block - 1, ("", ""))[1])
            if given != stored.get(block, ("", ""))[0]:
                yield camera, block, given, pen
                stored = barn.clips.blocks(camera)


def _name(barn: Barn, camera: str, block: int, given: str, pen: Pen) -> None:
    from herdmark.workflows.naming_tracks import name_tracks  # SciPy is slow to import

    start, end = block * BLOCK_S, (block + 1) * BLOCK_S
    window = [
        clip
        for clip in barn.clips.between(camera, start - _MARGIN_S, end + _MARGIN_S, named=False)
        if clip.start >= start - _MARGIN_S
    ]
    first, last = np.searchsorted([clip.start for clip in window], (start, end)).tolist()
    own, namings = window[first:last], list[Naming]()
    if own:
        known = window[0].naming if first else None
        namings = name_tracks([c.clip for c in window], [c.key for c in window], pen, known)
        before = (window[first - 1].naming, namings[first - 1]) if first else None
        namings = carried_on(namings[first:last], [clip.key for clip in own], before)
    for clip, naming in zip(own, namings, strict=True):
        barn.clips.set_naming(clip, naming)
    tail = [
        naming for clip, naming in zip(own, namings, strict=True) if clip.start >= end - _MARGIN_S
    ]
    outcome = _digest([(n.animals, n.pieces.tobytes()) for n in tail[:1] + tail[-1:]])
    barn.clips.set_block(camera, block, (given, outcome), namings[0].animals if own else ())


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()
