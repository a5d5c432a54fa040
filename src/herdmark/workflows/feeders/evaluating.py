"""`herdmark evaluate visits`: the TARA paper's Table 1, with labels for the first day only."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from herdmark.core.arrays import Array
from herdmark.core.backbone import Backbone, Gallery
from herdmark.core.errors import HerdmarkError, UnreadableFileError
from herdmark.core.times import day_of
from herdmark.core.visits import Clock, Record, Statement
from herdmark.formats.feeder_log import load_log
from herdmark.formats.text_table import aligned_text
from herdmark.metrics.visits import Truth, VisitScore, score_visits
from herdmark.store.listing import listing
from herdmark.synth.feeder import FeederBarn
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.feeders.calendar import Calendar
from herdmark.workflows.feeders.gathering import gather, loader_for, set_clocks
from herdmark.workflows.feeders.measuring import looked_at
from herdmark.workflows.feeders.naming_days import Day
from herdmark.workflows.feeders.shots import Shot, Shots
from herdmark.workflows.feeders.simulating import simulated_shots
from herdmark.workflows.feeders.visits import settle
from herdmark.workflows.watching import Watcher

_SAMPLED_FRAMES = 3000
_MOST_DAYS_SHOWN = 10
FROZEN, DAILY = "Base model (day 1)", "Recalibrated daily"


@dataclass(frozen=True)
class Row:
    model: str
    days: str
    score: VisitScore


def evaluate_simulated(simulation: FeederBarn, backbone: Backbone, watcher: Watcher) -> list[Row]:
    with _scratch_barn(backbone, 'zone = "UTC"') as barn:
        sample = _Sample(backbone)
        gather(barn, sample.of(simulated_shots(simulation)), watcher)
        settle(barn, simulation.log())
        return _table(barn, Truth(simulation.truth), sample)


def evaluate_labelled(
    data: Path,
    log: Path | None,
    intrinsics: Path | None,
    settings: Path | None,
    backbone: Backbone,
    watcher: Watcher,
) -> list[Row]:
    """The truth is a feeder's `log`, or else the folders that `data` is sorted into."""
    with (
        _scratch_barn(backbone, settings.read_text("utf-8-sig") if settings else "") as barn,
        listing() as files,
    ):
        records = [] if log is None else load_log(log, barn.settings.log, barn.zone)
        loader = loader_for(
            replace(barn, folder=settings.parent) if settings else barn, intrinsics, None
        )
        shots, sample, truth = (
            Shots(barn, files, loader, watcher),
            _Sample(backbone),
            list[Record](),
        )
        shots.add(data)
        gather(barn, sample.of(_unlabelled(shots, truth, barn.settings.depth.gap_s)), watcher)
        barn.evidence.add_records(records)
        set_clocks(barn)
        clocks = barn.evidence.clocks()
        barn.transaction.rollback()
        if log is None:
            truth = [
                replace(v, start=v.start + (by := clocks[v.feeder].offset_s), end=v.end + by)
                for v in truth
                if v.feeder
            ]
        else:
            truth = [
                replace(r, feeder=s)
                for s, clock in clocks.items()
                for r in records
                if r.feeder == clock.feeder and r.animal
            ]
        if not truth:
            raise HerdmarkError(
                f"{data}: no labels; give --log, or sort timed frames into "
                "<day>/<animal>/<camera>/<start>__<end>/"
            )
        with barn.transaction:
            barn.evidence.set_clocks(clocks)
            first = next(iter(Calendar(barn).runs), date.max)
            for visit in (v for v in truth if log is None and day_of(v.start, barn.zone) <= first):
                start, end = (
                    time - clocks[visit.feeder].offset_s for time in (visit.start, visit.end)
                )
                barn.evidence.add_statement(
                    Statement("folder", visit.animal or "", visit.feeder, start, end)
                )
        settle(barn, (r for r in records if day_of(r.start, barn.zone) <= first))
        return _table(barn, Truth(truth), sample)


def as_text(rows: Sequence[Row]) -> str:
    def share(part: int, whole: int) -> str:
        return f"{100 * part / whole:.1f}" if whole else "-"

    lines = [
        [
            "Model",
            "Test days",
            "Visits",
            "Frame %",
            "Ungated frame %",
            "Visit %",
            "Conversion %",
            "Rightly named %",
            "Strangers named",
        ]
    ]
    for row in rows:
        s = row.score
        shares = [
            share(s.frames_gated_right, s.frames_gated),
            share(s.frames_closest, s.frames),
            share(s.right, s.right + s.wrong),
            share(s.named, s.visits),
            share(s.right, s.visits),
        ]
        strangers = f"{s.strangers_named} of {s.strangers}"
        lines.append([row.model, row.days, str(s.visits), *shares, strangers])
    return aligned_text(lines)


