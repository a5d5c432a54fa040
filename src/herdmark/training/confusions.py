"""`python -m herdmark.training.confusions` measures the errors of the shipped reader.

It renders tags in fonts that training never saw, and counts the ways in which legible ones are
misread. Run it whenever the finder, the aligner or the reader changes.
"""

import json
import math
from collections import Counter

import numpy as np

from herdmark.core.arrays import Array
from herdmark.synth.chance import pick
from herdmark.synth.floors import grey_floors
from herdmark.synth.tag_faces import tag_face
from herdmark.synth.tag_photos import tag_photo
from herdmark.tags.confusions import MEASURED, VIEWS, other_ways
from herdmark.tags.verdict import likeliest, weigh
from herdmark.training.fonts import UNSEEN, font_typefaces
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.side_by_side import side_by_side

_TAGS, _LEGIBLE = 30_000, 0.5


def measure(count: int) -> dict[str, object]:
    rng, typefaces, pipeline = np.random.default_rng(0), font_typefaces(UNSEEN), Pipeline()
    floors = grey_floors(rng)

    def read(seed: int) -> tuple[str, dict[str, float]]:
        rng = np.random.default_rng([1, seed])
        number = "".join(map(str, rng.integers(10, size=pick(rng, [2, 2, 3, 3, 4]))))
        photo = tag_photo(rng, tag_face(rng, number, pick(rng, typefaces)), floors)
        for pose, readings in pipeline.tags(photo.image, pipeline.finder.find(photo.image)):
            if math.dist((pose.spot.x, pose.spot.y), photo.centre) < photo.size / 2:
                return number, weigh(readings, 0)[0]
        return number, {}

    swapped, (dropped, added, digits) = np.zeros((10, 10)), np.zeros((3, 10))
    turned, turnable, gaps = Counter[str](), Counter[str](), 0
    for _, (number, chances) in side_by_side(read, range(count)):
        best, confidence = likeliest(chances)
        if confidence < _LEGIBLE:
            continue
        np.add.at(digits, list(map(int, number)), 1)
        gaps, ways = gaps + len(number) + 1, other_ways(number)
        turnable.update(ways.keys())
        if views := [view for view, seen in ways.items() if seen == best]:
            turned.update(views)
        elif len(best) == len(number):
            if len(wrong := [(a, b) for a, b in zip(number, best, strict=True) if a != b]) == 1:
                swapped[int(wrong[0][0]), int(wrong[0][1])] += 1
        else:
            _count_extra(number, best, dropped)
            _count_extra(best, number, added)
    # Half a case of each keeps an error that was never seen from counting as impossible.
    swapped = (swapped + 0.5) / digits[:, None] * (1 - np.eye(10))
    swapped += np.diag(1 - swapped.sum(1))
    rates = {"swapped": swapped, "dropped": (dropped + 0.5) / digits, "added": (added + 0.5) / gaps}
    return {
        **{name: table.round(6).tolist() for name, table in rates.items()},
        "views": {view: round((turned[view] + 0.5) / (turnable[view] + 1), 6) for view in VIEWS},
    }


def _count_extra(longer: str, shorter: str, counts: Array) -> None:
    for digit in {d for i, d in enumerate(longer) if longer[:i] + longer[i + 1 :] == shorter}:
        counts[int(digit)] += 1


if __name__ == "__main__":
    MEASURED.write_text(json.dumps(measure(_TAGS)) + "\n")
