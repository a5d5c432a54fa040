"""A barn's own models: which are in force, and undoing a training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from herdmark.core.datasets import Stage
from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import load_settings
from herdmark.networks.yolo import Yolo
from herdmark.pigs.detector import OnnxPigDetector
from herdmark.pigs.yolo import YoloPigDetector
from herdmark.store.models import Models, Training
from herdmark.tags.aligner import OnnxTagAligner
from herdmark.tags.finder import OnnxTagFinder
from herdmark.tags.reader import OnnxDigitReader
from herdmark.tags.yolo import YoloDigitReader, YoloTagAligner, YoloTagFinder
from herdmark.workflows.pipeline import Cascade, Pipeline
from herdmark.workflows.watching import PathLike

_NETWORKS = {
    "pigs": OnnxPigDetector, "finder": OnnxTagFinder, "aligner": OnnxTagAligner,
    "reader": OnnxDigitReader,
}  # fmt: skip


def barn_pipeline(barn: PathLike | None, trained: Mapping[str, Path] | None = None) -> Pipeline:
    """Each stage is the YOLO model in `barn.toml`, or else the barn's trained one, or the shipped.

    `trained` are networks to try in place of the barn's.
    """
    if barn is None:
        return Pipeline()
    folder = _existing(barn).absolute()  # a cluster's workers load the models too
    own = load_settings(folder / "barn.toml").models
    files = {**Models(folder).in_force(), **(trained or {})}
    stages: dict[str, Any] = {
        name: kind(files[name]) for name, kind in _NETWORKS.items() if name in files
    }
    whole = bool(own.pigs and own.tags and own.pins and own.digits)
    if own.pigs:
        grey = whole if own.grey is None else own.grey
        stages["pigs"] = YoloPigDetector(Yolo(folder / own.pigs, "pigs", own.animals), grey)
    if own.tags:
        stages["finder"] = YoloTagFinder(Yolo(folder / own.tags, "tags"))
    if own.pins:
        stages["aligner"] = YoloTagAligner(Yolo(folder / own.pins, "pins"))
    if own.digits:
        stages["reader"] = YoloDigitReader(Yolo(folder / own.digits, "digits"))
    return (Cascade if whole else Pipeline)(**stages)


def training_history(barn: PathLike) -> list[Training]:
    return Models(_existing(barn)).history()


def undo_training(barn: PathLike, stage: Stage | None = None) -> Training:
    """Go back to the models from before the latest training, of one stage or of any."""
    if undone := Models(_existing(barn)).undo(stage):
        return undone
    raise HerdmarkError(f"{barn}: no training{f' of {stage}' * bool(stage)} is installed")


def _existing(barn: PathLike) -> Path:
    if not Path(barn).is_dir():
        raise HerdmarkError(
            f"{barn}: no barn here; `herdmark train`, `track` or `visits` makes one"
        )
    return Path(barn)
