"""The whole product on pens and a feeder that it draws itself."""

import shutil
from pathlib import Path

from herdmark.core.plan import Plan
from herdmark.core.truth import TrueTag
from herdmark.formats.columns import READ_COLUMNS
from herdmark.formats.tables import write_table
from herdmark.formats.video_file import VideoWriter
from herdmark.metrics.reads import score_reads
from herdmark.metrics.visits import Truth, score_visits
from herdmark.synth.busy_pen import BusyPen, PenPlan
from herdmark.synth.feeder import FeederBarn
from herdmark.synth.feeder_tags import FeederTags
from herdmark.synth.pen_video import PenVideo
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.alerting import stored_alerts
from herdmark.workflows.feeders.export import export_alerts, export_visits
from herdmark.workflows.feeders.simulating import write_simulation
from herdmark.workflows.feeders.visits import visits
from herdmark.workflows.frames.read import read
from herdmark.workflows.pens.export_tracks import export_tracks, stored_positions
from herdmark.workflows.pens.filming import film_pen, score_film
from herdmark.workflows.pens.track import track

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
_FEEDER = Plan(
    sows=5, stations=2, days=6, visits_a_day=8, frames=7, width_px=320, clocks_set=True,
    legible=0.6, lost_tags=0.2, lost_after=2,
)  # fmt: skip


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
    """Record tagged sows at their feeders in `folder`, name their visits, and say how it went."""
    recorded, barn, table = folder / "feeder", folder / "barn", folder / "visits.csv"
    shutil.rmtree(recorded, ignore_errors=True)
    simulation = FeederBarn(_FEEDER)
    write_simulation(simulation, recorded, log_days=0)
    rows = [f"{sow},sows" for sow in simulation.sows] + [f"{pig},pen1" for pig in _BUSY.tags]
    (roster := recorded / "roster.csv").write_text("\n".join(["tag,pen", *rows, ""]))
    visits(recorded / "frames", barn, roster=roster)
    export_visits(barn, table)
    export_alerts(barn, folder / "alerts.csv")
    with open_barn(barn, "read") as opened:
        stored = opened.decisions.between()
    score = score_visits(stored, Truth(simulation.truth), simulation.sows)
    ((loser, lost_at),) = FeederTags(simulation).lost.items()
    since = [visit for visit in stored if visit.encounter.start > lost_at]
    kept = score_visits(since, Truth(simulation.truth), [loser])
    alerts = (
        f"Alert:  {alert.time:%a %H:%M} {alert.kind} {alert.animal or alert.station}: "
        f"{alert.message}\n"
        for alert in stored_alerts(barn)
    )
    return (
        f"Simulated feeders: {_FEEDER.sows} sows and a stranger, {_FEEDER.days} days, no log, "
        f"a tag legible in {_FEEDER.legible:.0%} of visits\n"
        f"Visits: {score.right} of {score.visits} named rightly, {score.wrong} wrongly; "
        f"{sum(visit.decision.basis == 'back' for visit in stored)} by the back alone, which "
        "the tags taught\n"
        f"        {loser} lost her tag after day {_FEEDER.lost_after}, and kept her name in "
        f"{kept.right} of {kept.visits} later visits\n"
        f"        {score.strangers_named} of the stranger's {score.strangers} given a name\n"
        f"{''.join(alerts)}"
        f"Rows:   {table}"
    )
