"""Walls, gates, feeders and pipes: everything in a pen that is not a pig or the floor."""

from collections.abc import Iterator

import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import Rng, log_uniform, pick, rotation
from herdmark.synth.floors import building_colour
from herdmark.synth.meshes import Mesh, joined, panel, tube

_UP = np.array([0, 0, 1.0])


def fittings(rng: Rng, half: Array, eye: Array) -> Iterator[tuple[Mesh, Array]]:
    """Meshes and their colours, for a pen that reaches `half` (x, y) from the origin."""
    u = rng.uniform
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (*half, 0)
    height, colour = u(0.5, 1.2), pick(rng, [building_colour(rng), np.full(3, u(130, 250))])
    for start, end in zip(corners, np.roll(corners, -1, 0), strict=True):
        if (eye - start) @ np.cross(end - start, _UP) > 0 and rng.random() < 0.85:
            continue  # nobody mounts a camera behind a wall
        colour = colour if rng.random() < 0.6 else building_colour(rng)
        yield _wall(rng, start, end, height), colour
        if rng.random() < 0.45:
            yield from _feeder(
                rng,
                start + (end - start) * u(0.1, 0.7),
                (end - start) / np.linalg.norm(end - start),
            )
    for _ in range(rng.integers(2, 9)):
        # Pale, pig-sized things, mostly at or beyond the walls.
        foot = np.array([*(half + u(-0.2, 1)) * rotation(u(0, 7))[0] * u(0.9, 1.3), u(0, 0.2)])
        lying = np.array([*rotation(u(0, 7))[0] * u(0.3, 1.1), 0])
        radii = (0, *u(0.08, 0.35) * u(0.5, 1, rng.integers(2, 6)).repeat(2), 0)
        top = foot + pick(rng, [lying, _UP * u(0.2, 1.1)])
        pale = u(170, 250) * np.sort(u(0.75, 1, 3))
        yield tube(foot, top, radii, pick(rng, [4, 4, 14])), pick(rng, [pale, building_colour(rng)])
    for _ in range(pick(rng, [0, 0, 1, 1, 2])):
        middle = np.array([*u(-1, 1, 2) * half, u(0.6, 1.3)])
        along = pick(rng, [np.array([*rotation(pick(rng, [0, 1.57, u(0, 7)]))[0], 0]) * 2.5, _UP])
        radii = (u(0.015, 0.06),) * 2
        pipes = [
            tube(middle + along * t, middle + along * (t + 0.25), radii)
            for t in np.arange(-1.5, 1.5, 0.25)
        ]
        yield joined(pipes), building_colour(rng)


def _wall(rng: Rng, start: Array, end: Array, height: float) -> Mesh:
    u = rng.uniform
    solid, radius = height * pick(rng, [1, 1, u(0.05, 0.6), 0.05]), u(0.006, 0.02)
    posts = np.linspace(start, end, 7)
    step, cap = posts[1] - posts[0], (u(0.015, 0.06),) * 2
    parts = [panel(post, step, _UP * solid) for post in posts[:-1]]
    parts += [tube(post + _UP * height, post + step + _UP * height, cap) for post in posts[:-1]]
    parts += [tube(post, post + _UP * height, (0.025, 0.025)) for post in posts[::2]]
    if solid < height and rng.random() < 0.5:
        bar = tube(start, start + _UP * height, (radius, radius), 4)
        count = int(np.linalg.norm(end - start) / log_uniform(rng, 0.06, 0.18))
        parts += [
            Mesh(bar.points + at, bar.faces, bar.normals)
            for at in np.linspace(0, end - start, count)
        ]
    elif solid < height:
        levels = np.linspace(solid, height, rng.integers(3, 9))
        parts += [tube(start + _UP * z, end + _UP * z, (radius, radius), 4) for z in levels]
    # A wide lens bows straight walls.
    wall, outward = joined(parts), np.cross(end - start, _UP)
    share = (wall.points - start) @ (end - start) / np.sum((end - start) ** 2)
    bow = pick(rng, [0, u(0, 0.45)]) * (share * (1 - share))[:, None]
    return Mesh(wall.points + bow * outward, wall.faces, wall.normals)


def _feeder(rng: Rng, corner: Array, along: Array) -> Iterator[tuple[Mesh, Array]]:
    """A trough with dividers and feed in it, and sometimes a hopper above."""
    u = rng.uniform
    length, depth, height = (
        along * u(0.5, 1.8),
        np.cross(_UP, along) * u(0.2, 0.5),
        _UP * u(0.08, 0.3),
    )
    colour, feed = building_colour(rng), np.array([0.55, 0.85, 1]) * u(90, 240)
    dividers = [
        panel(corner + length * t, depth, height) for t in np.linspace(0, 1, rng.integers(2, 7))
    ]
    yield joined([*dividers, panel(corner + depth, length, height)]), colour
    yield panel(corner + _UP * 0.03, length, depth), pick(rng, [feed, colour * 0.6])
    if rng.random() < 0.5:
        tall = _UP * u(0.6, 1.1)
        sides = [
            panel(corner + at, way, tall)
            for at, way in ((0, depth / 2), (length, depth / 2), (depth / 2, length))
        ]
        yield joined(sides), colour
        yield panel(corner + tall * u(0.5, 1), length, depth / 2), pick(rng, [feed, colour])
    if rng.random() < 0.45:
        foot, wide = corner + length / 2 + depth / 2, u(0.2, 0.5)
        yield (
            tube(foot, foot + _UP * u(0.7, 1.2), (0.05, wide * 0.6, wide * 0.9, wide), 14),
            u(170, 265) * np.sort(u(0.72, 1, 3)),
        )
