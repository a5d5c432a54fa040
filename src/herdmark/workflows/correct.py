"""`herdmark correct`: a person's word on who a track is."""

import math
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from herdmark.core.errors import HerdmarkError
from herdmark.core.text import printable
from herdmark.core.times import seconds
from herdmark.core.tracks import HIDDEN_S, Correction
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.naming_blocks import name_blocks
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
        began = opened.clips.holding(track) if 0 < track < 2**63 else None
        words = list(_along(opened, track, *began, animal, since, until)) if began else []
        if not began or not words:
            then = " at that time" * bool(start or end)
            raise HerdmarkError(f"no track {track}{then}; `herdmark export positions` lists them")
        with opened.transaction:
            opened.corrections.add(began[0], words)
        name_blocks(opened)


def undo_correction(barn: PathLike) -> None:
    """Withdraw the latest correction that stands."""
    with open_barn(Path(barn), "write", backs=False) as opened:
        with opened.transaction:
            if not opened.corrections.undo():
                raise HerdmarkError(f"{barn}: there is no correction to undo")
        name_blocks(opened)


def _along(
    barn: Barn, track: int, camera: str, seen: float, animal: str | None, since: float, until: float
) -> Iterator[Correction]:
    """A word on each piece, so that it holds however the pieces are joined later."""
    for clip in barn.clips.between(camera, seen, until + 1e-3):
        if clip.start > seen + 2 * HIDDEN_S:
            break
        boxes = clip.pigs.boxes[clip.naming.pieces["track"][clip.pigs.boxes["piece"]] == track]
        times = clip.pigs.frames["time_s"][boxes["frame"]]
        seen = times.max(initial=seen)
        meant = (since - 1e-3 <= times) & (times <= until + 1e-3)
        for first in np.unique(boxes["piece"][meant], return_index=True)[1]:
            box = boxes["box"][meant][first].tolist()
            yield Correction(float(times[meant][first]), tuple(box), animal)