class _Sample:
    """What single frames showed, for an even sample of them."""

    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self.frames: dict[int, tuple[str, float, Array | None]] = {}

    def of(self, shots: Iterable[Shot]) -> Iterator[Shot]:
        rng = random.Random(0)
        for count, shot in enumerate(shots):
            place = count if count < _SAMPLED_FRAMES else rng.randrange(count + 1)
            if place < _SAMPLED_FRAMES:
                with suppress(UnreadableFileError):  # it is reported when it is measured
                    self.frames[place] = (
                        shot.station,
                        shot.time,
                        looked_at(shot.load(), self._backbone)[1],
                    )
            yield shot


@contextmanager
def _scratch_barn(backbone: Backbone, settings: str) -> Iterator[Barn]:
    with TemporaryDirectory() as folder:
        Path(folder, "barn.toml").write_text(settings, "utf-8")
        with open_barn(Path(folder), "create", backbone) as barn:
            yield barn


def _unlabelled(shots: Iterable[Shot], truth: list[Record], gap_s: float) -> Iterator[Shot]:
    """The shots without their tags, and without their folders' names, which go to `truth`."""
    for shot in shots:
        last = truth[-1] if truth else None
        if (
            last
            and (last.feeder, last.animal) == (shot.station, shot.animal)
            and shot.time - last.end <= gap_s
        ):
            truth[-1] = replace(last, end=shot.time)
        elif shot.animal:
            truth.append(Record(shot.station, shot.time, shot.time, shot.animal))
        yield replace(shot, animal=None, tags=None)


def _table(barn: Barn, truth: Truth, sample: _Sample) -> list[Row]:
    calendar = Calendar(barn)
    days = calendar.runs
    if len(days) < 2 or (base := barn.galleries.before(list(days)[1])) is None:
        raise HerdmarkError("expected frames of at least two days, with labels on the first")
    first, *later = days
    frozen = barn.backbone.gallery(barn.galleries.saved(base))
    frames, clocks = defaultdict(list), barn.evidence.clocks()
    for station, time, look in sample.frames.values():
        time += clocks.get(station, Clock()).offset_s
        if (
            look is not None
            and (visits := truth.during(station, time, time))
            and visits[0][1].animal in frozen.animals
        ):
            frames[day_of(time, barn.zone)].append((visits[0][1].animal, look))

    def score(day: date, gallery: Gallery) -> VisitScore:
        opinions = [(animal, gallery.judge_frame(look)) for animal, look in frames[day]]
        return replace(
            score_visits(Day(calendar, day).decided(gallery), truth, frozen.animals),
            frames=len(opinions),
            frames_closest=sum(o.closest == animal for animal, o in opinions),
            frames_gated=sum(o.status == "named" for _, o in opinions),
            frames_gated_right=sum(
                o.status == "named" and o.closest == animal for animal, o in opinions
            ),
        )

    on = barn.gallery_before

    def number(day: date) -> int:
        return (day - first).days + 1

    rows = []
    if len(days) > _MOST_DAYS_SHOWN:
        ends = [later[-1] - timedelta(7 * weeks) for weeks in range(number(later[-1]) // 7 + 1)]
        for end in sorted({*ends[::4], *ends[:1]}):
            if week := [day for day in later if 0 <= (end - day).days < 7]:
                span = f"{number(week[0])}-{number(week[-1])}"
                rows.append(
                    Row(FROZEN, span, sum((score(day, frozen) for day in week), VisitScore()))
                )
                rows.append(
                    Row(DAILY, span, sum((score(day, on(day)) for day in week), VisitScore()))
                )
        return sorted(rows, key=lambda row: row.model)
    daily = VisitScore()
    for state, start in enumerate(later):
        model, gallery = (
            f"Recalibration {state} (day {number(start) - 1})" if state else FROZEN,
            on(start),
        )
        for day in later[state : state + 2 if state else None]:
            rows.append(Row(model, str(number(day)), score(day, gallery)))
            daily += rows[-1].score if day == start else VisitScore()
    return [*rows, Row(DAILY, f"{number(later[0])}-{number(later[-1])}", daily)]
