"""Whole pens in 3D, from overhead or from a corner, with the truth about each pig."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.synth.brush import as_bytes, blend, blur
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, patch_of, pick, rotation
from herdmark.synth.hides import hide, skin_colour
from herdmark.synth.meshes import Mesh
from herdmark.synth.pen_fittings import fittings
from herdmark.synth.pig_rig import PosedPig, turn_matrix
from herdmark.synth.rasteriser import rasterise
from herdmark.synth.sprites import Sprite, lay

FLOOR_PIG_PX = 110
"""The scale at which `Props.floors` are drawn."""
_FITTING = 255


@dataclass(frozen=True)
class Props:
    """What scenes are put together from."""

    pigs: Sequence[PosedPig]
    sprite_sets: Sequence[Sequence[Sprite]]
    floors: Sequence[Image]
    textures: Sequence[Image]


@dataclass(frozen=True)
class PenScene:
    image: Image
    owners: Image
    """Which pig shows at each pixel, counted from 1; 0 for none."""
    boxes: Array
    """Left, top, right and bottom of each pig, hidden parts included."""
    heads: Array
    """x and y of each pig's head; NaN where unknown."""
    overhead: bool


class _Studio:
    """A camera and a lamp over the origin, and the picture so far."""

    def __init__(self, rng: Rng, side_px: int, pig_px: float, tilt: float, target: Array) -> None:
        distance = max(side_px / pig_px * log_uniform(rng, 0.55, 1.6), 2.6)
        heading = (
            rng.uniform(0, 7) if tilt > 0.3 else rng.integers(4) * math.pi / 2 + rng.normal(0, 0.1)
        )
        turn = turn_matrix((math.pi - tilt, 0, 0)) @ turn_matrix((0, 0, heading))
        self.eye = np.array([*target, 0.15]) - turn[2] * distance
        focal, middle = pig_px * distance, side_px / 2
        lens = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]])
        self.matrix = lens @ np.column_stack([turn, -turn @ self.eye])
        lamp = np.array([*rng.normal(0, 0.45, 2), 1]) if rng.random() < 0.75 else -turn[2]
        self.lamp, self.ambient = lamp / np.linalg.norm(lamp), rng.uniform(0.3, 0.85)
        self.depth = np.full((side_px, side_px), 1e3, np.float32)
        self.canvas = np.zeros((side_px, side_px, 4), np.float32)
        self.labels = np.zeros((side_px, side_px), np.uint8)

    def project(self, points: Array) -> Array:
        seen = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        seen[:, :2] /= np.maximum(seen[:, 2:], 0.05)
        return np.asarray(seen)

    def draw(self, mesh: Mesh, colours: Array, label: int) -> Array:
        facing = np.sign(np.einsum("ij,ij->i", mesh.normals, self.eye - mesh.points))
        lit = mesh.normals @ self.lamp * (facing if label == _FITTING else 1)
        light = self.ambient * (0.85 + 0.15 * mesh.normals[:, 2]) + (1 - self.ambient) * (
            lit * 0.8 + 0.2
        ).clip(0)
        seen = self.project(mesh.points)
        values = np.column_stack([colours * light[:, None], mesh.points[:, 2]])
        rasterise(seen, mesh.faces, values, label, self.depth, self.canvas, self.labels)
        return seen

    def shadow(self, meshes: list[Mesh]) -> Image:
        """Where `meshes` keep the lamp off the floor, from 0 to 1."""
        side = len(self.depth) // 4
        depth, mask = np.full((side, side), 1e3, np.float32), np.zeros((side, side), np.uint8)
        for mesh in meshes:
            fallen = self.project(mesh.points - mesh.points[:, 2:] * self.lamp / self.lamp[2]) / (
                4,
                4,
                1,
            )
            rasterise(fallen, mesh.faces, np.zeros((len(fallen), 0)), 1, depth, self.canvas, mask)
        return cv2.resize(blur(mask.astype(np.float32), 1), self.depth.shape)


def pen_scene(rng: Rng, props: Props, side_px: int, pig_px: float) -> PenScene:
    """A square picture of a pen, before any camera faults. A pig is about `pig_px` long."""
    u = rng.uniform
    flat = rng.random() < 0.35
    tilt = abs(rng.normal(0, 0.14)) if flat or rng.random() < 0.5 else u(0.35, 1.05)
    half = np.maximum(side_px / pig_px * u(0.3, 0.65, 2), 1.1)
    studio = _Studio(rng, side_px, pig_px, tilt, half * u(-0.3, 0.3, 2))
    places = _crowd(rng, props.pigs, half, flat) if rng.random() > 0.02 else []
    herd_colour, coloured = skin_colour(rng), pick(rng, [0, 0, 0, 0, 0.1, 0.3, 0.9])
    meshes, boxes, heads = [], [], []
    for label, (pig, heading, position, scale) in enumerate([] if flat else places, 1):
        turn = turn_matrix((0, 0, heading))
        meshes.append(pig.mesh.moved(turn, position, scale))
        seen = studio.draw(
            meshes[-1], hide(rng, pig.unposed, pig.extremities, herd_colour, coloured), label
        )
        boxes.append(np.r_[seen[:, :2].min(0), seen[:, :2].max(0)])
        heads.append(studio.project((turn @ pig.head * scale + position)[None])[0, :2])
    for mesh, colour in fittings(rng, half, studio.eye):
        studio.draw(mesh, colour, _FITTING)
    image = _finish(rng, studio, props, studio.shadow(meshes), pig_px)
    owners = np.where(studio.labels == _FITTING, 0, studio.labels).astype(np.uint8)

    sprites, tint = (
        pick(rng, props.sprite_sets),
        (u(0.9, 1.25) * u(0.85, 1.1, 3)).astype(np.float32),
    )
    for _, heading, position, scale in places if flat else []:
        sprite = pick(rng, sprites)
        sprite = replace(sprite, colours=sprite.colours * tint)
        centre = studio.project(position[None])[0, :2]
        linear = rotation(-heading) * pig_px * scale * (1, pick(rng, [-1, 1]) * u(0.85, 1.1))
        there, cover = lay(image, sprite, centre, linear, u(0.15, 0.6))
        if (inside := cover > 0.5).any():
            left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
            boxes.append(
                np.array([left, top, left + width, top + height])
                + (there[1].start, there[0].start) * 2
            )
            heads.append(
                np.full(2, np.nan) if sprite.ears is None else centre + linear @ sprite.ears.mean(0)
            )
            owners[there][inside] = len(boxes)
    return PenScene(
        as_bytes(image), owners, np.reshape(boxes, (-1, 4)), np.reshape(heads, (-1, 2)), tilt < 0.35
    )


