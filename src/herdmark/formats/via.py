"""The tracks CSV of the VGG Image Annotator, as `movement` loads it."""

import csv
import json
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import IO

from herdmark.core.timeline import Position

_HEADER = (
    "filename,file_size,file_attributes,region_count,region_id,"
    "region_shape_attributes,region_attributes\n"
)
_json = json.JSONEncoder(separators=(",", ":")).encode


def write_via(rows: Iterable[tuple[int, int, Position]], file: IO[str]) -> None:
    """Each row is a frame from 0, an id, and a position."""
    file.write(_HEADER)
    writer = csv.writer(file, lineterminator="\n")
    for frame, group in groupby(rows, itemgetter(0)):
        pigs = list(group)
        picture = f"frame_{frame:010}.png", 0, _json({"frame": frame}), len(pigs)
        for place, (_, number, p) in enumerate(pigs):
            shape = {"name": "rect", "x": p.left, "y": p.top, "width": p.width, "height": p.height}
            region = {"track": number, "animal": p.animal or ""}
            writer.writerow((*picture, place, _json(shape), _json(region)))
