"""Tags as they are stored: JSON, with their numbers rounded."""

import json
from collections.abc import Iterable
from typing import Any

from herdmark.core.tags import Reading
from herdmark.core.tracks import Sighting


def as_text(tags: Iterable[Sighting]) -> str:
    return json.dumps([_plain(tag) for tag in tags], separators=(",", ":"))


def from_text(text: str | bytes) -> tuple[Sighting, ...]:
    return tuple(_sighting(*tag) for tag in json.loads(text))


def _plain(tag: Sighting) -> list[Any]:
    readings = [[reading.mirrored, reading.weight, reading.numbers] for reading in tag.readings]
    place = [round(value, 1) for value in (tag.x, tag.y, tag.size)]
    return [
        tag.frame,
        place,
        readings,
        tag.plastic and [round(v, 2) for v in tag.plastic],
        tag.wearers,
    ]


def _sighting(
    frame: int, place: list[float], readings: list[Any], plastic: Any, wearers: list[Any]
) -> Sighting:
    x, y, size = place
    own = tuple(Reading(False, *reading) for reading in readings)
    return Sighting(frame, x, y, size, own, plastic and tuple(plastic), tuple(map(tuple, wearers)))
