"""How well tags were read."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.boxes import overlaps
from herdmark.core.tags import TagRead
from herdmark.core.truth import TrueTag


@dataclass(frozen=True)
class ReadScore:
    tags: int
    right: int
    wrong: int
    right_colour: int
    right_pig: int
    """Of the right reads, how many have the wearer's box, to an overlap of a half."""

    @property
    def precision(self) -> float:
        return self.right / max(self.right + self.wrong, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.tags, 1)


def score_reads(reads: Iterable[TagRead], truth: Sequence[TrueTag]) -> ReadScore:
    """A number is right within one tag's width of a tag that bears it, and only once."""
    unread: dict[tuple[int, str], list[TrueTag]] = defaultdict(list)
    for tag in truth:
        unread[tag.frame, tag.number].append(tag)
    right = wrong = right_colour = right_pig = 0
    for read in reads:
        if read.number is None:
            continue
        tags = unread[read.frame, read.number]
        match = next(
            (tag for tag in tags if math.dist((tag.x, tag.y), (read.x, read.y)) <= tag.size), None
        )
        if match is None:
            wrong += 1
            continue
        tags.remove(match)
        right += 1
        right_colour += read.colour == match.colour
        if pig := read.evidence.pig:
            box = pig.left, pig.top, pig.left + pig.width, pig.top + pig.height
            right_pig += bool(overlaps(np.array([box]), np.array([match.box])) >= 0.5)
    return ReadScore(len(truth), right, wrong, right_colour, right_pig)
