"""The flat face of an ear tag: outline, pin, number and smaller print."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import arc, as_cover, blur, curve, fill, stamp, stroke
from herdmark.synth.chance import Rng, pick
from herdmark.synth.typefaces import LETTERS, Typeface

WIDTH_PX = 96
"""The tag's width on its canvas."""
_SHAPE = (148, 104)
_MIDDLE, _BOTTOM = 52, 144


Make = Literal["any", "plain", "weaner"]
"""A plain tag shows its neck and pin. A weaner's is a small plate with a stub. Neither has small
print; any other may."""


@dataclass(frozen=True)
class TagFace:
    """Masks from 0 to 1 on one canvas, and landmarks in that canvas's pixels."""

    number: str
    make: Make
    plate: Image
    ink: Image
    relief: Image
    """Multiplies the plastic's brightness: the pin and any embossing."""
    centre: Array
    line: Array
    """2 by 3: from the number's middle to the tag's right edge, to the digits' foot; the middle."""
    pin: Array | None


def random_number(rng: Rng, make: Make = "any") -> str:
    """All digits are equally common. Runs of one digit are hard to read, so they come often."""
    shares = [0.25, 0.38, 0.32, 0.05] if make == "weaner" else [0.13, 0.26, 0.21, 0.23, 0.11, 0.06]
    length = rng.choice(len(shares), p=shares) + 1
    digits = rng.integers(10, size=length)
    for i in range(1, length):
        if rng.random() < 0.12:
            digits[i] = digits[i - 1]
    return "".join(map(str, digits))


def tag_face(rng: Rng, number: str, typeface: Typeface, make: Make = "any") -> TagFace:
    u, w, plain = rng.uniform, WIDTH_PX, make == "plain"
    cattle = make == "any" and rng.random() < (0.2 if len(number) < 4 else 0.75)
    body = w * (u(0.36, 0.85) if cattle else u(0.55, 0.92))
    neck = w * (u(0.25, 0.7) if cattle else pick(rng, [u(0.06, 0.16), u(0.08, 0.25), u(0.2, 0.55)]))
    if make == "weaner":
        body, neck = w * u(0.56, 0.8), w * pick(rng, [u(0.05, 0.16), u(0.05, 0.16), u(0.1, 0.4)])
    neck = w * 0.38 if plain else min(neck, _BOTTOM - 3 - body) * (rng.random() > 0.07)
    plate, pin = _outline(rng, body, neck, cattle=cattle, plain=plain)

    ink: Image = np.zeros(_SHAPE, np.uint8)
    printed = number
    if len(number) > 3 and not plain and rng.random() < (0.04 if len(number) == 4 else 0.3):
        split = pick(rng, [2, 2, 2, 3, 1])
        printed = f"{number[:split]} {number[split:]}"
    text = typeface.line(
        printed, pick(rng, [u(0.02, 0.12), u(0.06, 0.3)]), even=rng.random() < 0.75
    )
    crowded = rng.random() < (0.85 if cattle else 0.12) and make == "any"
    height = min(w * u(0.19, 0.44), body * 0.85) if cattle or crowded else body * u(0.52, 0.85)
    natural = text.shape[1] / text.shape[0] * (u(0.75, 1.25) if cattle else u(0.58, 1.1))
    width = min(natural * height, w * u(0.72 if len(number) > 3 else 0.58, 0.95))
    height = min(height, 2.1 * width / natural)
    spare = body - height
    footer = crowded and spare > 0.25 * w and rng.random() < 0.2
    lift = min(w * u(0.03, 0.1), spare * 0.8) if cattle or crowded else spare * u(0.3, 0.6)
    if cattle and rng.random() < 0.1:  # printed too low, or worn down
        lift = height * u(-0.14, 0.03)
    top = round(_BOTTOM - lift - height - footer * 0.14 * w)
    left = _MIDDLE - width / 2 + rng.normal(0, 0.015) * w
    stamp(ink, text, np.clip(left, 5, 99 - width), top, width, height)
    if crowded:
        _small_print(rng, ink, plate, typeface, top, height)
    if footer:
        stamp(ink, _small_line(rng, typeface), 20, top + height + 4, 64, w * u(0.07, 0.11))
    if not plain and rng.random() < 0.03:
        stroke(ink, [_MIDDLE * np.array([[0.7, 0], [1.3, 0]]) + (0, top + height + 4)], 255, 2)

    weight = rng.random()
    if weight < 0.3 and not plain:
        ink = (cv2.dilate if weight < 0.16 else cv2.erode)(ink, np.ones((2, 2), np.uint8))
    return TagFace(
        number,
        make,
        as_cover(plate),
        as_cover(ink),
        _relief(rng, pin, _BOTTOM - body - neck * 0.35 if cattle else None),
        np.array([_MIDDLE, _BOTTOM - (body + 0.4 * neck) / 2]),
        np.array([[w / 2, 0, _MIDDLE], [0, height / 2, top + height / 2 - 0.5]]),
        pin,
    )


