"""A tag as barn life leaves it: slanted, faded, soiled, half hidden and on the move."""

import math
from dataclasses import replace

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import as_cover, blend, blur, fill, stroke
from herdmark.synth.camera import motion_blur
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, pick, rotation
from herdmark.synth.coats import lobe, paint_hair, paint_skin
from herdmark.synth.lookalikes import paint_speck
from herdmark.synth.tag_faces import WIDTH_PX, TagFace
from herdmark.synth.tag_painting import paint_tag, placement, project


def paint_worn_tag(
    rng: Rng, image: Image, face: TagFace, centre: Array, size: float, skin: float
) -> tuple[Array, Array | None]:
    """Paint onto a grey float `image`, and give the face's line and pin in its pixels."""
    u = rng.uniform
    squash = pick(rng, [u(0.85, 1), u(0.8, 1), u(0.7, 1), u(0.6, 0.9), u(0.42, 0.8)])
    turn = u(0, 2 * math.pi)
    lean = np.eye(3)
    lean[2, :2] = rng.normal(0, 0.08 / WIDTH_PX, 2)
    lean[2, 2] -= lean[2, :2] @ face.centre
    matrix = placement(face, centre, size, turn, squash, u(0, math.pi)) @ lean

    worn, plastic, ink = _weather(rng, face, skin)
    clean = rng.random() < (0.55 if face.make == "weaner" else 0.3)
    shadow = np.array([*rng.normal(0, size * 0.035, 2), pick(rng, [0, u(0, 0.3), u(0.2, 0.8)])])
    paint_tag(image, face if clean else worn, matrix, plastic, ink, shadow)
    if not clean:
        obstruct(rng, image, centre, size, turn, skin)
    if not clean and rng.random() < 0.22:
        image[:] = motion_blur(image, size * log_uniform(rng, 0.04, 0.24), u(0, math.pi))

    across, down, middle = face.line.T
    ends = project(matrix, middle + np.array([across, -across, down, -down]))
    line = np.column_stack([(ends[0] - ends[1]) / 2, (ends[2] - ends[3]) / 2, ends[2:].mean(0)])
    return line, None if face.pin is None else project(matrix, face.pin)[0]


def clarity(picture: Image, line: Array, face: TagFace) -> float:
    """How closely the number at `line` in `picture` follows the printed one, from 0 to 1."""
    grid = np.array([[0.053, 0, -0.82], [0, 0.167, -0.92], [0, 0, 1]])

    def detail(image: Image, frame: Array) -> Image:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        strip = cv2.warpAffine(image, frame @ grid, (32, 12), flags=flags).astype(np.float32)
        return strip - cv2.blur(strip, (7, 7))

    seen, printed = detail(picture, line), detail(cv2.blur(face.ink, (3, 3)), face.line)
    return float(
        abs(np.vdot(seen, printed)) / (np.linalg.norm(seen) * np.linalg.norm(printed) + 1e-6)
    )


def _weather(rng: Rng, face: TagFace, skin: float) -> tuple[TagFace, Image, Image]:
    """Fade, scratch, soil and light a face. Also gives the brightness of plastic and ink."""
    u, shape = rng.uniform, face.plate.shape
    if rng.random() < 0.9 or face.make == "weaner":
        # In grey, many a coloured tag is just as bright as the ear.
        plastic = max(skin, 85) * u(0.85, 1.15) if rng.random() < 0.4 else u(85, 260)
        ink = plastic * pick(rng, [u(0.03, 0.25), u(0.1, 0.45), u(0.3, 0.68)])
    else:
        plastic = u(15, 120)
        ink = u(plastic + 70, 255)
    printed, relief = face.ink, face.relief
    if rng.random() < 0.25:
        printed = printed * (
            1 - blotches(rng, shape, log_uniform(rng, 3, 40), u(0, 1.5)) * u(0.3, 0.85)
        )
    if rng.random() < 0.04:  # a laser mark wears from the middle of its strokes
        printed = printed * (1 - np.clip(blur(printed, 1.5) * 3 - 1.9, 0, 1) * u(0.4, 0.9))
    if rng.random() < 0.35:
        relief = relief * (
            1 - blotches(rng, shape, log_uniform(rng, 2, 30), u(0.5, 1.9)) * u(0.2, 0.85)
        )
    if rng.random() < 0.15:
        lines = u(0, 1, (rng.integers(1, 8), 2, 2)) * shape[::-1]
        scratches = as_cover(stroke(np.zeros(shape, np.uint8), lines, u(50, 200), 1))
        printed, relief = printed * (1 - scratches), relief * (1 - scratches * u(-0.3, 0.7))
    light = 1 + clouds(rng, shape, u(50, 150)) * u(0, 0.16)
    if rng.random() < 0.35:  # the plastic's edge is rounded, and gathers dirt
        rim = 1 - cv2.blur(face.plate, (int(u(7, 17)),) * 2, borderType=cv2.BORDER_CONSTANT)
        light *= 1 - rim * u(0.2, 1)
    glare = blotches(rng, shape, 60, u(0.2, 1)) * u(15, 90) if rng.random() < 0.1 else 0
    return replace(face, ink=printed, relief=relief), plastic * light + glare, ink * light + glare


def obstruct(rng: Rng, image: Image, centre: Array, size: float, turn: float, skin: float) -> None:
    """Hair, another ear, a bar, mud or a shadow in front of whatever is at `centre`."""
    u = rng.uniform
    up = rotation(turn) @ (0, -1)
    if rng.random() < (0.35 if size > 36 else 0.1):
        for _ in range(rng.integers(1, 3)):
            root = centre + up * size * u(0.3, 0.8) + rng.normal(0, size * 0.25, 2)
            paint_hair(
                rng,
                image,
                root,
                turn + rng.normal(1.57, 0.4),
                size * u(0.7, 1.5),
                skin * u(0.8, 1.2),
            )
    if rng.random() < 0.16:
        side = up if rng.random() < 0.5 else rotation(u(0, 7))[0]
        paint_skin(
            rng, image, lobe(rng, centre + side * size * u(1.05, 1.5), size * 0.8), skin, size
        )
    if rng.random() < 0.06:
        bar = np.array([[-3, 0], [3, 0]]) + (0, u(0, 1))
        mask = stroke(
            np.zeros(image.shape, np.uint8),
            [bar * size @ rotation(u(0, 7)) + centre],
            255,
            size * u(0.03, 0.25),
        )
        blend(image, u(20, 240), as_cover(mask))
    if rng.random() < 0.04:
        mud = lobe(rng, centre + rng.normal(0, size * 0.25, 2), size * u(0.06, 0.2))
        blend(image, u(20, 130), blur(as_cover(fill(np.zeros(image.shape, np.uint8), mud)), 0.7))
    if rng.random() < 0.12:
        shade = fill(
            np.zeros(image.shape, np.uint8), lobe(rng, centre + rng.normal(0, size, 2), size)
        )
        blend(image, 0, blur(as_cover(shade), u(0.6, 3)) * u(0.2, 0.6))
    if rng.random() < 0.15:
        paint_speck(rng, image, centre + rotation(u(0, 7))[0] * size * u(0.8, 1.3), size * 0.7)
