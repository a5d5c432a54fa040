"""Ear tags in pictures and video."""

import logging
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError
from herdmark.core.odds import checked_chance
from herdmark.core.pigs import Pig
from herdmark.core.tags import READ_CONFIDENCE, TagRead
from herdmark.formats.annotation import annotate
from herdmark.identity.roster import Roster
from herdmark.tags import crops
from herdmark.tags.mirroring import Mirroring
from herdmark.workflows.frames.deciding import Evidence, Judge
from herdmark.workflows.frames.drawing import drawn
from herdmark.workflows.frames.footage import Footage, Seen, Source
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.watching import PathLike, Watcher

log = logging.getLogger(__name__)

_MAX_HELD_FRAMES = 500
"""How far rows may lag while it is unclear whether the camera mirrors."""


def read(
    source: Source,
    *,
    roster: PathLike | Roster | None = None,
    numbers: str | None = None,
    fps: float | None = None,
    mirrored: bool | None = None,
    min_confidence: float = READ_CONFIDENCE,
    draw: PathLike | None = None,
    barn: PathLike | None = None,
    pipeline: Pipeline | None = None,
    watcher: Watcher | None = None,
) -> Iterator[TagRead]:
    """Every ear tag in `source`, frame by frame.

    Args:
        source: A picture, video or folder; several of them; or one uint8 frame, grey or BGR.
        roster: A CSV file or workbook of the herd's tags.
        numbers: In place of a roster, the herd's tags as `26-49` or `1,22,100-120`.
        fps: How many frames a second to analyse. All of them if None.
        mirrored: Whether the camera mirrors. Worked out for each video or folder if None.
        min_confidence: A tag that is read less surely gets no number.
        draw: A file or folder for annotated copies, written as the result is iterated.
        barn: A barn whose own models to use.
        pipeline: The stages to run, in place of the shipped ones or a barn's.
        watcher: Told of progress and of bad files.

    Raises:
        HerdmarkError: For a bad argument at once, and for a bad file when it is reached.
    """
    judge = Judge(_roster(roster, numbers), checked_chance(min_confidence))
    footage = Footage(source, fps, watcher)
    if pipeline is None and barn is not None:
        from herdmark.workflows.models import barn_pipeline  # its libraries are slow to import

        pipeline = barn_pipeline(barn)
    results = decided(footage.analyse((pipeline or Pipeline()).look), judge, mirrored)
    if draw is not None:
        results = drawn(results, footage, Path(draw), _paint)
    return (tag for seen in results for tag in seen.found[1])


def _roster(roster: PathLike | Roster | None, numbers: str | None) -> Roster:
    if numbers is not None:
        if roster is not None:
            raise HerdmarkError("give a roster or numbers, not both")
        return Roster.of_numbers(numbers)
    if roster is None or isinstance(roster, Roster):
        return roster or Roster()
    from herdmark.formats.roster_file import load_roster  # its libraries are slow to import

    return Roster(load_roster(Path(roster)))


def decided(
    evidence: Iterator[Evidence], judge: Judge, mirrored: bool | None
) -> Iterator[Seen[tuple[list[Pig], list[TagRead]]]]:
    warned = False
    for camera, frames in groupby(evidence, lambda seen: seen.camera):
        mirroring, said = Mirroring(mirrored), False
        for seen in _held_until_settled(frames, mirroring):
            if mirroring.discovered and not said:
                log.warning(
                    "%s: the camera mirrors its picture; tags are read accordingly",
                    camera or "frame",
                )
                said = True
            reads = judge.reads(seen, mirroring)
            warned = warned or judge.roster.warn_of_lost_zeros(r.number for r in reads if r.number)
            yield Seen(seen.file, seen.frame, seen.time_s, (seen.found[0], reads))


def _held_until_settled(frames: Iterator[Evidence], mirroring: Mirroring) -> Iterator[Evidence]:
    """Let later tags speak on mirroring before earlier ones are decided."""
    held: deque[Evidence] = deque()
    for seen in frames:
        for tag in seen.found[1]:
            mirroring.add(tag.readings)
        held.append(seen)
        while held and (mirroring.settled or not held[0].found[1] or len(held) > _MAX_HELD_FRAMES):
            yield held.popleft()
    yield from held


def _paint(image: Image, found: tuple[list[Pig], list[TagRead]]) -> Image:
    pigs, reads = found
    return annotate(
        image,
        pigs,
        [(tag, crops.portrait(image, (tag.x, tag.y), tag.size, tag.line)) for tag in reads],
    )
