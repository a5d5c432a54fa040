"""Looking for tags in the frames of one clip: on the pigs that are due, and in any zones."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.pigs import Pig
from herdmark.identity.herd import SURE
from herdmark.tags.rivals import ReadPose
from herdmark.tags.sighting import portrait_jpeg, sighting_of
from herdmark.tags.verdict import best_number
from herdmark.tracks.attention import Attention
from herdmark.tracks.floor import Polygon
from herdmark.workflows.pens.clip_maker import ClipMaker
from herdmark.workflows.pipeline import Pipeline

_REACH = 0.08
"""How far beyond her box, in her lengths, to look for a pig's tag."""
_MARGIN_PX = 40
_OUTWARDS = np.array([-1, -1, 1, 1])


class TagSearch:
    """In a zone, a feeding animal may show only her head."""

    def __init__(
        self, maker: ClipMaker, pipeline: Pipeline, size: tuple[int, int], zones: Sequence[Polygon]
    ) -> None:
        self._maker, self._pipeline, self._attention = maker, pipeline, Attention()
        corners = np.reshape([[*np.min(zone, 0), *np.max(zone, 0)] for zone in zones], (-1, 4))
        self._troughs, self._size = corners + _MARGIN_PX * _OUTWARDS, size
        self._sightings = 0
        self.crops: dict[str, tuple[int, bytes]] = {}

    def look(
        self, time_s: float, image: Image, glance: Image, pigs: Sequence[Pig], runs: Array
    ) -> None:
        """At the frame that the maker was last given."""
        boxes = np.reshape([pig.box for pig in pigs], (-1, 4))
        boxes = boxes + (boxes[:, 2:] - boxes[:, :2]).max(1)[:, None] * _REACH * _OUTWARDS
        due = self._attention.due(time_s, glance, boxes * glance.shape[1] / image.shape[1], runs)
        troughs = self._troughs * np.tile(np.divide(image.shape[1::-1], self._size), 2)
        for pose, readings in self._tags_in(np.vstack([boxes[due], troughs]), image):
            if (run := self._maker.add_tag(sighting_of(image, pose, readings))) is not None:
                self._attention.was_read(run)
            number, confidence = best_number(readings)
            sure = run is not None or (len(troughs) and confidence >= SURE)
            if sure and number not in self.crops:
                self.crops[number] = self._sightings, portrait_jpeg(image, pose, readings)
            self._sightings += 1

    def _tags_in(self, boxes: Array, image: Image) -> list[ReadPose]:
        boxes = boxes.clip(0, image.shape[1::-1] * 2).astype(int)
        boxes = boxes[(boxes[:, 2:] > boxes[:, :2]).all(1)]  # a zone may lie outside the picture
        if not len(boxes):
            return []
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        whole = np.array([[*boxes[:, :2].min(0), *boxes[:, 2:].max(0)]])
        if _area(boxes) > 0.7 * _area(whole) and not self._pipeline.in_pigs:
            boxes = whole
        spots = self._pipeline.spots_in(grey, boxes)
        return self._pipeline.tags(grey, spots) if spots else []


def _area(boxes: Array) -> int:
    return int((boxes[:, 2:] - boxes[:, :2]).prod(1).sum())
