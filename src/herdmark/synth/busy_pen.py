"""An overhead film of a pen's life, in which tags show only now and then."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.truth import TruePigs
from herdmark.synth.brush import as_bytes, blend, blur, overlap
from herdmark.synth.camera import motion_blur
from herdmark.synth.chance import blotches, clouds, grain, pick, rotation
from herdmark.synth.floors import slatted_concrete
from herdmark.synth.pen_life import STEP_S, live
from herdmark.synth.sprites import Sprite, drawn_pig
from herdmark.synth.tag_faces import tag_face
from herdmark.synth.tag_painting import PLASTICS, paint_tag, placement
from herdmark.synth.typefaces import stroke_typeface

_AREA = 1.0
"""Floor for each pig, in squares of her length: about 1 m2 for a finisher."""
_ROOF = 255
_SHRINK = 4
"""Who covers whom is worked out at a picture this much smaller."""


@dataclass(frozen=True)
class PenPlan:
    tags: Sequence[str]
    seconds: float
    size: tuple[int, int] = (1920, 1080)
    night: bool = False
    legible: float = 0.15
    """The share of the time for which a tag faces the camera, whether or not it is covered."""
    colours: Sequence[str] = ()
    """Of each tag. By default all have one."""
    tag_px: float = 26
    girth: float = 0.36
    """In pig lengths. Less makes pigs lie on each other more."""
    seed: int = 0


@dataclass(frozen=True)
class _Laid:
    """A pig ready to be painted: her colours times her cover, and the light that she leaves."""

    corner: Array
    colours: Image
    behind: Image
    small: Image
    box: Array
    tag: Array


class BusyPen:
    """`sprites` face +x and know their ears. A pig takes another whenever she lies down or gets
    up, and all take from one stock, so looks tell pigs apart no better than in a real pen."""

    def __init__(self, plan: PenPlan, sprites: Sequence[Sprite] = ()) -> None:
        self.plan, rng, count = plan, np.random.default_rng(plan.seed), len(plan.tags)
        width, height = plan.size
        self._pig_px = min(math.sqrt(width * height / (count * _AREA)), height / 3)
        pen = np.array(plan.size) / self._pig_px
        roof = np.array([1.45, 1.2]) * math.sqrt(min(count / 24, 1))
        self._life = live(
            rng, count, pen, roof, plan.seconds, 300 if plan.night else 100, plan.girth
        )
        self._sprites = sprites or [drawn_pig(rng, int(self._pig_px)) for _ in range(12)]
        self._lengths = self._pig_px * rng.normal(1, 0.05, count)
        self._tints = rng.normal((175, 178, 200), 2, (count, 3)) * rng.normal(1, 0.04, (count, 1))
        typeface, colour = stroke_typeface(rng), pick(rng, ["yellow", "green", "orange"])
        self._faces = [tag_face(rng, tag, typeface, "plain") for tag in plan.tags]
        self._plastics = [PLASTICS[name] for name in plan.colours or [colour] * count]
        self._floor = as_bytes(slatted_concrete(rng, plan.size, self._pig_px))
        across, down = (roof * self._pig_px).astype(int)
        self._roof = as_bytes((1 + 0.05 * clouds(rng, (down, across), 9))[..., None] * (60, 85, 70))
        light = np.exp(clouds(rng, (height, width), width / 2) * (0.22 if plan.night else 0.08))
        self._light = as_bytes(light * (85 if plan.night else 128))
        if not plan.night:
            self._light = cv2.cvtColor(self._light, cv2.COLOR_GRAY2BGR)
        noise = grain(rng, (height + 64, width + 64)) * (3 if plan.night else 1.5) + 8.5
        self._noise = as_bytes(noise if plan.night else np.dstack([noise] * 3))
        self._dressed = lru_cache(2 * count)(self._dress)
        self._laid = lru_cache(2 * count)(self._lay)

    def frame(self, time_s: float) -> tuple[Image, TruePigs]:
        life, (step, share) = self._life, divmod(time_s / STEP_S + 1e-6, 1)
        now, image = int(step), self._floor.copy()
        places, headings = (
            values[now] * (1 - share) + values[now + 1] * share
            for values in (life.places, life.headings)
        )
        owners = np.full(np.array(image.shape[:2]) // _SHRINK, -1, np.int16)
        pigs: dict[int, _Laid] = {}
        for pig in np.argsort(life.layers[now]).tolist():
            x, y = (places[pig] * self._pig_px).round().tolist()
            look = pig, int(life.postures[now, pig]), float(life.ears[now, pig])
            laid = pigs[pig] = self._laid(look, x, y, round(headings[pig] * 200) / 200)
            there, here = overlap(image.shape, laid.colours.shape, *laid.corner)
            if image[there].size:
                shaded = cv2.multiply(image[there], laid.behind[here], scale=1 / 255)
                image[there] = cv2.add(shaded, laid.colours[here])
            there, here = overlap(owners.shape, laid.small.shape, *laid.corner // _SHRINK)
            owners[there][laid.small[here]] = pig
        down, across = self._roof.shape[:2]
        image[:down, :across], owners[: down // _SHRINK, : across // _SHRINK] = self._roof, _ROOF
        return self._exposed(image, time_s), self._truth(pigs, owners, life.ears[now])

    def _truth(self, pigs: dict[int, _Laid], owners: Image, ears: Array) -> TruePigs:
        ordered, order = [pigs[pig] for pig in sorted(pigs)], np.arange(len(pigs))
        shown = np.bincount(owners.ravel() + 1, minlength=_ROOF)[order + 1]
        x, y = (np.array([laid.tag for laid in ordered]) // _SHRINK).astype(int).T
        on_top = owners[y.clip(0, len(owners) - 1), x.clip(0, owners.shape[1] - 1)]
        return TruePigs(
            tuple(self.plan.tags),
            np.array([laid.box for laid in ordered]).clip(0, self.plan.size * 2),
            shown / [laid.small.sum() for laid in ordered],
            (ears < self.plan.legible) & (on_top == order),
        )

    def _exposed(self, image: Image, time_s: float) -> Image:
        if self.plan.night:
            image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        top, left = np.random.default_rng(round(time_s * 1000)).integers(64, size=2)
        noise = self._noise[top:, left:][: image.shape[0], : image.shape[1]]
        image = cv2.addWeighted(cv2.multiply(image, self._light, scale=1 / 128), 1, noise, 1, -8)
        return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if self.plan.night else image

    def _dress(self, pig: int, posture: int, ear: float) -> tuple[Image, Array]:
        """Her colours times her cover, the light that she leaves, and her tag from her middle."""
        rng = np.random.default_rng(posture)
        sprite, flip = pick(rng, self._sprites), pick(rng, [1, -1])
        assert sprite.ears is not None
        zoom, margin = self._lengths[pig] / sprite.length_px, int(self.plan.tag_px)
        cover, colours = (
            cv2.copyMakeBorder(
                cv2.resize(layer[::flip].astype(np.float32), None, fx=zoom, fy=zoom),
                *(margin, margin, margin, margin),
                cv2.BORDER_CONSTANT,
            )
            for layer in (sprite.cover, sprite.colours)
        )
        colours *= (self._tints[pig] / colours[cover > 0.5].mean(0)).astype(np.float32)
        tag = sprite.ears[0] * (1, flip) * self._lengths[pig]
        if ear < 2.5 * self.plan.legible:
            at = tag + np.array(cover.shape[::-1]) / 2
            self._tag(colours, cover, pig, at, ear)
        shadow = cv2.blur(cover, (margin | 1,) * 2) * 0.6
        light = (1 - cover) * (1 - shadow)
        return as_bytes(np.dstack([blur(colours * cover[..., None], 0.55), 255 * (1 - light)])), tag

    def _tag(self, colours: Image, cover: Image, pig: int, at: Array, ear: float) -> None:
        """A tag that is not legible may still show: edge on, smeared or soiled."""
        rng, size = np.random.default_rng(int(ear * 1e12)), self.plan.tag_px
        near, _ = overlap(cover.shape, (int(2 * size),) * 2, *(at - size).astype(int))
        fault = None if ear < self.plan.legible else pick(rng, ["edge on", "smeared", "soiled"])
        squash = rng.uniform(0.15, 0.35) if fault == "edge on" else rng.uniform(0.65, 1)
        face, at = self._faces[pig], at - (near[1].start, near[0].start)
        matrix = placement(face, at, size, rng.uniform(0, 7), squash, rng.uniform(0, 7))
        paint_tag(colours[near], face, matrix, self._plastics[pig], 25, np.array([1, 1, 0.35]))
        paint_tag(cover[near], face, matrix, 1, 1, np.zeros(3))
        if fault == "smeared":
            colours[near] = motion_blur(colours[near], size * 0.45, rng.uniform(0, 3))
        elif fault == "soiled":
            blend(colours[near], np.array([70, 90, 105]), blotches(rng, cover[near].shape, 9, -0.5))

    def _lay(self, look: tuple[int, int, float], x: float, y: float, heading: float) -> _Laid:
        layers, tag = self._dressed(*look)
        turn, half = rotation(heading), np.array(layers.shape[1::-1]) / 2
        reach = (np.abs(turn) @ half).astype(int)
        matrix = np.column_stack([turn, reach - turn @ half])
        turned = cv2.warpAffine(layers, matrix, (2 * reach).tolist())
        dark, corner = cv2.extractChannel(turned, 3), np.array([x, y], int) - reach
        left, top, width, height = cv2.boundingRect((dark > 200).view(np.uint8))
        return _Laid(
            corner,
            cv2.cvtColor(turned, cv2.COLOR_BGRA2BGR),
            cv2.cvtColor(255 - dark, cv2.COLOR_GRAY2BGR),
            dark[::_SHRINK, ::_SHRINK] > 200,
            np.array([left, top, left + width, top + height]) + np.tile(corner, 2),
            turn @ tag + (x, y),
        )
