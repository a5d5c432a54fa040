"""The whole product on a pen that it draws itself."""

from pathlib import Path

from herdmark.core.truth import TrueTag
from herdmark.formats.tables import READ_COLUMNS, write_table
from herdmark.formats.video_file import VideoWriter
from herdmark.metrics.reads import score_reads
from herdmark.synth.pen_video import PenVideo
from herdmark.workflows.read import read

_NUMBERS = ("16", "91", "26", "38", "40", "57", "007", "425")
_FPS, _FRAMES = 10, 60


def film(pen: PenVideo, path: Path, frames: int, fps: float) -> list[TrueTag]:
    """Write `pen` as a video, and give the truth about it."""
    truth = []
    with VideoWriter(path) as video:
        for index in range(frames):
            image, tags = pen.frame(index, index / fps)
            video.write(image, index / fps)
            truth += tags
    return truth


def run_demo(folder: Path) -> str:
    """Film, read and score a pen in `folder`, and say how it went."""
    folder.mkdir(parents=True, exist_ok=True)
    video, annotated, table = folder / "pen.mp4", folder / "annotated.mp4", folder / "reads.csv"
    truth = film(PenVideo(_NUMBERS), video, _FRAMES, _FPS)
    reads = list(read(video, draw=annotated))
    write_table(reads, READ_COLUMNS, table)
    score = score_reads(reads, truth)
    return (
        f"Simulated pen: {len(_NUMBERS)} pigs, {_FRAMES} frames, no roster\n"
        f"Tags:  {score.right} of {score.tags} read rightly, {score.wrong} wrongly "
        f"(precision {score.precision:.3f}, recall {score.recall:.3f})\n"
        f"       {score.right_pig} of those on the right pig, "
        f"{score.right_colour} with the right colour\n"
        f"Video: {annotated}\n"
        f"Rows:  {table}"
    )
