"""`herdmark train`: adapt a stage to a barn, and install the outcome if it is better."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from herdmark.core.datasets import Labelled, Stage
from herdmark.core.digests import digest_of
from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import spread
from herdmark.formats.plots import plot_losses
from herdmark.formats.settings_file import load_settings
from herdmark.networks.runtime import WEIGHTS
from herdmark.store.models import Models
from herdmark.training.anchoring import Anchored
from herdmark.training.export import export, restore
from herdmark.training.fitting import Course, fit
from herdmark.training.lessons import SYLLABUSES, lessons
from herdmark.training.recipes import RECIPES
from herdmark.training.trial import try_out
from herdmark.workflows.barn import open_barn
from herdmark.workflows.labels.datasets import for_training, load_dataset
from herdmark.workflows.labels.own_examples import write_own_examples
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.watching import PathLike

log = logging.getLogger(__name__)
MINUTES = 5
_MOST_TAUGHT = {"pigs": 1500, "tags": 3000, "pins": 6000, "digits": 6000}
"""More pictures than this would not fit a small box's memory."""
_MOST_HELD = 200


@dataclass(frozen=True)
class Trained:
    installed: bool
    folder: Path
    """Holds its curves and figures."""
    summary: str

    def __str__(self) -> str:
        return self.summary


def train(
    stage: Stage,
    dataset: PathLike | None,
    barn: PathLike,
    *,
    minutes: float | None = None,
    steps: int | None = None,
) -> Trained:
    """With no `dataset`, digits are learned from the barn's tracks. The barn is made if need be.

    Each network trains for `steps` or its share of `minutes`, whichever ends first. With neither,
    it takes its usual steps, or five minutes.
    """
    folder = Path(barn)
    settings = load_settings(folder / "barn.toml").models
    if getattr(settings, stage):
        raise HerdmarkError(
            f"{folder}: barn.toml sets a YOLO model for {stage}, which is trained elsewhere"
        )
    if not (minutes is None or 0 < minutes < math.inf) or (steps is not None and steps < 1):
        raise HerdmarkError("minutes and steps must be above 0")
    if dataset is None and stage != "digits":
        raise HerdmarkError(
            f"{stage} need a labelled DATASET, since a model gains nothing from its own boxes; "
            "`herdmark export dataset` gives frames that only need correcting"
        )
    labelled = None if dataset is None else load_dataset(Path(dataset), stage, settings.animals)
    if labelled:
        for_training(labelled)  # too few labels must not leave an empty barn behind
    with open_barn(
        folder,
        "read" if dataset is None or (folder / "barn.sqlite").exists() else "create",
        backs=False,
    ) as opened:
        tracked = [(v.key, v.reels) for v in opened.videos.every()]
    models = Models(folder)
    # A network keeps what other stages taught it, and with no labels, what labels did.
    files = {name: WEIGHTS / f"{name}.onnx" for name in RECIPES} | models.in_force(
        stage if labelled else None
    )
    given = [(str(one.path), one.boxes.tolist(), one.numbers, one.split) for one in labelled or ()]
    with models.workshop(stage, digest_of((given or tracked, files, minutes, steps))) as work:
        own = labelled or load_dataset(write_own_examples(folder, work / "examples"), stage)
        taught, held, how = for_training(own)
        taught, held = spread(taught, _MOST_TAUGHT[stage]), spread(held, _MOST_HELD)
        log.info("learning from %d pictures, and holding out %d: %s", len(taught), len(held), how)
        trained = _fit(stage, taught, files, work, minutes, steps)
        trial = try_out(stage, held, barn_pipeline(folder), barn_pipeline(folder, trained))
        whose = "labelled" if labelled else "model-labelled"
        summary = f"{stage}, on {len(held)} {whose} pictures held out ({how})\n{trial}"
        (work / "figures.txt").write_text(f"{summary}\n", "utf-8")
        return Trained(trial.better, models.finish(work, stage, install=trial.better), summary)


def _fit(
    stage: Stage,
    taught: Sequence[Labelled],
    files: Mapping[str, Path],
    work: Path,
    minutes: float | None,
    steps: int | None,
) -> dict[str, Path]:
    syllabuses, curves, trained = SYLLABUSES[stage], {}, dict[str, Path]()
    effort = min((steps or math.inf) / max(s.steps for s in syllabuses.values()), (minutes or 1), 1)
    log.info("preparing them, and drawing the pictures to mix in")
    batches = lessons(np.random.default_rng(0), stage, taught, files, effort)
    seconds = 60 * (minutes or (math.inf if steps else MINUTES))
    usual = sum(syllabus.steps for syllabus in syllabuses.values())
    for name, syllabus in syllabuses.items():
        log.info("training the %s network%s", name, " on the GPU" * torch.cuda.is_available())
        torch.manual_seed(0)
        restore(network := RECIPES[name].network(), files[name])
        start = {key: value.clone() for key, value in network.state_dict().items()}
        share_s = seconds * syllabus.steps / usual
        course = Course(steps or (10**9 if minutes else syllabus.steps), syllabus.rate, share_s)
        pupil = Anchored(network) if syllabus.anchored else network
        curves[name] = fit(pupil, batches[name], course, work / f"{name}.pt")
        for key, value in network.state_dict().items():
            if value.is_floating_point():
                value.lerp_(start[key], 1 - syllabus.kept)
        export(network, trained.setdefault(name, work / f"{name}.onnx"))
    plot_losses(curves, work / "curves.png")
    return trained
