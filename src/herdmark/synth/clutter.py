"""A jumble of shapes, bars, fur and writing at every scale, as busy as a real barn."""

from collections.abc import Sequence

import numpy as np

from herdmark.core.arrays import Image
from herdmark.synth.brush import as_cover, blend, blur, fill, stroke
from herdmark.synth.chance import Rng, blotches, clouds, log_uniform, patch_of, pick, rotation
from herdmark.synth.coats import lobe, paint_hair, paint_skin
from herdmark.synth.lookalikes import paint_clock, paint_speck
from herdmark.synth.typefaces import Typeface


def clutter(rng: Rng, side_px: int, textures: Sequence[Image], typeface: Typeface) -> Image:
    """A grey float square. `textures` are grey."""
    u = rng.uniform
    image = patch_of(rng, pick(rng, textures), (side_px, side_px), log_uniform(rng, 0.5, 2)).astype(
        np.float32
    )
    tone, contrast, mix = u(70, 210), u(10, 60), rng.dirichlet(np.full(7, 0.7))
    for size in np.sort(np.exp(u(np.log(6), np.log(side_px / 3), rng.integers(25, 90))))[::-1]:
        reach = int(size * 2)
        x, y = rng.integers(side_px, size=2)
        left, top = max(x - reach, 0), max(y - reach, 0)
        view, centre = (
            image[top : y + reach, left : x + reach],
            np.array([x - left, y - top], float),
        )
        shade, mask = (
            float(np.clip(rng.normal(tone, contrast), 5, 255)),
            np.zeros(view.shape, np.uint8),
        )
        turn, kind = rotation(u(0, 7)), rng.choice(7, p=mix)
        if kind == 0:
            paint_skin(rng, view, lobe(rng, centre, size), shade, size)
        elif kind == 1:
            for _ in range(3):
                paint_hair(
                    rng,
                    view,
                    centre + rng.normal(0, size / 3, 2),
                    u(0, 7),
                    min(size * 2, 70),
                    shade,
                )
        elif kind == 2:
            paint_speck(rng, view, centre, min(size * 1.5, 40))
        elif kind == 3:
            fill(mask, lobe(rng, centre, size))
            blend(
                view,
                shade * u(0.2, 1),
                blur(as_cover(mask), 2) * blotches(rng, view.shape, u(2, 10), u(0, 1.5)),
            )
        elif kind == 4:
            pitch = log_uniform(rng, 3, 18)
            bars = np.array([(-size, 0), (size, 0)]) + np.arange(rng.integers(1, 8))[
                :, None, None
            ] * (0, pitch)
            blend(
                view,
                shade * u(0.1, 1.2),
                as_cover(stroke(mask, bars @ turn + centre, 255, pitch * u(0.1, 0.6))),
            )
        else:
            corners = (
                np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) + rng.normal(0, 0.35, (4, 2))
            ) * (1, u(0.1, 1))
            surface = (
                patch_of(rng, pick(rng, textures), view.shape[::-1], log_uniform(rng, 0.4, 2))
                / np.float32(128)
                - 1
            )
            light = 1 + surface * u(0, 0.8) + clouds(rng, view.shape, size) * u(0, 0.15)
            blend(view, shade * light, as_cover(fill(mask, corners * size @ turn + centre)))
    if rng.random() < 0.3:
        paint_clock(rng, image, u(0, side_px, 2), u(20, 60), typeface)
    return image
