"""A camera's named pigs, second by second: what all measures of behaviour start from."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.ordering import natural
from herdmark.core.timeline import Span
from herdmark.core.tracks import Boxed, Naming
from herdmark.tracks.positions import positions


@dataclass(frozen=True, eq=False)
class Seconds:
    """Each array has a row for the first analysed frame of each second."""

    times: Array
    spans: Array
    """The time that each stands for."""
    unnamed: Array
    """How many pigs have no name."""
    animals: tuple[str, ...]
    centres: Array
    """By animal, x and y. NaN where she is not named."""
    lengths: Array
    """By animal, the diagonal of her box."""

    @property
    def named(self) -> Array:
        return ~np.isnan(self.lengths)


def by_the_second(clips: Iterable[tuple[Boxed, Naming]], span: Span) -> Seconds:
    """`clips` are in order. Only their frames within `span` count."""
    columns: dict[str, int] = {}
    frames, pigs, count = [np.zeros((0, 3))], [np.zeros((0, 5), np.float32)], 0
    for clip, naming in clips:
        times, rows = clip.frames["time_s"].round(3), positions(clip, naming)
        starts = np.diff(np.floor(times - times[0] + 0.003), prepend=-1) > 0
        starts |= np.diff(times >= span[0], prepend=False)
        within = (span[0] <= times) & (times < span[1])
        spans = np.bincount(starts.cumsum() - 1, clip.frames["span_s"] * within)[within[starts]]
        kept = starts & within
        rows = rows.compress(kept[rows["frame"]])
        second, animal = (kept.cumsum() - 1)[rows["frame"]], rows["named"]["animal"]
        unnamed = np.bincount(second[animal < 0], minlength=len(spans))
        frames.append(np.column_stack([times[kept], spans, unnamed]))
        places = np.zeros(len(naming.animals), int)
        for own in np.unique(animal[animal >= 0]):
            places[own] = columns.setdefault(naming.animals[own], len(columns))
        boxes, second, animal = (values[animal >= 0] for values in (rows["box"], second, animal))
        centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
        found = count + second, places[animal], centres, np.hypot(*sizes.T)
        pigs.append(np.column_stack(found).astype(np.float32))
        count += len(spans)
    table = np.full((count, len(columns), 3), np.nan, np.float32)
    for found_pigs in pigs:
        table[tuple(found_pigs[:, :2].astype(int).T)] = found_pigs[:, 2:]
    animals = tuple(sorted(columns, key=natural))
    table = table[:, [columns[animal] for animal in animals]]
    times, spans, unnamed = np.concatenate(frames).T
    return Seconds(times, spans, unnamed, animals, table[..., :2], table[..., 2])
