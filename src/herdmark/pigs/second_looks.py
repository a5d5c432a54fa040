"""Pigs from several looks at one picture. It is too slow to run live, and good enough to teach."""

from pathlib import Path

import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.boxes import overlaps
from herdmark.pigs.detector import PIXELS, OnnxPigDetector

_ZOOMS = 1, 1.4, 1.9
_FAINTEST, _AGREED = 0.1, 0.22
"""The confidence at which one look has a say, and the mean over all looks that makes a pig."""
_SAME = 0.55


class SecondLooks:
    """Each zoom looks at the picture as it is and mirrored."""

    def __init__(self, path: Path) -> None:
        self._detectors = [OnnxPigDetector(path, round(PIXELS * zoom**2)) for zoom in _ZOOMS]

    def boxes(self, image: Image) -> Array:
        rows, width, mirrored = [], image.shape[1], np.ascontiguousarray(image[:, ::-1])
        for detector in self._detectors:
            rows += [(*pig.box, pig.confidence) for pig in detector.detect(image, _FAINTEST)]
            rows += [
                (width - pig.box[2], pig.top, width - pig.left, pig.box[3], pig.confidence)
                for pig in detector.detect(mirrored, _FAINTEST)
            ]
        votes, looks = np.reshape(sorted(rows, key=lambda row: -row[4]), (-1, 5)), 2 * len(_ZOOMS)
        agreed = []
        while len(votes):
            same = overlaps(votes[:1, :4], votes[:, :4])[0] > _SAME
            same[0] = True
            own, votes = votes[same][:looks], votes[~same]
            if own[:, 4].sum() / looks >= _AGREED:
                agreed.append(np.average(own[:, :4], 0, own[:, 4] ** 2))
        return np.reshape(agreed, (-1, 4))
