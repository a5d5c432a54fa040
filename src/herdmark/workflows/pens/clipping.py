"""From a reel of video to a clip: which frames to analyse."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from herdmark.core.pigs import Pig
from herdmark.core.timeline import Span
from herdmark.core.tracks import Clip
from herdmark.sources.reels import Picture, Reel
from herdmark.sources.video import TIME_SLACK_S, Damage, in_new_slot
from herdmark.tracks.attention import MOST_FPS, has_moved
from herdmark.tracks.floor import Polygon
from herdmark.tracks.phantoms import without_phantoms
from herdmark.workflows.pens.clip_maker import ClipMaker
from herdmark.workflows.pens.tag_search import TagSearch
from herdmark.workflows.pipeline import Pipeline

_FAINT_PIG = 0.3
"""Tracking can weed out false boxes, so it takes fainter ones than `detect` gives."""
_MOST_PIGS = 300


@dataclass(frozen=True)
class Watched:
    clip: Clip | None
    """None if no frame was analysed."""
    crops: dict[str, tuple[int, bytes]]
    """For each number, one of the clip's sightings and a JPEG of it."""


def watch(
    reel: Reel,
    size: tuple[int, int],
    pipeline: Pipeline,
    damaged: Callable[[Damage], None],
    fps: float | None = None,
    given: Mapping[int, Sequence[Pig]] | None = None,
    covered: Sequence[Span] = (),
    deadline: float = math.inf,
    zones: Sequence[Polygon] = (),
) -> Watched:
    """`given` are another detector's boxes, and `covered` the seconds to pass over.

    With no `fps`, it analyses a frame in each second, and more while something moves. Tags are
    looked for on pigs, and in `zones`.
    """
    maker = ClipMaker(reel.step_s, size)
    search, last_s, last_glance, end_s = (
        TagSearch(maker, pipeline, size, zones),
        -math.inf,
        None,
        0.0,
    )
    glanced_s = last_s
    rate = fps or (MOST_FPS if given is None else 1000)
    if given and not reel.packets:
        for index in filter(given.__contains__, range(reel.first_index, reel.next_index)):
            time_s = index * reel.step_s
            if in_new_slot(time_s, last_s, rate) and _is_new(time_s, covered):
                maker.add_pigs(index, last_s := time_s, given[index][:_MOST_PIGS])
        return Watched(maker.clip(reel.end_s), {})
    for picture in _pictures(reel, damaged, covered, math.inf if given else rate):
        if time.monotonic() > deadline:
            break
        time_s, end_s = picture.time_s, max(end_s, picture.time_s + reel.step_s)
        if not in_new_slot(time_s, glanced_s, rate) or (given and picture.index not in given):
            continue
        small, glanced_s = picture.glance(), time_s
        new_second = in_new_slot(time_s, last_s, 1)
        if not (fps or given or new_second or has_moved(last_glance, small)):
            continue
        last_s, last_glance, image = time_s, small, picture.colour()
        pigs = (
            given[picture.index]
            if given
            else without_phantoms(pipeline.pigs.detect(image, _FAINT_PIG))
        )
        runs = maker.add_pigs(picture.index, time_s, pigs := pigs[:_MOST_PIGS], image)
        if new_second:
            search.look(time_s, image, small, pigs, runs)
    return Watched(maker.clip(end_s), search.crops)


def _pictures(
    reel: Reel, damaged: Callable[[Damage], None], covered: Sequence[Span], rate: float
) -> Iterator[Picture]:
    if not any(start <= reel.start_s and reel.end_s <= end for start, end in covered):
        yield from (
            picture for picture in reel.pictures(damaged, rate) if _is_new(picture.time_s, covered)
        )


def _is_new(time_s: float, covered: Sequence[Span]) -> bool:
    return not any(start <= time_s + TIME_SLACK_S < end for start, end in covered)
