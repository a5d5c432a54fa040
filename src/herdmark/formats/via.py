"""The tracks CSV of the VGG Image Annotator, as `movement` loads it."""

import csv
import json
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import IO

from herdmark.core.blocks import Block, rows_of

_HEADER = (
    "filename,file_size,file_attributes,region_count,region_id,"
    "region_shape_attributes,region_attributes\n"
)
_USED = "frame", "id", "animal", "left", "top", "width", "height"
_json = json.JSONEncoder(separators=(",", ":")).encode


def write_via(blocks: Iterable[Block], file: IO[str]) -> None:
    """Blocks of positions, each with an `id`."""
    file.write(_HEADER)
    writer = csv.writer(file, lineterminator="\n")
    rows = (row for block in blocks for row in rows_of({name: block[name] for name in _USED}))
    for frame, group in groupby(rows, itemgetter(0)):
        pigs = list(group)
        picture = f"frame_{frame:010}.png", 0, _json({"frame": frame}), len(pigs)
        for place, (_, number, animal, x, y, width, height) in enumerate(pigs):
            shape = {"name": "rect", "x": x, "y": y, "width": width, "height": height}
            region = {"track": number, "animal": animal or ""}
            writer.writerow((*picture, place, _json(shape), _json(region)))
