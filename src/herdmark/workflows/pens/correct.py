"""`herdmark correct`: a person's word on who a track is."""

import math
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from herdmark.core.errors import HerdmarkError
from herdmark.core.text import printable
from herdmark.core.timeline import Span
from herdmark.core.times import seconds
from herdmark.core.tracks import HIDDEN_S, Correction
from herdmark.store.clips import StoredClip
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.pens.naming_blocks import name_blocks
from herdmark.workflows.watching import PathLike


def correct(
    barn: PathLike,
    track: int,
    animal: str | None,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
) -> None:
    """Name a track, or its part between two times. With no `animal`, it stays unnamed."""
    if animal is not None and not (animal := printable(animal.strip())):
        raise HerdmarkError("the animal's name is empty")
    with open_barn(Path(barn), "write", backs=False) as opened:
        name_blocks(opened)
        since = -math.inf if start is None else seconds(start, opened.zone)
        until = math.inf if end is None else seconds(end, opened.zone)
        began = opened.clips.holding(track)
        words = list(words_along(opened, began, track, animal, (since, until))) if began else []
        if not began or not words:
            then = " at that time" * bool(start or end)
            raise HerdmarkError(f"no track {track}{then}; `herdmark export positions` lists them")
        with opened.transaction:
            opened.corrections.add(began.camera, words)
        name_blocks(opened)


def undo_correction(barn: PathLike) -> None:
    """Withdraw the latest correction that stands."""
    with open_barn(Path(barn), "write", backs=False) as opened:
        with opened.transaction:
            if (said := opened.corrections.latest()) is None:
                raise HerdmarkError(f"{barn}: there is no correction to undo")
            opened.corrections.undo(said)
        name_blocks(opened)


def clips_along(
    barn: Barn, camera: str, seen: float, track: int, until: float = math.inf
) -> Iterator[StoredClip]:
    """Those that hold some of a track, from a time near which it is `seen`."""
    for clip in barn.clips.between(camera, seen, until + 1e-3):
        if clip.start > seen + 2 * HIDDEN_S:
            break
        if track in clip.naming.pieces["track"]:
            seen = clip.end
            yield clip


def words_along(
    barn: Barn, first: StoredClip, track: int, animal: str | None, span: Span
) -> Iterator[Correction]:
    """A word on each piece, so that it holds however the pieces are joined later."""
    for clip in clips_along(barn, first.camera, first.start, track, span[1]):
        boxes = clip.boxes[clip.naming.pieces["track"][clip.boxes["piece"]] == track]
        times = clip.frames["time_s"][boxes["frame"]]
        meant = (span[0] - 1e-3 <= times) & (times <= span[1] + 1e-3)
        for place in np.unique(boxes["piece"][meant], return_index=True)[1]:
            box = boxes["box"][meant][place].tolist()
            yield Correction(float(times[meant][place]), tuple(box), animal)
