"""What the report says of one camera, gathered a day at a time."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.ordering import natural
from herdmark.core.timeline import Day
from herdmark.core.times import UNDATED_UNTIL
from herdmark.formats.report_page import Chart, Crop, PenAnimal, PenSection, TagRow
from herdmark.workflows.barn import Barn
from herdmark.workflows.pens.gaps import gap_rows
from herdmark.workflows.pens.naming_blocks import roster_of
from herdmark.workflows.pens.pen_days import PenDay
from herdmark.workflows.pens.pen_rows import Selection

_CROPS = 6
_MAP_CELLS = 48


class _Reads:
    """The sure reads of one number, on a clock that runs only while the camera does."""

    def __init__(self) -> None:
        self.count, self.first_s, self.last_s, self.longest_s = 0, 0.0, 0.0, 0.0

    def add(self, observed_s: float) -> None:
        self.first_s = self.first_s if self.count else observed_s
        self.longest_s = max(self.longest_s, observed_s - self.last_s)
        self.count, self.last_s = self.count + 1, observed_s

    def row(self, number: str, observed_s: float) -> TagRow:
        mean_s = (self.last_s - self.first_s) / (self.count - 1) if self.count > 1 else None
        return TagRow(number, self.count, mean_s, max(self.longest_s, observed_s - self.last_s))


def pen_section(
    barn: Barn, camera: str, dated: bool, selection: Selection, days: Iterable[PenDay]
) -> PenSection:
    since, until = selection.span(barn.zone)
    videos = [v for v in barn.videos.of(camera) if (v.start > UNDATED_UNTIL) == dated]
    chart = Chart(max(videos[0].start, since), min(max(v.end for v in videos), until))
    size = barn.videos.size(camera)
    cells = [max(round(_MAP_CELLS * side / max(size)), 1) for side in size[::-1]]
    observed, unnamed_s = chart.summed(np.zeros(0), np.zeros(0)), 0.0
    named: dict[str, Array] = defaultdict(lambda: np.zeros_like(observed))
    places: dict[str, Array] = defaultdict(lambda: np.zeros(cells))
    rows: dict[str, list[Day]] = defaultdict(list)
    for day in days:
        seconds = day.seconds
        observed += chart.spread(seconds.times, seconds.spans)
        unnamed_s += seconds.spans @ seconds.unnamed
        for animal, there, centres in zip(
            seconds.animals, seconds.named.T, seconds.centres.swapaxes(0, 1), strict=True
        ):
            named[animal] += chart.spread(seconds.times, seconds.spans * there)
            x, y = centres[there].T
            area = (0, size[1]), (0, size[0])
            places[animal] += np.histogram2d(y, x, cells, area, weights=seconds.spans[there])[0]
        for row in day.rows():
            rows[row.animal].append(row)

    reads, crops = _evidence(barn, camera, chart)
    roster = roster_of(barn, camera)
    tags = (
        {e.tag for e in roster} if roster else {animal.split()[0] for animal in rows} & set(reads)
    )
    animals = [
        PenAnimal(name, rows[name], named[name] / observed.clip(1e-9), places[name], crops[name])
        for name in sorted(rows, key=natural)
    ]
    return PenSection(
        camera, dated, chart, observed, float(unnamed_s), animals,
        [reads[tag].row(tag, float(observed.sum())) for tag in sorted(tags, key=natural)],
        sum(own.count for number, own in reads.items() if number not in tags),
        [gap for gap in gap_rows(barn, selection) if gap.camera == camera],
        size, barn.videos.still(camera), barn.settings.camera(camera).zones,
    )  # fmt: skip


def _evidence(
    barn: Barn, camera: str, chart: Chart
) -> tuple[dict[str, _Reads], dict[str, list[Crop]]]:
    """Each number's reads, and for each animal a few tags that were seen on her, spread in time."""
    reads: dict[str, _Reads] = defaultdict(_Reads)
    crops: dict[str, list[Crop]] = defaultdict(list)
    observed_s, apart_s = 0.0, (chart.end - chart.start) / _CROPS
    for clip in barn.clips.between(camera, chart.start, chart.end):
        times, naming = clip.frames["time_s"], clip.naming
        within = (chart.start <= times) & (times < chart.end)
        clock = observed_s + np.r_[0, np.cumsum(clip.frames["span_s"] * within, dtype=float)]
        observed_s = clock[-1]
        for frame, number, *_ in naming.reads.tolist():
            if number and within[frame]:
                reads[number.decode()].add(float(clock[frame]))
        for sighting, jpeg in barn.clips.crops(clip):
            frame, number, _, _, piece = naming.reads[sighting].tolist()
            if number and piece >= 0 and (animal := naming.pieces["animal"][piece]) >= 0:
                own = crops[naming.animals[animal]]
                if within[frame] and (not own or times[frame] >= own[-1].time + apart_s):
                    own.append(Crop(float(times[frame]), number.decode(), jpeg))
    return reads, crops
