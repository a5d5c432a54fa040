"""Labelled pictures, and the stages that learn from them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.errors import HerdmarkError

Stage = Literal["pigs", "tags", "pins", "digits"]
Split = Literal["train", "val", "test"]
_CLASS_WORDS = {
    "pigs": "pig|sow|boar|swine|hog|gilt|schwein|ferkel|animal",
    "tags": "tag|marke",
    "pins": "pin(?![gk])|dorn",
}
_DIGIT_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SPLIT_WORDS: Mapping[str, Split] = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val",
    "test": "test", "testing": "test",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Labelled:
    path: Path
    boxes: Array = field(default_factory=lambda: np.zeros((0, 4)))
    """Left, top, right and bottom, as shares of the picture's width and height."""
    classes: tuple[int, ...] = ()
    outlines: tuple[Array | None, ...] = ()
    """In the same shares, for each box that was given as a polygon."""
    numbers: tuple[str, ...] = ()
    """Of the legible tags in it."""
    split: Split | None = None

    def boxes_in(self, image: Array) -> Array:
        return self.boxes * (image.shape[1::-1] * 2)


def split_in(text: str) -> Split | None:
    """The split that a path speaks of, as `images/val` or `instances_train2017.json` do."""
    words = re.findall("[a-z]+", text.lower())
    return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), None)


def wanted_classes(
    stage: Stage, names: Mapping[int, str], source: object, chosen: Collection[str] = ()
) -> dict[int, int]:
    """Each class that a stage wants: to its digit, or else to 0. `chosen` names them outright."""
    plain = {key: name.strip().lower() for key, name in names.items()}
    if stage == "digits":
        wanted = {key: d for key, name in plain.items() if (d := _digit(name)) is not None}
    elif chosen:
        wanted = {key: 0 for key, name in plain.items() if name in {c.lower() for c in chosen}}
    else:
        # The last word that fits says what it is: a pig's ear tag is a tag, and a tag's pin a pin.
        kinds = {
            key: [kind for kind, words in _CLASS_WORDS.items() if re.search(f"{words}", name)]
            for key, name in plain.items()
        }
        wanted = {key: 0 for key, own in kinds.items() if own[-1:] == [stage]}
        if not any(kinds.values()) and (len(names) == 1 or (stage == "pigs" and len(names) < 10)):
            wanted = dict.fromkeys(names, 0)  # such as lying and standing
    if not wanted and names:
        listed = ", ".join(list(names.values())[:12])
        raise HerdmarkError(f"{source}: expected a class for {stage}, but found only {listed}")
    return wanted


def _digit(name: str) -> int | None:
    found = re.fullmatch(r"(?:digit|number|num|ziffer|class)?[\W_]*([0-9]|[a-z]+)", name)
    word = found[1] if found else ""
    return (
        int(word) if word.isdigit() else _DIGIT_WORDS.index(word) if word in _DIGIT_WORDS else None
    )
