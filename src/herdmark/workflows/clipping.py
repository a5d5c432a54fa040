"""From a reel of video to a clip: which frames to analyse, and where to look for tags."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.pigs import Pig
from herdmark.core.timeline import Span
from herdmark.core.tracks import Clip
from herdmark.identity.herd import SURE
from herdmark.sources.reels import Picture, Reel, in_new_slot
from herdmark.sources.video import TIME_SLACK_S, Damage
from herdmark.tags.rivals import ReadPose
from herdmark.tags.sighting import portrait_jpeg, sighting_of
from herdmark.tags.verdict import best_number
from herdmark.tracks.attention import MOST_FPS, Attention, has_moved
from herdmark.tracks.floor import Polygon
from herdmark.tracks.phantoms import without_phantoms
from herdmark.workflows.clip_maker import ClipMaker
from herdmark.workflows.pipeline import Pipeline

_FAINT_PIG = 0.3
"""Tracking can weed out false boxes, so it takes fainter ones than `detect` gives."""
_MOST_PIGS = 300
_REACH = 0.08
"""How far beyond her box, in her lengths, to look for a pig's tag."""
_TAG_MARGIN_PX = 40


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
    looked for on pigs, and in `zones`, where a feeding animal may show only her head.
    """
    troughs = np.reshape([[*np.min(zone, 0), *np.max(zone, 0)] for zone in zones], (-1, 4))
    troughs = troughs + _TAG_MARGIN_PX * np.array([-1, -1, 1, 1])
    maker, attention, cropped = ClipMaker(reel.step_s, size), Attention(), {}
    last_s, last_glance, end_s, sightings = -math.inf, None, 0.0, 0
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
        if not new_second:
            continue
        boxes = _around(pigs)
        due = attention.due(time_s, small, boxes * small.shape[1] / image.shape[1], runs)
        searched = np.vstack(
            [boxes[due], troughs * np.tile(np.divide(image.shape[1::-1], size), 2)]
        )
        for pose, readings in _tags_in(searched, image, pipeline):
            if (run := maker.add_tag(sighting_of(image, pose, readings))) is not None:
                attention.was_read(run)
            number, confidence = best_number(readings)
            if number not in cropped and (run is not None or (zones and confidence >= SURE)):
                cropped[number] = sightings, portrait_jpeg(image, pose, readings)
            sightings += 1
    return Watched(maker.clip(end_s), cropped)


def _pictures(
    reel: Reel, damaged: Callable[[Damage], None], covered: Sequence[Span], rate: float
) -> Iterator[Picture]:
    if not any(start <= reel.start_s and reel.end_s <= end for start, end in covered):
        yield from (
            picture for picture in reel.pictures(damaged, rate) if _is_new(picture.time_s, covered)
        )


def _is_new(time_s: float, covered: Sequence[Span]) -> bool:
    return not any(start <= time_s + TIME_SLACK_S < end for start, end in covered)


def _around(pigs: Sequence[Pig]) -> Array:
    boxes = np.reshape([pig.box for pig in pigs], (-1, 4))
    return boxes + (boxes[:, 2:] - boxes[:, :2]).max(1)[:, None] * _REACH * [-1, -1, 1, 1]


def _tags_in(boxes: Array, image: Image, pipeline: Pipeline) -> list[ReadPose]:
    boxes = boxes.clip(0, image.shape[1::-1] * 2).astype(int)
    boxes = boxes[(boxes[:, 2:] > boxes[:, :2]).all(1)]  # a zone may lie outside the picture
    if not len(boxes):
        return []
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    whole = np.array([[*boxes[:, :2].min(0), *boxes[:, 2:].max(0)]])
    if _area(boxes) > 0.7 * _area(whole) and not pipeline.in_pigs:
        boxes = whole
    spots = pipeline.spots_in(grey, boxes)
    return pipeline.tags(grey, spots) if spots else []


def _area(boxes: Array) -> int:
    return int((boxes[:, 2:] - boxes[:, :2]).prod(1).sum())
