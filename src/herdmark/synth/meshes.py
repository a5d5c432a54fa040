"""Triangle meshes. The unit is a pig's length; z is up and the floor is at 0."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from herdmark.core.arrays import Array


@dataclass(frozen=True)
class Mesh:
    points: Array
    faces: Array
    normals: Array

    def moved(self, turn: Array, shift: ArrayLike, scale: float = 1) -> Mesh:
        return Mesh(self.points @ turn.T * scale + shift, self.faces, self.normals @ turn.T)


def smooth_mesh(points: Array, faces: Array) -> Mesh:
    a, b, c = points[faces.T]
    flat = np.repeat(np.cross(b - a, c - a), 3, 0)
    normals = np.column_stack([np.bincount(faces.ravel(), axis, len(points)) for axis in flat.T])
    return Mesh(points, faces, normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12))


def tube(start: ArrayLike, end: ArrayLike, radii: tuple[float, ...], sides: int = 6) -> Mesh:
    """A pipe, cone or hopper, with `radii` at even steps from `start` to `end`."""
    axis = np.subtract(end, start)
    _, _, (_, x, y) = np.linalg.svd(axis[None])
    angles = (np.arange(sides)[:, None] + 0.5) * 2 * np.pi / sides
    ring = np.cos(angles) * x + np.sin(angles) * y
    steps = np.linspace(0, 1, len(radii))
    points = np.vstack(
        [np.add(start, axis * t) + ring * r for t, r in zip(steps, radii, strict=True)]
    )
    here = np.arange(sides * (len(radii) - 1))
    beside = here - here % sides + (here + 1) % sides
    faces = np.r_[np.c_[here, beside, here + sides], np.c_[beside, beside + sides, here + sides]]
    return Mesh(points, faces, np.tile(ring, (len(radii), 1)))


def panel(corner: ArrayLike, side: ArrayLike, other_side: ArrayLike) -> Mesh:
    sides = np.array([side, other_side], float)
    points = corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) @ sides
    normal = np.cross(*sides)
    return Mesh(
        points, np.array([(0, 1, 2), (0, 2, 3)]), np.tile(normal / np.linalg.norm(normal), (4, 1))
    )


def joined(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.points) for mesh in meshes[:-1]])
    return Mesh(
        np.vstack([mesh.points for mesh in meshes]),
        np.vstack([mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]),
        np.vstack([mesh.normals for mesh in meshes]),
    )
