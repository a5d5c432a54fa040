"""Digits as tag printers shape them, which common fonts do not cover."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import arc, curve, stroke, trim
from herdmark.synth.chance import Rng, pick

GLYPH_PX = 48
LETTERS = "ABCDEFGHJKLMNPRSTUVWXYZabcdefghkmnprstuvwxy"


@dataclass(frozen=True)
class Typeface:
    """Masks of the digits 0 to 9, each `GLYPH_PX` high and trimmed to its ink."""

    digits: tuple[Image, ...]

    def line(self, text: str, gap: float = 0.12, *, even: bool = True) -> Image:
        """A mask of `text`. `gap` is in digit heights; `even` gives a 1 as much room as a 0."""
        pieces = []
        for character in text:
            if character == " ":
                pieces.append(np.zeros((GLYPH_PX, int(GLYPH_PX * (0.15 + 1.2 * gap))), np.uint8))
                continue
            glyph = self.digits[int(character)] if character.isdigit() else _letter(character)
            spare = max(self.digits[0].shape[1] - glyph.shape[1], 0) * even * character.isdigit()
            margin = np.zeros((GLYPH_PX, round((spare + gap * GLYPH_PX) / 2)), np.uint8)
            pieces += [margin, glyph, margin]
        return np.hstack(pieces)


def to_glyph(mask: Image) -> Image:
    ink = trim(mask)
    width = max(round(ink.shape[1] * GLYPH_PX / ink.shape[0]), 2)
    return cv2.resize(ink, (width, GLYPH_PX), interpolation=cv2.INTER_AREA)


@cache
def _letter(character: str) -> Image:
    def written(text: str) -> Image:
        canvas = np.zeros((90, 110), np.uint8)
        return cv2.putText(canvas, text, (8, 70), cv2.FONT_HERSHEY_SIMPLEX, 2, 255, 5, cv2.LINE_AA)

    _, top, _, height = cv2.boundingRect(written("H"))
    band = written(character)[top : top + height]
    left, _, width, _ = cv2.boundingRect(band)
    return cv2.resize(band[:, left : left + width], (int(0.8 * width), GLYPH_PX))


def stroke_typeface(rng: Rng) -> Typeface:
    """A new typeface of single strokes: DIN, OCR-B, engraver's and stencil forms, mixed."""
    height, width = 96, 96 * rng.uniform(0.45, 0.68)
    weight = height * rng.uniform(0.07, 0.2)
    stencil = rng.random() < 0.07
    glyphs = []
    for digit, paths in enumerate(_skeletons(rng)):
        canvas = np.zeros((150, 130), np.uint8)
        stroke(canvas, [path * (width, height) + 25 for path in paths], 255, weight)
        if stencil and digit not in (1, 4, 7):
            stroke(canvas, [[(25 + width / 2, 0), (25 + width / 2, 150)]], 0, weight * 0.35)
        glyphs.append(to_glyph(canvas))
    return Typeface(tuple(glyphs))


def _path(*parts: Any) -> Array:
    return np.vstack(parts).astype(float)


def _skeletons(rng: Rng) -> list[list[Array]]:
    """The strokes of each digit, in a unit square with y down."""
    u = rng.uniform
    power = pick(rng, [1, 1, u(0.8, 1), u(0.5, 0.85)])

    def bowl(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> Array:
        return arc(x, y, rx, ry, start, end, power)

    cap, waist, belly, bar = u(0.22, 0.5), u(0.42, 0.5), u(0.27, 0.34), u(0.64, 0.8)
    zero = _path(bowl(0.5, cap, 0.5, cap, 0, 180), bowl(0.5, 1 - cap, 0.5, cap, 180, 360), (1, cap))

    flag = _path((u(0.02, 0.3), u(0.06, 0.32)), (0.5, 0), (0.5, 1))
    foot = u(0.25, 0.48)
    footed = [flag, _path((0.5 - foot, 1), (0.5 + foot, 1))]
    one = pick(rng, [[flag], [flag], [flag], footed, footed, footed, [_path((0.5, 0), (0.5, 1))]])

    head = bowl(0.5, 0.25, 0.47, 0.25, u(145, 185), u(-50, -25))
    neck = curve(head[-1], pick(rng, [(0.45, 0.68), (u(0, 0.2), u(0.65, 0.8))]), (0, 1))
    two = _path(head, neck, (1, 1))

    tail = u(-175, -135)
    upper = bowl(0.48, waist / 2, u(0.4, 0.48), waist / 2, u(135, 170), -90)
    lower = bowl(0.48, (1 + waist) / 2, 0.52, (1 - waist) / 2, 90, tail)
    flat_top = _path((u(0, 0.1), 0), (u(0.85, 1), 0), (u(0.3, 0.45), 1 - 2 * belly))
    three = pick(
        rng,
        [
            _path(upper, (u(0.28, 0.45), waist), lower),
            _path(flat_top, bowl(0.48, 1 - belly, 0.52, belly, 90, tail)),
        ],
    )

    stem = u(0.7, 0.85)
    closed = [_path((stem, 1), (stem, 0), (stem - u(0, 0.12), 0), (0, bar), (1.05, bar))]
    slanted = [
        _path((u(0.4, 0.65), 0), (0, bar), (1.05, bar)),
        _path((stem, u(0.3, 0.55)), (stem, 1)),
    ]
    square = [_path((u(0, 0.2), 0), (0, bar), (1, bar)), _path((stem, u(0, 0.25)), (stem, 1))]
    four = pick(rng, [closed, closed, closed, slanted, slanted, slanted, square])

    five = _path(
        (u(0.82, 0.98), 0),
        (u(0.08, 0.22), 0),
        bowl(0.46, 1 - belly, 0.54, belly, u(125, 145), tail),
    )

    def six() -> list[Array]:
        top = pick(
            rng,
            [
                _path(bowl(0.53, cap, 0.53, cap, u(25, 65), 180), (0, 1 - belly)),
                curve((u(0.65, 0.85), 0), (0, u(0.03, 0.3)), (0, 1 - belly)),
                _path((u(0.52, 0.75), 0), bowl(0.5, 1 - belly, 0.5, belly, 155, 180)),
            ],
        )
        return [bowl(0.5, 1 - belly, 0.5, belly), top]

    hook = (0, pick(rng, [0, 0, u(0.08, 0.2)]))
    seven = _path(hook, (0, 0), curve((1, 0), (u(0.42, 0.7), 0.5), (u(0.2, 0.45), 1)))
    eight = [
        bowl(0.5, waist / 2, u(0.38, 0.48), waist / 2),
        bowl(0.5, (1 + waist) / 2, 0.5, (1 - waist) / 2),
    ]
    sixes = six()
    nine = [1 - path for path in (sixes if rng.random() < 0.85 else six())]
    return [[zero], one, [two], [three], four, [five], sixes, [seven], eight, nine]
