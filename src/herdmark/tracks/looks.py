"""Where a pig is in one frame and how she looks, which tells her from a neighbour for a while."""

from collections.abc import Sequence

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.pigs import Pig
from herdmark.core.tracks import STATE

_FIRST_UNREST = 0.08
_GRID = np.stack([*np.meshgrid(*[np.linspace(0.36, 0.64, 5)] * 2), np.ones((5, 5))], -1).reshape(
    -1, 3
)


def states(
    time_s: float, step_s: float, pigs: Sequence[Pig], image: Image | None, zoom: Array
) -> Array:
    """The `STATE`s of pigs of whom nothing more is known yet."""
    seen = np.zeros(len(pigs), STATE)
    if not pigs:
        return seen
    corners, sizes = np.reshape(
        [(p.left, p.top, p.width, p.height) for p in pigs], (-1, 2, 2)
    ).swapaxes(0, 1)
    seen["time_s"], seen["step_s"], seen["score"] = time_s, step_s, [p.confidence for p in pigs]
    seen["centre"], seen["size"] = (corners + sizes / 2) / zoom, sizes / zoom
    seen["length"], seen["unrest"] = np.hypot(*seen["size"].T).clip(1), _FIRST_UNREST
    seen["head"] = np.array([p.head or (np.nan,) * 2 for p in pigs]) / zoom - seen["centre"]
    skins = [
        _GRID * (*size, 1) + (*corner, 0) if pig.skin is None or len(pig.skin) < 2 else pig.skin
        for pig, corner, size in zip(pigs, corners, sizes, strict=True)
    ]
    counts = [len(skin) for skin in skins]
    starts, (x, y, weights) = np.cumsum([0, *counts[:-1]]), np.concatenate(skins).T

    def means(*values: Array) -> Array:
        sums = np.add.reduceat(np.stack([np.ones_like(x), *values]) * weights**2, starts, 1)
        return (sums[1:] / sums[0]).T

    across, down = (x, y) - np.repeat(means(x, y), counts, 0).T
    xx, yy, xy = means(across**2, down**2, across * down).T
    seen["lie"] = np.column_stack([xx - yy, 2 * xy]) / (xx + yy + 1e-6)[:, None]
    seen["lie"][[pig.skin is None for pig in pigs]] = seen["look"] = np.nan
    if image is not None:
        rows, columns = (
            v.clip(0, side - 1).astype(int) for v, side in zip((y, x), image.shape, strict=False)
        )
        blue, green, red = np.log(means(*image[rows, columns].T) + 10).T
        seen["look"] = np.column_stack([0.4 * green, red - green, blue - green])
    return seen
