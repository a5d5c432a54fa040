"""Filming a simulated pen, and scoring what a barn made of that film."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np

from herdmark.core.timeline import Position
from herdmark.core.truth import TruePigs
from herdmark.formats.video_file import VideoWriter
from herdmark.metrics.tracks import TrackScore, score_tracks
from herdmark.synth.busy_pen import BusyPen


def film_pen(
    pen: BusyPen, path: Path, fps: int, start_s: float = 0, end_s: float | None = None
) -> dict[int, TruePigs]:
    """Record it as a barn camera would. Gives the truth at each whole second, by frame."""
    width, height = pen.plan.size
    rate, truth = round(2 * width * height), {}  # 4 Mbit/s at 1080p
    path.parent.mkdir(parents=True, exist_ok=True)
    with VideoWriter(path, 23, maxrate=str(rate), bufsize=str(2 * rate), g=str(2 * fps)) as video:
        for index in range(round(((end_s or pen.plan.seconds) - start_s) * fps)):
            image, pigs = pen.frame(start_s + index / fps)
            video.write(image, index / fps)
            if index % fps == 0:
                truth[index] = pigs
    return truth


def score_film(truth: Mapping[int, TruePigs], positions: Iterable[Position]) -> TrackScore:
    """`positions` are of that one film."""
    named = (row for row in positions if row.animal and row.frame in truth)
    rows = {frame: list(own) for frame, own in groupby(named, attrgetter("frame"))}
    return score_tracks(
        (
            pigs,
            [row.animal or "" for row in own],
            np.array([(r.left, r.top, r.left + r.width, r.top + r.height) for r in own]),
        )
        for frame, pigs in truth.items()
        for own in [rows.get(frame, [])]
    )
