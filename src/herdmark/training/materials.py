"""The public data that training draws on, and the renders made from it, kept on disk."""

import logging
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.errors import HerdmarkError
from herdmark.synth.camera import photograph
from herdmark.synth.chance import Rng, log_uniform, pick
from herdmark.synth.clutter import clutter
from herdmark.synth.floors import floor
from herdmark.synth.pen_scenes import FLOOR_PIG_PX, PenScene, Props, pen_scene
from herdmark.synth.pig_rig import PigRig
from herdmark.synth.sprites import Sprite, cut_out, drawn_pig
from herdmark.synth.tag_faces import Make
from herdmark.synth.tag_scenes import TagScene
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.finder import OnnxTagFinder
from herdmark.training.fonts import training_typefaces
from herdmark.training.mining import false_finds, false_poses
from herdmark.training.photo_bank import PhotoBank, render_bank, render_scenes

log = logging.getLogger(__name__)
_SHARD_MAKES: tuple[Make, ...] = ("any", "any", "weaner") * 2


class Materials:
    """`data` holds `piglets/`, `textures/` and `pig-mesh/`. Renders are kept in `work`."""

    def __init__(self, data: Path, work: Path, seed: int, effort: float = 1) -> None:
        for name in ("piglets/images", "piglets/labels", "textures", "pig-mesh"):
            if not (data / name).is_dir():
                raise HerdmarkError(
                    f"{data / name}: no such folder; docs/models.md gives the layout"
                )
        work.mkdir(parents=True, exist_ok=True)
        self.data, self.work, self.seed, self._effort = data, work, seed, effort

    def scaled(self, count: int) -> int:
        """A count of renders or steps, for a longer or a shorter run than the usual."""
        return max(round(count * self._effort), 2)

    def kept[T](self, name: str, make: Callable[[Rng], T]) -> T:
        """Make something once, from a seed of its own."""
        path = self.work / f"{name}.pickle"
        if not path.exists():
            log.info("rendering %s", name)
            unfinished = path.with_suffix(".partial")
            unfinished.write_bytes(
                pickle.dumps(make(np.random.default_rng([self.seed, *name.encode()])))
            )
            unfinished.replace(path)
        with path.open("rb") as file:
            return cast(T, pickle.load(file))

    def photos(self) -> PhotoBank:
        def render(rng: Rng, make: Make) -> PhotoBank:
            return render_bank(
                rng, self.scaled(50_000), self.scenery, training_typefaces(rng), make
            )

        bank = PhotoBank([], [], [])
        for shard, make in enumerate(_SHARD_MAKES):
            bank.extend(self.kept(f"photos-{shard}", partial(render, make=make)))
        # The shipped models make the mistakes that their successors learn from.
        finder, tries = OnnxTagFinder(min_confidence=0.12), self.scaled(25_000)
        bank.lookalikes += self.kept(
            "false", lambda rng: false_finds(rng, finder, self.scenery, tries)
        )
        aligner = OnnxTagAligner(min_confidence=0.15)
        bank.lookalikes += self.kept(
            "signs",
            lambda rng: false_poses(
                rng, finder, aligner, self.scenery, training_typefaces(rng), 6 * tries
            ),
        )
        return bank

    def tag_scenes(self) -> list[TagScene]:
        def render(rng: Rng) -> list[TagScene]:
            return render_scenes(rng, self.scaled(5000), self.scenery, training_typefaces(rng))

        return [scene for shard in range(3) for scene in self.kept(f"tag-scenes-{shard}", render)]

    def pens(self, shards: int = 5) -> list[PenScene]:
        def render(rng: Rng) -> list[PenScene]:
            return [
                _shrunk(pen_scene(rng, self.props, 480, log_uniform(rng, 62, 240)))
                for _ in range(self.scaled(1000))
            ]

        return [scene for shard in range(shards) for scene in self.kept(f"pens-{shard}", render)]

    @cached_property
    def scenery(self) -> list[Image]:
        """Grey barn pictures without tags, at the scale of a camera that could read them."""

        def render(rng: Rng) -> list[Image]:
            pictures = [
                pen_scene(rng, self.props, 512, log_uniform(rng, 90, 500)).image
                for _ in range(self.scaled(450))
            ]
            pictures += [_load(path) for path in self._piglet_frames[::8]] + self._textures
            pictures += [
                floor(rng, 384, log_uniform(rng, 80, 600), self._textures)
                for _ in range(self.scaled(200))
            ]
            return [photograph(rng, _grey(picture), rng.uniform(0.3, 0.8)) for picture in pictures]

        def jumble(rng: Rng) -> list[Image]:
            textures, typefaces = (
                [_grey(texture) for texture in self._textures],
                training_typefaces(rng),
            )
            pictures = (
                clutter(rng, 320, textures, pick(rng, typefaces)) for _ in range(self.scaled(900))
            )
            return [photograph(rng, picture, rng.uniform(0.3, 1)) for picture in pictures]

        def from_afar(rng: Rng) -> list[Image]:
            """The finder also sees pictures shrunk, where a pile of pigs is the size of a tag."""
            pictures = (
                cv2.resize(
                    scene.image, (int(rng.uniform(160, 320)),) * 2, interpolation=cv2.INTER_AREA
                )
                for scene in self.pens(1)
            )
            return [photograph(rng, _grey(picture), 0.3) for picture in pictures]

        return (
            self.kept("scenery", render)
            + self.kept("jumble", jumble)
            + self.kept("afar", from_afar)
        )

    @cached_property
    def props(self) -> Props:
        def gather(rng: Rng) -> Props:
            rig, real = PigRig(self.data / "pig-mesh"), self._cut_outs()
            return Props(
                [rig.pose(rng) for _ in range(self.scaled(700))],
                [real, real, [drawn_pig(rng, 150) for _ in range(self.scaled(60))]],
                [floor(rng, 640, FLOOR_PIG_PX, self._textures) for _ in range(self.scaled(350))],
                self._textures,
            )

        return self.kept("props", gather)

    @cached_property
    def _textures(self) -> list[Image]:
        empty_pen = np.median([_load(path) for path in self._piglet_frames[::30]], 0).astype(
            np.uint8
        )
        return [_load(path) for path in sorted((self.data / "textures").glob("*.jpg"))] + [
            empty_pen
        ]

    @cached_property
    def _piglet_frames(self) -> list[Path]:
        return sorted((self.data / "piglets/images").glob("*.jpg"))

    def _cut_outs(self) -> list[Sprite]:
        """The outlined piglets that show whole."""
        sprites = []
        for path in self._piglet_frames:
            image = _load(path)
            for row in (self.data / f"piglets/labels/{path.stem}.txt").read_text().splitlines():
                outline = np.array(row.split()[1:], float).reshape(-1, 2)
                if len(outline) > 8 and outline.min() > 0.01 and outline.max() < 0.99:
                    sprite = cut_out(image, outline * image.shape[1::-1])
                    if (
                        sprite.cover.mean() > 0.45
                        and 1.7 < np.divide(*sprite.cover.shape[::-1]) < 3.6
                    ):
                        sprites.append(sprite)
        return sprites


def _load(path: Path) -> Image:
    return np.asarray(cv2.imread(str(path)))


def _grey(image: Image) -> Image:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)


def _shrunk(scene: PenScene) -> PenScene:
    """Two thirds of the size, which smooths the rasteriser's edges."""
    size = (len(scene.image) * 2 // 3,) * 2
    return replace(
        scene,
        image=cv2.resize(scene.image, size, interpolation=cv2.INTER_AREA),
        owners=cv2.resize(scene.owners, size, interpolation=cv2.INTER_NEAREST_EXACT),
        boxes=scene.boxes * 2 / 3,
        heads=scene.heads * 2 / 3,
    )
