"""Meshes to pixels. Needs numba, from the `train` extra."""

import numba
import numpy as np

from herdmark.core.arrays import Array


@numba.njit(cache=True, fastmath=True)
def rasterise(
    points: Array,
    faces: Array,
    values: Array,
    label: int,
    depth: Array,
    canvas: Array,
    labels: Array,
) -> None:
    """Draw the `faces` of `points` (x, y, distance) wherever they are nearer than `depth`.

    Each point's `values` are interpolated into `canvas`, and `label` is written to `labels`.
    """
    height, width = depth.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, az = points[a, 0], points[a, 1], points[a, 2]
        bx, by, bz = points[b, 0], points[b, 1], points[b, 2]
        cx, cy, cz = points[c, 0], points[c, 1], points[c, 2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if abs(area) < 1e-9 or min(az, bz, cz) < 0.2:
            continue
        for y in range(
            max(int(np.ceil(min(ay, by, cy))), 0), min(int(max(ay, by, cy)) + 1, height)
        ):
            for x in range(
                max(int(np.ceil(min(ax, bx, cx))), 0), min(int(max(ax, bx, cx)) + 1, width)
            ):
                of_b = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / area
                of_c = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / area
                if of_b < 0 or of_c < 0 or of_b + of_c > 1:
                    continue
                of_a, of_b, of_c = (1 - of_b - of_c) / az, of_b / bz, of_c / cz
                z = 1 / (of_a + of_b + of_c)
                if z < depth[y, x]:
                    depth[y, x], labels[y, x] = z, label
                    for k in range(values.shape[1]):
                        canvas[y, x, k] = z * (
                            of_a * values[a, k] + of_b * values[b, k] + of_c * values[c, k]
                        )
