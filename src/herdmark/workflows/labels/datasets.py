"""A user's data set, in whichever form, as the labelled pictures of one stage."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from herdmark.core.datasets import Labelled, Stage, wanted_classes
from herdmark.core.errors import HerdmarkError
from herdmark.core.ordering import natural
from herdmark.core.tags import MAX_DIGITS
from herdmark.formats import number_list
from herdmark.formats.coco import load_coco
from herdmark.formats.yolo_labels import load_yolo
from herdmark.sources.files import is_picture, visible_files

log = logging.getLogger(__name__)
_FAULTS_SHOWN = 20
_HELD_OUT = 0.2
_DATE = re.compile(r"(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d")


def load_dataset(path: Path, stage: Stage, animals: Sequence[str] = ()) -> list[Labelled]:
    """`path` is a folder, or its data.yaml, COCO file or numbers.csv. `animals` are classes."""
    root = path.parent if path.is_file() else path
    root = root.parent if path.is_file() and root.name == "annotations" else root
    files = sorted((Path(entry) for entry in visible_files(root)), key=lambda f: natural(str(f)))
    pictures, faults = [file for file in files if is_picture(file)], list[str]()
    lists = [file for file in files if file.name.lower() == number_list.NAME]
    jsons = [
        f for f in files if f.suffix.lower() == ".json" and (path == f or path.suffix != ".json")
    ]

    labelled: list[Labelled] = []
    if stage == "digits":
        labelled = [
            one for file in lists for one in number_list.load_numbers(root, file, pictures, faults)
        ]
    if not labelled:
        sets = [found for file in jsons if (found := load_coco(root, file, pictures, faults))]
        for own, names in sets or [load_yolo(root, files, pictures, faults)]:
            labelled += _of_stage(own, names, stage, animals, path, faults)
    above = root.absolute().parent / number_list.NAME
    if not labelled and stage == "digits" and above.is_file():
        labelled = number_list.load_numbers(root, above, pictures, faults)

    for fault in faults[1:_FAULTS_SHOWN]:
        log.error("%s", fault)
    if faults:
        raise HerdmarkError(faults[0] + f" ({len(faults)} bad labels in all)" * (len(faults) > 1))
    if not any(len(one.boxes) or one.numbers for one in labelled):
        forms = "YOLO's images/ and labels/, or COCO's JSON" + ", or a numbers.csv" * (
            stage == "digits"
        )
        raise HerdmarkError(f"{path}: no labelled {stage}; expected {forms}")
    labelled = list({one.path: one for one in labelled}.values())
    if path.is_dir() and not jsons and (left := len(pictures) - len(labelled)):
        log.info("%d pictures have no labels, and are left out", left)
    return sorted(labelled, key=lambda one: natural(str(one.path)))


def _of_stage(
    labelled: list[Labelled],
    names: dict[int, str],
    stage: Stage,
    animals: Sequence[str],
    path: Path,
    faults: list[str],
) -> list[Labelled]:
    used = {kind: names.get(kind, str(kind)) for one in labelled for kind in one.classes}
    wanted = wanted_classes(
        stage, dict(sorted(used.items())), path, animals if stage == "pigs" else ()
    )
    kept = []
    for one in labelled:
        places = [
            i for i in np.argsort(one.boxes[:, 0] + one.boxes[:, 2]) if one.classes[i] in wanted
        ]
        classes = tuple(wanted[one.classes[i]] for i in places)
        numbers = ("".join(map(str, classes)),) if stage == "digits" and classes else ()
        if numbers and len(classes) > MAX_DIGITS:
            faults.append(f"{one.path}: expected one tag's digits, but it has {len(classes)} boxes")
        outlines = tuple(one.outlines[i] for i in places)
        kept.append(
            replace(
                one, boxes=one.boxes[places], classes=classes, outlines=outlines, numbers=numbers
            )
        )
    return kept


def for_testing(labelled: list[Labelled]) -> tuple[list[Labelled], str]:
    """The test split, or else the validation split, or else all; and which it is."""
    for split in ("test", "val"):
        if own := [one for one in labelled if one.split == split]:
            return own, f"its {split} split"
    return labelled, "all of it"


def for_training(labelled: list[Labelled]) -> tuple[list[Labelled], list[Labelled], str]:
    """The pictures to learn from, those to hold out, and how they were told apart."""
    usable = [one for one in labelled if one.split != "test"]
    held, how = [one for one in usable if one.split == "val"], "its val split"
    if len(held) in (0, len(usable)):
        held, how = _held_out(usable)
    held_paths = {one.path for one in held}
    taught = [one for one in usable if one.path not in held_paths]
    if not all(any(len(one.boxes) or one.numbers for one in part) for part in (taught, held)):
        raise HerdmarkError(
            f"too few labels: both the {len(taught)} pictures to learn from and the {len(held)} to "
            "hold out need some"
        )
    return taught, held, how


def _held_out(labelled: list[Labelled]) -> tuple[list[Labelled], str]:
    """Frames of one video are so alike that a model could pass by remembering them."""
    wanted = max(round(_HELD_OUT * len(labelled)), 1)
    for how, source in (("days", _day), ("videos", _video)):
        groups = defaultdict(list)
        for one in labelled:
            groups[source(one.path)].append(one)
        held: list[Labelled] = []
        for group in reversed(groups.values()):
            if len(held) < wanted and len(held) + len(group) <= len(labelled) / 2:
                held += group
        if len(held) >= wanted / 2 and len(groups) < len(labelled):
            return held, f"whole {how}"
    return labelled[-wanted:], "the last by name"


def _day(path: Path) -> str:
    found = _DATE.search("/".join(path.parts[-3:]))
    return re.sub(r"\D", "", found[0]) if found else ""


def _video(path: Path) -> str:
    """Its folder and name, less a frame's number and the mark that Roboflow gives each copy."""
    return str(path.parent / re.sub(r"[\W_]*\d*(?:_[a-z]+\.rf\.\w+)?$", "", path.stem))
