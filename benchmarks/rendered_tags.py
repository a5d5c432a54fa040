"""Precision, recall and calibration on rendered tags 10 to 99, in fonts that training never saw.

Needs `make fonts`. The tags get training's whole range of blur, dirt and slant, so some of them
cannot be read by anyone. Each picture goes through the finder, the aligner and the reader.
"""

import math
from itertools import pairwise

import numpy as np

import herdmark
from herdmark.synth.chance import pick
from herdmark.synth.floors import grey_floors
from herdmark.synth.tag_faces import tag_face
from herdmark.synth.tag_photos import tag_photo
from herdmark.training.fonts import UNSEEN, font_typefaces
from herdmark.workflows.frames.read import READ_CONFIDENCE

EACH = 30


class NoPigs:
    def detect(self, image: np.ndarray, min_confidence: float) -> list[herdmark.Pig]:
        return []


def main() -> None:
    rng, typefaces = np.random.default_rng(10_99), font_typefaces(UNSEEN)
    floors = grey_floors(rng)
    options = {"mirrored": False, "min_confidence": 0, "pipeline": herdmark.Pipeline(pigs=NoPigs())}
    numbers, results = [str(n) for n in range(10, 100)] * EACH, {"none": [], "10-99": []}
    for number in numbers:
        photo = tag_photo(rng, tag_face(rng, number, pick(rng, typefaces)), floors)
        for roster, found in results.items():
            for tag in herdmark.read(
                photo.image, numbers=None if roster == "none" else roster, **options
            ):
                there = math.dist((tag.x, tag.y), photo.centre) < photo.size
                found.append((tag.confidence, there and tag.number == number))

    for roster, found in results.items():
        confidence, right = np.transpose(found)
        given = right[confidence >= READ_CONFIDENCE]
        print(
            f"roster {roster}: {given.sum():.0f} of {len(numbers)} right, "
            f"{(1 - given).sum():.0f} wrong; "
            f"precision {given.mean():.3f}, recall {given.sum() / len(numbers):.3f}"
        )
        for low, high in pairwise((0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1)):
            band = (low < confidence) & (confidence <= high)
            print(
                f"  confidence {low:.2f} to {high:.2f}: {band.sum():4} reads, "
                f"mean {confidence[band].mean():.3f}, right {right[band].mean():.3f}"
            )


if __name__ == "__main__":
    main()
