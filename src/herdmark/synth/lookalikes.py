"""Things that are not ear tags but could be taken for them, on grey float pictures."""

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import arc, as_cover, blend, blur, fill, stamp, stroke
from herdmark.synth.chance import Rng, blotches, log_uniform, pick, rotation
from herdmark.synth.coats import lobe, paint_skin
from herdmark.synth.tag_faces import random_number
from herdmark.synth.typefaces import LETTERS, Typeface


def paint_lookalike(
    rng: Rng, image: Image, centre: Array, size: float, typeface: Typeface, *, on_ear: bool
) -> None:
    kind = rng.random()
    if not on_ear and kind < 0.75:
        (paint_clock if kind < 0.33 else paint_sign)(rng, image, centre, size, typeface)
    elif kind < 0.35:
        _paint_smudge(rng, image, centre, size)
    elif kind < 0.9:
        if rng.random() < 0.12:
            paint_skin(rng, image, lobe(rng, centre, size * 0.45), rng.uniform(60, 250), size / 2)
        paint_speck(rng, image, centre, size)


def _paint_smudge(rng: Rng, image: Image, centre: Array, size: float) -> None:
    """Dung, a scab or a bruise: a mottled patch with a ragged edge."""
    u = rng.uniform
    outline = lobe(rng, centre, size * u(0.2, 0.55)) + rng.normal(0, size * u(0, 0.06), (25, 2))
    patch = blur(as_cover(fill(np.zeros(image.shape, np.uint8), outline)), size * u(0.02, 0.15))
    mottle = blotches(rng, image.shape, log_uniform(rng, 1.5, 7), u(-1.2, 0.8))
    blend(image, image * u(0.25, 0.8), patch * mottle)


def paint_speck(rng: Rng, image: Image, centre: Array, size: float) -> None:
    """A fly, a scratch, an eye, a bolt or the button on the back of a tag."""
    u, kind = rng.uniform, rng.random()
    mask = np.zeros(image.shape, np.uint8)
    turn = rotation(u(0, 7))
    if kind < 0.4:
        radius = size * u(0.1, 0.5)
        disc = arc(0, 0, radius, radius * u(0.35, 1)) @ turn
        blend(image, u(0, 255), as_cover(fill(mask.copy(), disc + centre)))
        stroke(mask, [disc * u(0.15, 0.7) + centre], u(60, 255), size * u(0.03, 0.12))
    elif kind < 0.7:
        fill(mask, arc(0, 0, size * u(0.08, 0.3), size * u(0.03, 0.13)) @ turn + centre)
    else:
        lines = rng.normal(0, size * u(0.02, 0.1), (rng.integers(1, 5), 3, 2))
        lines += np.array([[-1, 0], [0, 0], [1, 0]]) * size * u(0.1, 0.6)
        lines += rng.normal(0, size * 0.15, (len(lines), 1, 2))
        stroke(mask, lines @ turn + centre, 255, size * u(0.02, 0.08))
    blend(
        image,
        pick(rng, [u(0, 70), u(0, 70), u(0, 255)]),
        blur(as_cover(mask), u(0.3, 1)) * u(0.5, 1),
    )


def paint_clock(rng: Rng, image: Image, centre: Array, size: float, typeface: Typeface) -> None:
    """A date, time or camera name burnt into the picture."""
    a, b, c = (f"{n:02}" for n in rng.integers(60, size=3))
    time, date = f"{a}:{b}:{c}", pick(rng, [f"20{a}-{c}-{b}", f"{b}/{c}/20{a}", f"{c}-{a}-20{b}"])
    text = pick(
        rng, [f"{date} {time}", f"{date}  {time} PM", time, f"CAM {a}", f"Camera {b}", f"CH{c}"]
    )
    line = typeface.line(text, rng.uniform(0.1, 0.4))
    height = size * rng.uniform(0.25, 0.8)
    width = height * line.shape[1] / line.shape[0] * rng.uniform(0.8, 1.2)
    along = pick(rng, [width * rng.random(), size * 0.4, width - size * 0.4])
    left, top = centre[0] - along, centre[1] - height / 2
    mask = np.zeros(image.shape, np.uint8)
    stamp(mask, line, left, top, width, height)
    light, backing = rng.random() < 0.75, rng.random()
    if backing < 0.6:
        reach = (3, 3) if backing < 0.35 else (int(height * 0.5) | 1, int(height * 1.5) | 1)
        blend(image, 0 if light else 255, as_cover(cv2.dilate(mask, np.ones(reach, np.uint8))))
    blend(image, 255 if light else 0, as_cover(mask))


def paint_sign(rng: Rng, image: Image, centre: Array, size: float, typeface: Typeface) -> None:
    """A pen number, notice or sticker, or a number painted straight on a wall or a back."""
    u = rng.uniform
    board, ink = np.zeros((2, 128, 128), np.uint8)
    half = np.array([60, u(20, 60)])
    shape = rng.random()
    edge = (
        arc(0, 0, 60, 60) if shape < 0.15 else half * [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    )
    if shape < 0.85:
        fill(board, edge + 64)
        if rng.random() < 0.35:
            stroke(ink, [edge * 0.92 + 64], 255, u(1, 5))
        elif shape > 0.15 and rng.random() < 0.35:
            for x, y in edge * 0.85 + 64:
                fill(ink, arc(x, y, 3, 3))
    rows = pick(rng, [1, 1, 1, 2, 3])
    pitch = half[1] * u(0.65 if rows == 1 else 1.2, 1.8) / rows
    middle = 64 + (2 * half[1] - pitch * rows) * u(-0.2, 0.25)
    for row in range(rows):
        word = "".join(pick(rng, LETTERS) for _ in range(rng.integers(2, 7)))
        number = random_number(rng)[:4]
        line = typeface.line(pick(rng, [number, number, word, f"{word[:3].upper()} {number}"]))
        width = min(pitch * 0.8 * line.shape[1] / line.shape[0] * u(0.9, 1.25), u(70, 110))
        stamp(
            ink, line, 64 - width / 2, middle + pitch * (row - rows / 2 + 0.1), width, pitch * 0.8
        )
    side = max(round(size * log_uniform(rng, 0.9, 1.8)), 8)
    linear = rotation(rng.normal(0, 0.06) if rng.random() < 0.7 else u(0, 7)) @ np.diag(
        [u(0.7, 1), 1]
    )
    matrix = np.column_stack([linear, centre - linear @ (side / 2, side / 2)])
    tones = (u(150, 255), u(0, 80)) if rng.random() < 0.75 else (u(10, 110), u(170, 255))
    for mask, tone in zip((board, ink), tones, strict=True):
        small = cv2.resize(mask, (side, side), interpolation=cv2.INTER_AREA)
        blend(image, tone, as_cover(cv2.warpAffine(small, matrix, image.shape[::-1])))
