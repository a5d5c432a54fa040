"""Drawing results on a frame."""

import zlib
from collections.abc import Sequence
from colorsys import hsv_to_rgb

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.pigs import Pig
from herdmark.core.tags import TagRead
from herdmark.core.timeline import Position

_PIG, _SURE, _UNSURE, _PAPER = (255, 190, 70), (90, 235, 90), (60, 170, 255), (35, 35, 35)
_MIN_HEIGHT_PX = 480
_ROWS, _COLUMNS = 6, 2


def annotate(
    image: Image, pigs: Sequence[Pig], tags: Sequence[tuple[TagRead, Image]] | None
) -> Image:
    """The frame with boxes and, unless `tags` is None, numbers and upright crops beside it."""
    zoom = min(max(_MIN_HEIGHT_PX / len(image), 1), 5)
    canvas = cv2.resize(image, None, fx=zoom, fy=zoom)
    unit = max(len(canvas) / 900, 0.7)
    for pig in pigs:
        box = np.array([pig.left, pig.top, pig.width, pig.height]) * zoom
        cv2.rectangle(canvas, box.round().astype(int).tolist(), _PIG, round(1.5 * unit))
        if tags is None:
            _label(canvas, f"{pig.confidence:.2f}", (box[0], box[1] + 18 * unit), 0.55 * unit, _PIG)
    if tags is None:
        return canvas
    for read, _ in tags:
        x, y, radius = read.x * zoom, read.y * zoom, read.size * zoom * 0.75
        colour = _SURE if read.number else _UNSURE
        cv2.circle(
            canvas, (round(x), round(y)), round(radius), colour, round(1.5 * unit), cv2.LINE_AA
        )
        _label(
            canvas,
            read.number or "?",
            (x + radius * 0.8, max(y - radius * 0.8, 26 * unit)),
            0.8 * unit,
            colour,
        )
    return np.hstack([canvas, _panel(len(canvas), tags)])


def annotate_tracks(image: Image, pigs: Sequence[Position]) -> Image:
    """Each animal in a colour of her own, and unnamed pigs in grey with their track's number."""
    canvas, unit = image.copy(), max(len(image) / 900, 0.6)
    for pig in sorted(pigs, key=lambda pig: pig.animal is not None):
        hue = zlib.crc32((pig.animal or "").encode()) % 360 / 360
        colour = tuple(round(255 * c) for c in hsv_to_rgb(hue, 0.6 * bool(pig.animal), 1))
        box = [round(side) for side in (pig.left, pig.top, pig.width, pig.height)]
        sure = pig.animal and pig.basis != "bridged"
        cv2.rectangle(canvas, box, colour, round((2.5 if sure else 1.3) * unit))
        text, scale = (pig.animal, 0.9) if pig.animal else (f"? {pig.track}", 0.5)
        middle = pig.left + pig.width / 2 - 10 * len(text) * scale * unit, pig.top + pig.height / 2
        _label(canvas, text, middle, scale * unit, colour)
    return canvas


def _panel(height: int, tags: Sequence[tuple[TagRead, Image]]) -> Image:
    """The surest tags, in order of number so that they stay in place from frame to frame."""
    cell = height // _ROWS
    panel = np.full((height, cell * _COLUMNS, 3), _PAPER, np.uint8)
    surest = sorted(tags, key=lambda tag: (not tag[0].number, -tag[0].confidence))[
        : _ROWS * _COLUMNS
    ]
    for place, (read, crop) in enumerate(sorted(surest, key=lambda tag: tag[0].number or "?")):
        top, left = place // _COLUMNS * cell, place % _COLUMNS * cell
        if (side := cell * 3 // 4) > 0:
            inset = (cell - side) // 2
            panel[top + 2 :, left + inset :][:side, :side] = cv2.resize(crop, (side, side))
        text = f"{read.number} ({read.confidence:.2f})" if read.number else "?"
        _label(
            panel,
            text,
            (left + cell * 0.04, top + cell * 0.93),
            cell / 250,
            _SURE if read.number else _UNSURE,
        )
    return panel


def _label(
    canvas: Image, text: str, at: tuple[float, float], scale: float, colour: tuple[int, ...]
) -> None:
    font, weight, (x, y) = cv2.FONT_HERSHEY_SIMPLEX, max(round(scale * 1.6), 1), map(round, at)
    (width, height), _ = cv2.getTextSize(text, font, scale, weight)
    cv2.rectangle(canvas, (x - 2, y + 3), (x + width + 2, y - height - 2), _PAPER, cv2.FILLED)
    cv2.putText(canvas, text, (x, y), font, scale, colour, weight, cv2.LINE_AA)
