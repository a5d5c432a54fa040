"""What is kept of a tag once its picture is gone."""

from collections.abc import Sequence

import cv2

from herdmark.core.arrays import Image
from herdmark.core.tags import Reading, TagPose
from herdmark.core.tracks import Sighting
from herdmark.tags import crops
from herdmark.tags.colour import plastics
from herdmark.tags.verdict import condensed, weigh


def sighting_of(image: Image, pose: TagPose, readings: Sequence[Reading]) -> Sighting:
    spot, (plastic,) = pose.spot, plastics(image, [pose])
    return Sighting(0, spot.x, spot.y, spot.size, condensed(readings), plastic, ())


def portrait_jpeg(image: Image, pose: TagPose, readings: Sequence[Reading]) -> bytes:
    line = crops.as_read(pose.line, weigh(readings, 0)[1])
    portrait = crops.portrait(image, (pose.spot.x, pose.spot.y), pose.spot.size, line, 48)
    options = [cv2.IMWRITE_JPEG_QUALITY, 80, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", portrait, options)[1].tobytes()
