"""The rigged pig mesh, fattened and posed: standing, sitting, on its belly or on its side."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng, pick
from herdmark.synth.meshes import Mesh, smooth_mesh

_LENGTH = 0.52
_HEAD, _TAIL = 23, 46
_SPINE, _NECK, _EARS = (1, 2, 3, 4), (21, 22, 23), (26, 31)
_FORELEGS, _HIND_LEGS = (6, 14), (39, 55)


@dataclass(frozen=True)
class PosedPig:
    """A pig about one unit long, on the floor, with its middle at the origin and facing +x."""

    mesh: Mesh
    unposed: Array
    """The points before posing, on which markings are laid out."""
    head: Array
    discs: Array
    """Four discs (x, y, radius) that cover the body, seen from above."""
    extremities: Array
    """How far each point belongs to an ear or the snout, from 0 to 1."""


class PigRig:
    def __init__(self, folder: Path) -> None:
        points = np.loadtxt(folder / "vertices.txt") / _LENGTH
        self.joints = np.loadtxt(folder / "t_pose_joints.txt") / _LENGTH
        self.parents = np.loadtxt(folder / "parents.txt", int)
        joint, point, weight = np.loadtxt(folder / "skinning_weights.txt").T
        weights = np.zeros((len(points), len(self.joints)))
        weights[point.astype(int), joint.astype(int)] = weight
        # A pig is at most a few hundred pixels long, so nearby points can be merged.
        _, kept, merged = np.unique((points * 55).round(), True, True, axis=0)
        faces = merged.ravel()[np.loadtxt(folder / "faces_vert.txt", int)]
        faces = faces[(faces != np.roll(faces, 1, 1)).all(1)]
        self.rest = smooth_mesh(points[kept], faces)
        self.weights = weights[kept] / weights[kept].sum(1, keepdims=True)

    def pose(self, rng: Rng) -> PosedPig:
        posture = rng.choice(["standing", "side", "belly", "sitting"], p=[0.36, 0.34, 0.26, 0.04])
        turns, roll, pitch = _joint_turns(rng, str(posture), len(self.joints))
        scales = np.ones(len(turns))
        scales[list(_EARS)] = rng.uniform(0.9, 1.6)
        scales[_HEAD], scales[_TAIL] = rng.uniform(0.85, 1.15), rng.uniform(0.15, 0.6)
        moves = np.zeros((len(turns), 4, 4))
        for joint, parent in enumerate(self.parents):
            local = np.eye(4)
            local[:3, :3] = turn_matrix(turns[joint]) * scales[joint]
            local[:3, 3] = self.joints[joint] - local[:3, :3] @ self.joints[joint]
            moves[joint] = local if parent < 0 else moves[parent] @ local
        blended = (self.weights @ moves[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
        points = np.einsum("nij,nj->ni", blended[:, :, :3], self._fattened(rng)) + blended[:, :, 3]
        points = points @ (turn_matrix((0, pitch, 0)) @ turn_matrix((roll, 0, 0))).T
        trunk = self.weights[:, :5].sum(1) > 0.6
        head = self.weights[:, _HEAD:38].sum(1) > 0.5
        ground = points[:, 2].min() if posture == "standing" else points[trunk, 2].min() + 0.03
        points -= (*points[trunk, :2].mean(0) + (0.08, 0), ground)
        points[:, 2] = np.maximum(points[:, 2], 0.01 + 0.05 * points[:, 2].clip(-0.15, 0.1))
        hams = self.weights[:, [0, 38, 39, 54, 55]].sum(1) > 0.6
        parts = [hams, trunk & (points[:, 0] < -0.05), trunk & (points[:, 0] > -0.05), head]
        discs = np.array([(*points[p, :2].mean(0), points[p, 1].std() * 1.45) for p in parts])
        extremities = self.weights[:, 26:36].sum(1) + (self.rest.points[:, 0] > 0.8)
        mesh = smooth_mesh(points, self.rest.faces)
        return PosedPig(mesh, self.rest.points, points[head].mean(0), discs, extremities)

    def _fattened(self, rng: Rng) -> Array:
        points, fat = self.rest.points.copy(), rng.uniform(0, 1)
        fleshy = self.weights[:, [0, 1, 2, 3, 4, 5, 6, 13, 14, 21, 22, 38, 39, 54, 55]].sum(1)
        points += self.rest.normals * fleshy[:, None] * 0.03 * fat
        points[:, 1] *= rng.uniform(0.95, 1.15) + 0.15 * fat
        knee = -0.2
        points[:, 2] += np.maximum(knee - points[:, 2], 0) * rng.uniform(0, 0.35)
        return points


def turn_matrix(axis_angle: Array | tuple[float, float, float]) -> Array:
    return cv2.Rodrigues(np.array(axis_angle, float))[0]


def _joint_turns(rng: Rng, posture: str, count: int) -> tuple[Array, float, float]:
    """Each joint's turn as an axis and angle, then the whole body's roll and pitch."""
    u, normal = rng.uniform, rng.normal
    turns, roll, pitch = np.zeros((count, 3)), normal(0, 0.04), 0.0
    turns[list(_SPINE), 2] = normal(0, 0.11)
    turns[list(_NECK)] = normal(0, 0.06), normal(0.03, 0.13), normal(0, 0.15)
    droop, forward = u(-0.3, 0.9), u(-0.6, 0.8)
    turns[list(_EARS)] = (droop, forward, 0), (-droop, forward, 0)
    turns[_TAIL] = 0, u(-1.2, 0.8), normal(0, 0.5)
    fore, hind = list(_FORELEGS), list(_HIND_LEGS)
    turns[fore + hind, 1] = normal(0, 0.22, 4)
    if posture == "side":
        side = pick(rng, [-1, 1])
        roll = side * u(1.1, math.pi / 2)
        turns[list(_SPINE)] = 0, normal(0.02, 0.06), normal(0, 0.015)
        turns[list(_NECK)] = 0, normal(-0.02, 0.12), side * u(-0.12, 0)
        turns[fore, 1] = normal(-0.1, 0.4) + normal(0, 0.25, 2)
        turns[hind, 1] = normal(-0.1, 0.45) + normal(0, 0.25, 2)
        turns[fore + hind, 0] = -side * u(0, 0.35, 4)
        turns[[8, 16], 1] = u(0, 1.2, 2) * (rng.random() < 0.4)
    elif posture != "standing":
        turns[hind, 1] = u(-1.45, -1.1, 2)
        if posture == "sitting":
            pitch = u(-0.55, -0.3)
        else:
            roll = normal(0, 0.35)
            turns[fore, 1] = pick(rng, [-1.35, -1.35, 1.3]) + normal(0, 0.1, 2)
            turns[list(_NECK), 1] = normal(0.03, 0.06)
    return turns, roll, pitch