def _crowd(
    rng: Rng, pigs: Sequence[PosedPig], half: Array, flat: bool
) -> list[tuple[PosedPig, float, Array, float]]:
    """Pigs with a heading, position and scale each. They like to lie flank to flank."""
    u = rng.uniform
    wanted = min(int(half.prod() * 4 * u(0.4, 2.6)) + 1, 38)
    huddle, squeeze = pick(rng, [0.4, 0.8, 0.92, 0.97]), u(0.45 if flat else 0.62, 0.9)
    climbing = pick(rng, [0.05, 0.05, 0.3])
    places: list[tuple[PosedPig, float, Array, float]] = []
    taken = np.empty((0, 3))
    for _ in range(wanted * 12):
        pig, scale, heading, at = (
            pick(rng, pigs),
            u(0.8, 1.15),
            u(0, 2 * math.pi),
            u(-1, 1, 2) * half,
        )
        if places and rng.random() < huddle:
            _, beside, position, _ = pick(rng, places)
            at = position[:2] + rotation(u(0, 7))[0] * u(0.4, 0.9)
            if rng.random() < 0.7:
                heading = beside + rng.normal(0, 0.25) + math.pi * (rng.random() < 0.4)
                at = position[:2] + rotation(beside) @ (
                    rng.normal(0, 0.2),
                    pick(rng, [-1, 1]) * u(0.22, 0.42),
                )
        discs = pig.discs * scale
        discs[:, :2] = discs[:, :2] @ rotation(heading).T + at
        apart = np.linalg.norm(discs[:, None, :2] - taken[:, :2], axis=2) / (
            discs[:, 2:] + taken[:, 2]
        )
        nearest, climbs = apart.min(initial=9), rng.random() < climbing
        if (np.abs(discs[:, :2]) + discs[:, 2:] < half).all() and nearest > (
            0.35 if climbs else squeeze
        ):
            places.append((pig, heading, np.array([*at, 0.13 * (nearest < squeeze)]), scale))
            taken = np.vstack([taken, discs])
            if len(places) == wanted:
                break
    return places


def _finish(rng: Rng, studio: _Studio, props: Props, shadow: Image, pig_px: float) -> Image:
    """Add the floor, grime, the shade in crevices and uneven light."""
    u, shape = rng.uniform, studio.depth.shape
    floor = pick(rng, props.floors)
    to_world = np.eye(3) * (1 / FLOOR_PIG_PX, 1 / FLOOR_PIG_PX, 1)
    to_world[:2, 2] = -u(0.35, 0.65, 2) * len(floor) / FLOOR_PIG_PX
    to_picture = studio.matrix[:, [0, 1, 3]] @ to_world
    image = cv2.warpPerspective(floor, to_picture, shape, borderMode=cv2.BORDER_WRAP).astype(
        np.float32
    )
    blend(image, 0, shadow * (1 - studio.ambient) * u(0.3, 1))
    cv2.copyTo(np.ascontiguousarray(studio.canvas[..., :3]), studio.labels, image)

    is_fitting = studio.labels == _FITTING
    is_pig = (studio.labels > 0) & ~is_fitting
    wear = patch_of(rng, pick(rng, props.textures), shape, u(0.5, 2))[..., 1].astype(np.float32)
    wear = (wear / (wear.mean() + 1) - 1).clip(-1, 1)
    height = studio.canvas[..., 3] * is_pig
    hollow = sum(
        (cv2.blur(height, (int(pig_px * k) | 1,) * 2) - height).clip(0) for k in (0.06, 0.22)
    )
    light = np.exp(
        -hollow * log_uniform(rng, 1.2, 8) + clouds(rng, shape, shape[0] * u(0.3, 1)) * u(0, 0.25)
    )
    light *= 1 + wear * (is_fitting * np.float32(u(0, 0.7)) + is_pig * np.float32(u(0, 0.1)))
    light *= 1 + is_pig * clouds(rng, shape, max(pig_px * u(0.01, 0.05), 1.5)) * u(0, 0.04)
    if rng.random() < 0.25:  # sunshine, and the shadows of things out of view
        light *= 1.15 - blotches(rng, shape, pig_px * u(0.5, 3), u(-0.3, 0.8)) * u(0.25, 0.65)
    grime = blotches(rng, shape, pig_px * log_uniform(rng, 0.03, 0.25), u(1, 2.3)) * u(0, 0.6)
    blend(image, np.array([0.6, 0.8, 0.9], np.float32) * u(50, 170), grime)
    return np.asarray(image * light[..., None])
