"""A clip's pigs, frame by frame, as they were named."""

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.boxes import overlaps
from herdmark.core.tracks import NAMED, Boxed, Naming

_SAME = 0.5
POSITION = np.dtype([("frame", "i4"), ("box", "f4", 4), ("named", NAMED)])


def positions(clip: Boxed, naming: Naming) -> Array:
    """`POSITION`s in order of frame and track. The clip is on the clock."""
    times, spans = clip.frames["time_s"], naming.bridges
    share = (times[:, None] - spans["times"][:, 0]) / np.diff(spans["times"])[:, 0]
    frames, crossed = np.nonzero((share > 1e-6) & (share < 1 - 1e-6))
    along, ends = share[frames, crossed, None], spans["boxes"][crossed]
    rows = np.zeros(len(clip.boxes) + len(frames), POSITION)
    rows["frame"] = np.r_[clip.boxes["frame"], frames]
    rows["box"] = np.r_[clip.boxes["box"], (ends[:, 0] * (1 - along) + ends[:, 1] * along).round()]
    # `take` copies whole rows, where indexing would go field by field.
    rows["named"][: len(clip.boxes)] = naming.pieces.take(clip.boxes["piece"])
    rows["named"][len(clip.boxes) :] = spans["named"].take(crossed)
    kept = rows["named"]["track"] > 0
    unnamed = np.flatnonzero(kept & (rows["named"]["animal"] < 0))
    bridged = np.arange(len(clip.boxes), len(rows))
    if len(unnamed) and len(bridged):
        # A pig has one row. An unnamed box where she must have been is hers, and gives way.
        together = rows["frame"][bridged, None] == rows["frame"][unnamed]
        hers = together & (overlaps(rows["box"][bridged], rows["box"][unnamed]) > _SAME)
        tracks = rows["named"]["track"]
        elsewhere = (together & ~hers & (tracks[bridged, None] == tracks[unnamed])).any(1)
        kept[bridged[elsewhere]] = kept[unnamed[hers[~elsewhere].any(0)]] = False
    order = np.argsort(rows["frame"].astype(int) << 48 | rows["named"]["track"], kind="stable")
    return rows.take(order[kept[order]])
