"""The tags in one colour frame of a station."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import cv2

from herdmark.core.arrays import Image
from herdmark.core.tags import READ_CONFIDENCE
from herdmark.core.tracks import Sighting
from herdmark.store.pictures import Picture
from herdmark.tags.sighting import portrait_jpeg, sighting_of
from herdmark.tags.verdict import best_number

if TYPE_CHECKING:
    from herdmark.workflows.pipeline import Pipeline

Tags = tuple[Sequence[Sighting], bytes | None]
"""All that a picture shows, and a JPEG of the clearest."""
_CROP_S = 30


def tags_in(load: Callable[[], Image], pipeline: Pipeline) -> Tags:
    """The whole picture is searched, since it may show no more of her than an ear."""
    image = load()
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    found = pipeline.tags(grey, pipeline.finder.find(grey))
    clearest = max(found, key=lambda tag: best_number(tag[1])[1], default=None)
    return [sighting_of(image, *tag) for tag in found], clearest and portrait_jpeg(image, *clearest)


def thinned(pictures: Sequence[Picture]) -> list[Picture]:
    """Only the clearest of each number keeps its crop, in each half minute."""
    best: dict[tuple[float, str | None], tuple[float, int]] = {}
    for place, picture in enumerate(pictures):
        reads = [best_number(tag.readings) for tag in picture.tags]
        number, confidence = max(reads, key=lambda read: read[1], default=("", 0))
        if confidence >= READ_CONFIDENCE:
            slot = picture.time // _CROP_S, number
            best[slot] = max(best.get(slot, (0, 0)), (confidence, place))
    kept = {place for _, place in best.values()}
    return [p if place in kept else p._replace(crop=None) for place, p in enumerate(pictures)]
