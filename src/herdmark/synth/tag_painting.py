"""Putting a tag face into a picture, at a slant."""

from typing import Any

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import blend, blur
from herdmark.synth.chance import rotation
from herdmark.synth.tag_faces import WIDTH_PX, TagFace

PLASTICS = {
    "yellow": (50, 215, 235), "green": (110, 200, 70), "blue": (230, 170, 80),
    "orange": (50, 140, 245), "red": (70, 70, 230), "purple": (215, 130, 180),
    "white": (235, 238, 238),
}  # fmt: skip


def placement(
    face: TagFace,
    centre: Array,
    size: float,
    turn: float,
    squash: float = 1,
    squash_turn: float = 0,
) -> Array:
    """The 3 by 3 map from face to picture. `squash` is the slant's cosine; turns are radians."""
    slant = rotation(squash_turn) @ np.diag([1, squash]) @ rotation(-squash_turn)
    linear = rotation(turn) @ slant * (size / WIDTH_PX)
    return np.vstack([np.column_stack([linear, centre - linear @ face.centre]), (0, 0, 1)])


def project(matrix: Array, points: Array) -> Array:
    return cv2.perspectiveTransform(np.asarray(points, float).reshape(-1, 1, 2), matrix)[:, 0]


def paint_tag(
    image: Image, face: TagFace, matrix: Array, plastic: Any, ink: Any, shadow: Array
) -> None:
    """Paint onto a float `image`.

    `plastic` and `ink` are values, colours or pictures the size of the face. `shadow` is the
    shadow's x and y offset in pixels, and its depth from 0 to 1.
    """
    colour = image.ndim == 3
    surface = (face.relief[..., None] if colour else face.relief) * np.asarray(plastic, np.float32)
    blend(surface, ink, face.ink)
    # Shrinking first averages the print as a sensor's pixels would.
    shrink = np.minimum(np.linalg.norm(matrix[:2, :2], axis=0) * 2, 1)
    full = np.array(face.plate.shape[::-1])
    small = np.maximum(full * shrink, 4).astype(int)
    grow = full / small
    to_face = np.array(
        [[grow[0], 0, grow[0] / 2 - 0.5], [0, grow[1], grow[1] / 2 - 0.5], [0, 0, 1]]
    )

    def warp(layer: Image, to_picture: Array) -> Image:
        layer = cv2.resize(layer, small.tolist(), interpolation=cv2.INTER_AREA)
        return cv2.warpPerspective(layer, to_picture @ to_face, image.shape[1::-1])

    cover = warp(face.plate, matrix)
    moved = cv2.warpAffine(cover, np.column_stack([np.eye(2), shadow[:2]]), image.shape[1::-1])
    blend(image, 0, blur(moved, 0.5 + 0.4 * float(np.hypot(*shadow[:2]))) * float(shadow[2]))
    blend(image, warp(surface, matrix), cover)
