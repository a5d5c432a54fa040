"""Pigs in pictures and video."""

from collections.abc import Iterator
from pathlib import Path

from herdmark.core.odds import checked_chance
from herdmark.core.pigs import PIG_CONFIDENCE, PigDetection
from herdmark.core.stages import PigDetector
from herdmark.formats.annotation import annotate
from herdmark.workflows.frames.drawing import drawn
from herdmark.workflows.frames.footage import Footage, Source
from herdmark.workflows.pipeline import shipped_pig_detector
from herdmark.workflows.watching import PathLike, Watcher


def detect(
    source: Source,
    *,
    min_confidence: float = PIG_CONFIDENCE,
    fps: float | None = None,
    draw: PathLike | None = None,
    barn: PathLike | None = None,
    detector: PigDetector | None = None,
    watcher: Watcher | None = None,
) -> Iterator[PigDetection]:
    """Every pig in `source`, frame by frame. The arguments are as for `read`."""
    footage, least = Footage(source, fps, watcher), checked_chance(min_confidence)
    if detector is None and barn is not None:
        from herdmark.workflows.models import barn_pipeline  # its libraries are slow to import

        detector = barn_pipeline(barn).pigs
    stage = detector or shipped_pig_detector()
    results = footage.analyse(lambda image: stage.detect(image, least))
    if draw is not None:
        results = drawn(
            results, footage, Path(draw), lambda image, pigs: annotate(image, pigs, None)
        )
    return (
        PigDetection(
            seen.file,
            seen.frame,
            seen.time_s,
            pig.left,
            pig.top,
            pig.width,
            pig.height,
            pig.confidence,
        )
        for seen in results
        for pig in seen.found
    )
