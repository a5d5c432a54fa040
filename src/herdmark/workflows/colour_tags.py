"""The tags in one colour frame of a station."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import cv2

from herdmark.core.arrays import Image
from herdmark.core.tracks import Sighting
from herdmark.tags.sighting import portrait_jpeg, sighting_of
from herdmark.tags.verdict import likeliest, weigh

if TYPE_CHECKING:
    from herdmark.workflows.pipeline import Pipeline

Tags = tuple[Sequence[Sighting], bytes | None]
"""All that a picture shows, and a JPEG of the clearest."""


def tags_in(load: Callable[[], Image], pipeline: "Pipeline") -> Tags:
    """The whole picture is searched, since it may show no more of her than an ear."""
    image = load()
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    found = pipeline.tags(grey, pipeline.finder.find(grey))
    clearest = max(found, key=lambda tag: likeliest(weigh(tag[1], 0)[0])[1], default=None)
    return [sighting_of(image, *tag) for tag in found], clearest and portrait_jpeg(image, *clearest)
