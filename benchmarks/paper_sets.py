"""Write drawn data sets in the forms of the tag paper's, for `herdmark evaluate pins` and `digits`.

Needs `make fonts`. The numbers are 10 to 99, in fonts that training never saw.
"""

import sys
from itertools import islice
from pathlib import Path

import numpy as np

from herdmark.formats.yolo_labels import write_yolo
from herdmark.synth.floors import grey_floors
from herdmark.synth.paper_sets import digit_crops, pin_crops
from herdmark.training.fonts import UNSEEN, font_typefaces

EACH = 1000


def main(folder: Path) -> None:
    rng, typefaces = np.random.default_rng(0), font_typefaces(UNSEEN)
    floors = grey_floors(rng)
    for name, crops in (("pins", pin_crops), ("digits", digit_crops)):
        for place, example in enumerate(islice(crops(rng, typefaces, floors), EACH)):
            write_yolo(folder / name, f"{place:04}", *example)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