def _outline(
    rng: Rng, body: float, neck: float, *, cattle: bool, plain: bool
) -> tuple[Image, Array | None]:
    """The plate's mask, and where the pin is if it shows."""
    u, half = rng.uniform, WIDTH_PX / 2
    corner = min(WIDTH_PX * pick(rng, [u(0.05, 0.16), u(0.05, 0.16), u(0.1, 0.4)]), body / 2)
    shoulder = half * pick(rng, [1, 1, 1, u(0.8, 1)])
    throat = WIDTH_PX * u(0.11, 0.22)
    slope = neck * (u(0.45, 1) if cattle else pick(rng, [0.05, u(0, 0.4), u(0.3, 0.9)]))
    bulge = u(0.1, 0.75)
    ease = min(corner, 6) if slope > 12 else corner
    start = (shoulder - ease * 0.7, -body)
    pull = (throat + (start[0] - throat) * bulge, -body - slope * bulge)
    side = np.vstack(
        [
            curve((half - corner, 0), (half, 0), (half, -corner)),
            curve((shoulder, ease - body), (shoulder, ease * 0.3 - body), start),
            curve(start, pull, (throat, -body - slope)),
            arc(0, min(throat - neck, -slope) - body, throat, min(throat, neck - slope), 0, 90),
        ]
    )
    points = np.vstack([side, side[::-1] * (-1, 1)]) + (_MIDDLE, _BOTTOM)
    plate = fill(np.zeros(_SHAPE, np.uint8), points)
    tip = points[:, 1].min()
    if cattle and rng.random() < 0.5:  # cut off, or hidden by hair
        left, right = tip + neck * u(-0.6, 0.8, 2)
        fill(plate, [(10, -50), (94, -50), (94, right), (10, left)], 0)
        return plate, None
    shows = plain or (neck > 8 and rng.random() < (0.75 if neck > 22 else 0.25))
    return plate, np.array([_MIDDLE, tip + throat * 0.95]) if shows else None


def _small_line(rng: Rng, typeface: Typeface) -> Image:
    letters = "".join(pick(rng, LETTERS[:23]) for _ in range(pick(rng, [0, 0, 2, 2, 3])))
    groups = [str(rng.integers(10, 10 ** rng.integers(2, 5))) for _ in range(rng.integers(2, 4))]
    return typeface.line(pick(rng, ["", " "]).join([letters, *groups]).strip())


def _small_print(
    rng: Rng, ink: Image, plate: Image, typeface: Typeface, foot: float, number_px: float
) -> None:
    """Barcodes and herd numbers, line above line, for as long as the plate has room."""
    u = rng.uniform
    for row in range(rng.integers(1, 4)):
        height = min(WIDTH_PX * u(0.09, 0.2), number_px * 0.65)
        foot -= pick(rng, [u(0.5, 3), u(1.5, 6)])
        room = np.count_nonzero(plate[max(round(foot - height * 0.8), 0)]) * u(0.65, 0.92)
        left = _MIDDLE - room / 2
        if room < 16:
            return
        if row == 0 and rng.random() < 0.4:
            bars = np.repeat(np.arange(50) % 2 * 255, rng.integers(1, 4, 50)).astype(np.uint8)
            stamp(ink, bars[None], left, foot - height, room, height)
        elif room < 40:
            country = typeface.line(pick(rng, LETTERS[:23]) + pick(rng, LETTERS[:23]))
            stamp(ink, country, _MIDDLE - height * 0.7, foot - height, height * 1.4, height)
        elif rng.random() < 0.45:  # groups of unequal height, as official tags have
            for share in rng.dirichlet([12, 10, 14]):
                tall = number_px * u(0.3, 0.88)
                group = typeface.line(
                    str(rng.integers(10, 100 if tall > number_px * 0.6 else 9999))
                )
                stamp(ink, group, left, foot - tall, room * share - 1, tall)
                left, height = left + room * share, max(height, tall)
        else:
            stamp(ink, _small_line(rng, typeface), left, foot - height, room, height)
        foot -= height


def _relief(rng: Rng, pin: Array | None, emblem_y: float | None) -> Image:
    u = rng.uniform
    relief = np.full(_SHAPE, 128, np.uint8)
    if emblem_y is not None and rng.random() < 0.5:
        marks = (
            rng.normal(0, 4, (6, 3, 2))
            + (_MIDDLE, emblem_y)
            + rng.choice([-9, 9], (6, 1, 1)) * (1, 0)
        )
        stroke(relief, marks, u(70, 160), 1)
    if pin is not None:
        radius = u(7, 15)
        fill(relief, arc(pin[0], pin[1], radius, radius), u(60, 165))
        stroke(relief, [arc(pin[0], pin[1], radius, radius)], u(40, 115), u(1, 3))
        radius *= u(0.3, 0.7)
        fill(
            relief, arc(pin[0], pin[1], radius, radius), pick(rng, [u(5, 60), u(5, 60), u(90, 200)])
        )
    return blur(relief.astype(np.float32) / 128, 0.7)
