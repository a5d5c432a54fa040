"""What is mixed into a barn's own data so that nothing is forgotten. It needs no files."""

from collections.abc import Sequence

import cv2
import numpy as np

from herdmark.core.arrays import Image
from herdmark.synth.camera import photograph
from herdmark.synth.chance import Rng, log_uniform, pick
from herdmark.synth.clutter import clutter
from herdmark.synth.floors import floor
from herdmark.synth.meshes import tube
from herdmark.synth.pen_scenes import FLOOR_PIG_PX, PenScene, Props, pen_scene
from herdmark.synth.pig_rig import PosedPig
from herdmark.synth.sprites import drawn_pig
from herdmark.synth.typefaces import Typeface
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.finder import OnnxTagFinder
from herdmark.training.mining import false_finds, false_poses
from herdmark.training.photo_bank import PhotoBank, render_bank


def drawn_pens(rng: Rng, count: int) -> list[PenScene]:
    """The pig mesh is not part of the package, so the pigs are flat drawings and plain solids."""
    body = tube(
        (-0.5, 0, 0.15), (0.5, 0, 0.15), (0, 0.11, 0.15, 0.16, 0.16, 0.15, 0.13, 0.1, 0.05, 0), 12
    )
    discs = np.array([(x, 0, 0.15) for x in (-0.3, -0.1, 0.1, 0.3)])
    pig = PosedPig(body, body.points, np.array([0.35, 0, 0.15]), discs, np.zeros(len(body.points)))
    few = range(count // 8 + 1)
    floors = [floor(rng, 448, FLOOR_PIG_PX) for _ in few]
    props = Props([pig], [[drawn_pig(rng, 110) for _ in few]], floors, floors)
    return [pen_scene(rng, props, 320, log_uniform(rng, 45, 160)) for _ in range(count)]


def drawn_scenery(rng: Rng, count: int, typefaces: Sequence[Typeface]) -> list[Image]:
    """Grey pictures with no tag in them."""
    floors = [floor(rng, 320, log_uniform(rng, 80, 600)) for _ in range(count // 2 + 1)]
    greys = [cv2.cvtColor(one, cv2.COLOR_BGR2GRAY).astype(np.float32) for one in floors]
    greys += [clutter(rng, 320, greys, pick(rng, typefaces)) for _ in floors]
    return [photograph(rng, grey, rng.uniform(0.3, 0.9)) for grey in greys]


def drawn_tags(
    rng: Rng, count: int, scenery: Sequence[Image], typefaces: Sequence[Typeface]
) -> PhotoBank:
    """With what the shipped stages take for tags in the scenery and on signs."""
    bank = render_bank(rng, count * 2 // 3, scenery, typefaces)
    bank.extend(render_bank(rng, count // 3, scenery, typefaces, "weaner"))
    finder, aligner = OnnxTagFinder(min_confidence=0.12), OnnxTagAligner(min_confidence=0.15)
    bank.lookalikes += false_finds(rng, finder, scenery, count // 12)
    bank.lookalikes += false_poses(rng, finder, aligner, scenery, typefaces, count // 4)
    return bank
