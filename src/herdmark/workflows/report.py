"""`herdmark report`: one page on a barn's pens and feeders."""

from collections import Counter, defaultdict
from datetime import date
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import numpy as np

from herdmark.core.odds import Share
from herdmark.core.ordering import natural
from herdmark.core.times import UNDATED_UNTIL
from herdmark.core.visits import Decided
from herdmark.formats.report_page import Chart, FeederAnimal, FeederSection, HeldVisit, write_report
from herdmark.store.decisions import UNTIMED
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.alerting import alerts_of, conflict_text
from herdmark.workflows.feeders.station_tags import visit_crops
from herdmark.workflows.pens.naming_blocks import named_barn
from herdmark.workflows.pens.pen_days import pen_days
from herdmark.workflows.pens.pen_rows import Selection
from herdmark.workflows.pens.pen_summary import pen_section
from herdmark.workflows.watching import PathLike

_HELD = 30


def report(
    barn: PathLike,
    path: PathLike | None = None,
    *,
    camera: str | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
) -> Path:
    """Write the page, by default as `report.html` in the barn, and give its path."""
    out = Path(barn, "report.html") if path is None else Path(path)
    selection = Selection(camera, first_day, last_day)
    with named_barn(Path(barn)) as opened:
        opened.refuse_own(out)
        pens = [
            pen_section(opened, name, dated, selection, days)
            for (name, dated), days in groupby(
                pen_days(opened, selection), lambda day: (day.camera, day.span[0] > UNDATED_UNTIL)
            )
        ]
        name = opened.folder.resolve().name
        write_report(out, name, version("herdmark"), opened.zone, pens, _feeders(opened, selection))
    return out


def _feeders(barn: Barn, selection: Selection) -> FeederSection | None:
    since, until = selection.span(barn.zone)
    # First, so that the visits which they rest on are not in memory beside these.
    alerts = [alert for alert in alerts_of(barn) if since <= alert.time.timestamp() < until]
    days = selection.first_day or date.min, selection.last_day or date.max
    visits = [v for v in barn.decisions.between(*days) if v.encounter.station != UNTIMED]
    spans: dict[str, list[tuple[float, float]]] = defaultdict(list)
    intakes = dict[str, float]()
    for visit in visits:
        animal = visit.decision.animal
        spans[animal or ""].append((visit.encounter.start, visit.encounter.end))
        if animal and visit.intake_kg is not None:
            intakes[animal] = intakes.get(animal, 0) + visit.intake_kg
    if not spans:
        return None
    times = {animal: np.array(spans[animal]) for animal in sorted(spans, key=natural)}
    chart = Chart(min(t.min() for t in times.values()), max(t.max() for t in times.values()) + 1)
    animals = [
        FeederAnimal(
            animal or None,
            len(own),
            float(np.diff(own).sum()),
            intakes.get(animal),
            float(own.max()),
            chart.summed(own[:, 0], np.ones(len(own))).clip(0, 1),
        )
        for animal, own in times.items()
    ]
    agreed, disagreed = barn.decisions.agreement(*days)
    return FeederSection(
        chart,
        animals,
        dict(Counter(visit.decision.status for visit in visits).most_common()),
        dict(Counter(basis for v in visits if (basis := v.decision.basis)).most_common()),
        Share(agreed, agreed + disagreed) if agreed + disagreed else None,
        alerts,
        [
            _held(barn, v)
            for v in [v for v in visits if v.decision.status == "conflict"][::-1][:_HELD]
        ],
    )


def _held(barn: Barn, visit: Decided) -> HeldVisit:
    e = visit.encounter
    return HeldVisit(e.start, e.station, conflict_text(visit), visit_crops(barn, e)[:3])
