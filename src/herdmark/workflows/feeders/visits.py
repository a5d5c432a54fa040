"""`herdmark visits`: from depth frames to named visits in a barn."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from herdmark.core.backbone import Backbone
from herdmark.core.errors import HerdmarkError
from herdmark.core.visits import Clock, Record
from herdmark.formats.feeder_log import load_log
from herdmark.formats.roster_file import load_roster
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.feeders.gathering import gather_files, loader_for, set_clocks
from herdmark.workflows.feeders.recalibrating import decide_days
from herdmark.workflows.pools import pool_for
from herdmark.workflows.rosters import adopt_roster, check_zeros
from herdmark.workflows.watching import PathLike, Watcher, as_paths

if TYPE_CHECKING:
    from herdmark.workflows.pipeline import Pipeline

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Summary:
    new_frames: int
    usable_frames: int
    """New frames that showed a back."""
    known_frames: int
    """Frames that the barn already had."""
    colour_frames: int
    """New ones."""
    statuses: Mapping[str, int]
    """How many of all the barn's visits have each status."""
    clocks: Mapping[str, Clock]


def visits(
    paths: PathLike | Iterable[PathLike],
    barn: PathLike,
    *,
    log: PathLike | None = None,
    roster: PathLike | None = None,
    intrinsics: PathLike | None = None,
    unit_mm: float | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    backbone: Backbone | None = None,
    pipeline: "Pipeline | None" = None,  # noqa: UP037 (so that `signature` needs no networks)
    watcher: Watcher | None = None,
) -> Summary:
    """Add depth frames to a barn, which is made if need be, and name their visits.

    With no paths, it only applies a new roster, log or settings. If a camera's fit to the log
    is ambiguous, all else is done and then an error is raised.
    """
    entries = None if roster is None else load_roster(Path(roster), any_tag=True)
    given = as_paths(paths)
    with (
        pool_for(workers, cluster) as pool,
        open_barn(Path(barn), "create" if given else "write", backbone) as opened,
    ):
        loader = loader_for(opened, None if intrinsics is None else Path(intrinsics), unit_mm)
        records = [] if log is None else load_log(Path(log), opened.settings.log, opened.zone)
        if entries is not None:
            adopt_roster(opened, entries)
        gathered = gather_files(
            opened, given, loader, watcher or Watcher(), pipeline=pipeline, pool=pool
        )
        if gathered.new_frames and not gathered.usable_frames and not opened.evidence.has_backs():
            with opened.transaction:  # so that they can be given again, with other settings
                opened.evidence.forget_frames()
            _log.warning(
                "no back shows in any frame, so none was stored. The camera must look down on the "
                "animal from beyond its nearest range, with its own intrinsics and depth unit."
            )
        settle(opened, records)
        check_zeros(opened)
        return Summary(
            **vars(gathered), statuses=opened.decisions.counts(), clocks=opened.evidence.clocks()
        )


def settle(barn: Barn, records: Iterable[Record] = ()) -> None:
    """Take in a log, fit the clocks, and decide every day that needs it."""
    with barn.transaction:
        barn.evidence.add_records(records)
        if (ambiguous := set_clocks(barn)) and not any(
            c.feeder for c in barn.evidence.clocks().values()
        ):
            barn.transaction.rollback()  # it may be another barn's log
            set_clocks(barn)
    decide_days(barn)
    for station, own in barn.settings.stations.items():
        if own.camera in barn.videos.cameras() and barn.decisions.unwatched(station):
            _log.warning(
                "no video of %s is in step with the visits at %s; if their clocks differ, set "
                'clock_offset_s under [stations."%s"] in barn.toml',
                *(own.camera, station, station),
            )
    if ambiguous:
        raise HerdmarkError(
            f"the log is ambiguous for {', '.join(ambiguous)}: the visits fit no one feeder at "
            "one clock offset; give more frames, or set feeder and clock_offset_s under "
            f'[stations."{ambiguous[0]}"] in barn.toml'
        )
