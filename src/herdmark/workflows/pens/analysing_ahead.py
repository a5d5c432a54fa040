"""Videos analysed by workers, ahead of the one writer and with no knowledge of the barn."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from herdmark.core.errors import UnreadableFileError
from herdmark.sources.reels import reels
from herdmark.workflows.pens.placing import Listed
from herdmark.workflows.pens.taking_reels import Analysed, View, analyse
from herdmark.workflows.pools import Pool

log = logging.getLogger(__name__)
Plan = tuple[View, int]
"""How to analyse a file, and its first reel that the barn lacks."""


@dataclass(frozen=True)
class Ahead:
    size: tuple[int, int]
    """The camera's, as far as was known."""
    reels: list[Analysed]


@dataclass(frozen=True)
class _Share:
    place: int
    path: Path
    plan: Plan | None
    part: int
    parts: int


def analysed_ahead(
    pool: Pool, files: Sequence[Listed], plan_for: Callable[[Listed], Plan | None]
) -> Iterator[tuple[Listed, Ahead | None]]:
    """Each file in order, with None if it is left to the writer. A few files are shared out."""
    parts = math.ceil(pool.size / max(len(files), 1))
    shares = (
        _Share(place, file.path.absolute(), plan, part, parts)
        for place, file in enumerate(files)
        for plan in [plan_for(file)]
        for part in range(parts if plan else 1)
    )
    for place, group in groupby(pool.map(_work, shares), lambda done: done[0].place):
        (share, *_), outcomes = zip(*group, strict=True)
        if causes := [outcome for outcome in outcomes if isinstance(outcome, str)]:
            log.info(
                "%s: a worker could not read it (%s), so it is tried here", share.path, causes[0]
            )
        if causes or not share.plan:
            yield files[place], None
        else:
            whole = sorted(chain(*outcomes), key=lambda done: done.reel.number)
            yield files[place], Ahead(share.plan[0].size, whole)


def _work(share: _Share) -> list[Analysed] | str:
    if not share.plan:
        return []
    view, first = share.plan
    try:
        return [
            analyse(reel, view)
            for reel in reels(share.path)
            if reel.number >= first and reel.number % share.parts == share.part
        ]
    except UnreadableFileError as error:
        return error.cause
