"""What each stage's networks are taught from a user's pictures, with drawn ones mixed in."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from herdmark.core.datasets import Labelled, Stage
from herdmark.core.errors import HerdmarkError
from herdmark.pigs.detector import OnnxPigDetector
from herdmark.synth.chance import Rng
from herdmark.synth.pen_scenes import PenScene
from herdmark.synth.tag_photos import TagPhoto
from herdmark.tags.reader import OnnxDigitReader
from herdmark.training.anchoring import with_anchors
from herdmark.training.digit_model import digit_batches
from herdmark.training.drawn import drawn_pens, drawn_scenery, drawn_tags
from herdmark.training.finder_model import finder_batches
from herdmark.training.fitting import Batch
from herdmark.training.fonts import packaged_typefaces
from herdmark.training.photo_bank import PhotoBank, render_scenes
from herdmark.training.pig_model import pig_batches
from herdmark.training.pose_model import pose_batches
from herdmark.training.real_pigs import real_scene
from herdmark.training.real_tags import Labeller, varied
from herdmark.training.splicing import Splicer
from herdmark.workflows.labels.bench import picture_of
from herdmark.workflows.side_by_side import side_by_side

log = logging.getLogger(__name__)
_SPLICED = 0.7
_PENS, _TAGS = 200, 12_000
"""How many are drawn for a training of the usual length."""


@dataclass(frozen=True)
class Syllabus:
    steps: int
    rate: float
    kept: float = 1
    """The share of the change in the weights that is kept. Less forgets less."""
    anchored: bool = False


SYLLABUSES: Mapping[Stage, Mapping[str, Syllabus]] = {
    "pigs": {"pigs": Syllabus(400, 0.001)},
    "tags": {"finder": Syllabus(600, 0.001, 0.7), "aligner": Syllabus(250, 0.0004, 0.7)},
    "pins": {"aligner": Syllabus(500, 0.0005, 0.7)},
    "digits": {
        "reader": Syllabus(600, 0.001, 0.8, anchored=True),
        "aligner": Syllabus(250, 0.0004, 0.7, anchored=True),
    },
}


def lessons(
    rng: Rng, stage: Stage, labelled: Sequence[Labelled], files: Mapping[str, Path], effort: float
) -> dict[str, Iterator[Batch]]:
    """Each network's batches. `files` are the networks to start from; `effort` is 1 as a rule."""
    if stage == "pigs":
        pens = drawn_pens(rng, round(_PENS * effort) + 2)
        return {"pigs": pig_batches(rng, pens, _pig_scenes(labelled, files["pigs"]))}
    found = [real for _, real in side_by_side(getattr(Labeller(files), stage), labelled)]
    photos = [photo for real in found for photo in real.photos]
    if not photos:
        raise HerdmarkError("no labelled tag could be made out; each must be at least 14 px wide")
    if stage == "digits" and (lost := sum(len(one.numbers) for one in labelled) - len(photos)):
        log.info("%d labelled numbers could not be made out, and are left out", lost)
    typefaces = packaged_typefaces(rng)
    scenery = drawn_scenery(rng, round(120 * effort), typefaces)
    bank = drawn_tags(rng, round(_TAGS * effort) + 60, scenery, typefaces)
    drawn = PhotoBank(bank.clear + bank.murky, bank.murky, [*bank.lookalikes])
    splicer = Splicer(photos, OnnxDigitReader(files["reader"]))

    def another(photo: TagPhoto) -> TagPhoto:
        return varied(rng, splicer.renumbered(rng, photo) if rng.random() < _SPLICED else photo)

    bank.clear += _mixed_in(photos, 2 * len(bank.clear), another)
    lookalikes = [photo for real in found for photo in real.lookalikes]
    bank.lookalikes += _mixed_in(lookalikes, len(bank.lookalikes), lambda photo: varied(rng, photo))
    batches = {
        name: with_anchors(make(rng, bank), make(rng, drawn)) if own.anchored else make(rng, bank)
        for name, make in (("aligner", pose_batches), ("reader", digit_batches))
        if (own := SYLLABUSES[stage].get(name))
    }
    if stage == "tags":
        scenes = render_scenes(rng, round(600 * effort) + 2, scenery, typefaces)
        scenes += _mixed_in(
            [s for real in found for s in real.scenes], 2 * len(scenes), lambda s: s
        )
        batches["finder"] = finder_batches(rng, scenes, bank, scenery)
    return batches


def _mixed_in[T](real: Sequence[T], count: int, vary: Callable[[T], T]) -> list[T]:
    """Each at least once, and so often that there are about `count`."""
    return [vary(one) for one in real for _ in range(max(round(count / len(real)), 1))]


def _pig_scenes(labelled: Sequence[Labelled], file: Path) -> list[PenScene]:
    detector = OnnxPigDetector(file)

    def scene(one: Labelled) -> PenScene:
        image = picture_of(one)
        return real_scene(
            image, one.boxes, one.outlines, detector.detect(image, 0.2), detector.scale(image)
        )

    return [made for _, made in side_by_side(scene, labelled)]
