"""The whole product on pens and a feeder that it draws itself."""

import shutil
from pathlib import Path

from herdmark.core.plan import Plan
from herdmark.core.truth import TrueTag
from herdmark.core.visits import Decided, Decision, Encounter
from herdmark.formats.tables import READ_COLUMNS, write_table
from herdmark.formats.video_file import VideoWriter
from herdmark.metrics.reads import score_reads
from herdmark.metrics.visits import Truth, score_visits
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.synth.feeder import DAY_S, FIRST_DAY, FeederBarn
from herdmark.synth.pen_video import PenVideo
from herdmark.workflows.export import export_visits, stored_visits
from herdmark.workflows.export_tracks import export_tracks, stored_positions
from herdmark.workflows.filming import film_pen, score_film
from herdmark.workflows.read import read
from herdmark.workflows.simulating import write_simulation
from herdmark.workflows.track import track
from herdmark.workflows.visits import visits

_NUMBERS = ("16", "91", "26", "38", "40", "57", "007", "425")
_FPS, _FRAMES = 10, 60
_BUSY, _BUSY_FPS = (
    PenPlan([str(tag) for tag in range(26, 34)], 90, (1280, 720), legible=0.25, tag_px=28),
    5,
)
_SETTINGS = """zone = "UTC"

[cameras.pen1.floor]
pixels = [[0, 0], [1280, 0], [1280, 720], [0, 720]]
metres = [[0, 0], [5.6, 0], [5.6, 3.15], [0, 3.15]]

[cameras.pen1.zones]
dunging = [[750, 0], [1280, 0], [1280, 720], [750, 720]]
"""
_FEEDER = Plan(sows=6, stations=2, days=3, visits_a_day=5, frames=10, width_px=320)


def film(pen: PenVideo, path: Path, frames: int, fps: float) -> list[TrueTag]:
    """Write `pen` as a video, and give the truth about it."""
    truth = []
    with VideoWriter(path) as video:
        for index in range(frames):
            image, tags = pen.frame(index, index / fps)
            video.write(image, index / fps)
            truth += tags
    return truth


def pen_demo(folder: Path) -> str:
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


def track_demo(folder: Path) -> str:
    """Film a busy pen in `folder`, track its pigs into the demo's barn, and say how it went."""
    video, drawn = folder / "pen1_2026-01-07_08-00-00.mp4", folder / "tracked.mp4"
    truth = film_pen(BusyPen(_BUSY), video, _BUSY_FPS)
    track(video, folder / "barn", draw=drawn)
    export_tracks(folder / "barn", "positions", table := folder / "positions.csv")
    score = score_film(truth, stored_positions(folder / "barn"))
    return (
        f"Simulated busy pen: {len(_BUSY.tags)} pigs, {_BUSY.seconds} s, no roster, tags legible "
        f"{score.legible / score.visible:.0%} of the time\n"
        f"Names: {score.coverage:.1%} of visible pig-seconds rightly named "
        f"(precision {score.precision:.3f})\n"
        f"Video: {drawn}\n"
        f"Rows:  {table}"
    )


def new_barn(folder: Path) -> None:
    """An empty barn in `folder`, in the place of an earlier demo's."""
    shutil.rmtree(folder / "barn", ignore_errors=True)
    (folder / "barn").mkdir(parents=True)
    (folder / "barn/barn.toml").write_text(_SETTINGS)


def feeder_demo(folder: Path) -> str:
    """Record sows at their feeders in `folder`, name their visits, and say how it went."""
    recorded, barn, table = folder / "feeder", folder / "barn", folder / "visits.csv"
    shutil.rmtree(recorded, ignore_errors=True)
    simulation = FeederBarn(_FEEDER)
    write_simulation(simulation, recorded)
    visits(recorded / "frames", barn, log=recorded / "log.csv")
    export_visits(barn, table)
    later = [
        Decided(
            Encounter(v.station, v.start.timestamp(), v.end.timestamp(), v.frames, None, 0),
            Decision(v.animal, v.status),
        )
        for v in stored_visits(barn)
        if v.start.timestamp() >= FIRST_DAY + DAY_S
    ]
    score = score_visits(later, Truth(simulation.truth), simulation.sows)
    return (
        f"Simulated feeders: {_FEEDER.sows} sows and a stranger, {_FEEDER.days} days, clocks "
        "unset, a log for day 1 only\n"
        f"Visits: {score.right} of {score.visits} later ones named rightly by the back, "
        f"{score.wrong} wrongly\n"
        f"        {score.strangers_named} of the stranger's {score.strangers} given a name\n"
        f"Rows:   {table}"
    )
