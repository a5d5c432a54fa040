"""`herdmark visits`: from depth frames to named visits in a barn."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from herdmark.core.backbone import Backbone
from herdmark.core.errors import HerdmarkError
from herdmark.core.visits import Clock, Record
from herdmark.formats.feeder_log import load_log
from herdmark.formats.roster_file import load_roster
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.gathering import gather_files, loader_for, set_clocks
from herdmark.workflows.recalibrating import decide_days
from herdmark.workflows.watching import PathLike, Watcher, as_paths

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Summary:
    new_frames: int
    usable_frames: int
    """New frames that showed a back."""
    known_frames: int
    """Frames that the barn already had."""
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
    backbone: Backbone | None = None,
    watcher: Watcher | None = None,
) -> Summary:
    """Add depth frames to a barn, which is made if need be, and name their visits.

    If a camera's fit to the log is ambiguous, all else is done and then an error is raised.
    """
    entries = None if roster is None else load_roster(Path(roster), any_tag=True)
    with open_barn(Path(barn), "create", backbone) as opened:
        loader = loader_for(opened, None if intrinsics is None else Path(intrinsics), unit_mm)
        records = [] if log is None else load_log(Path(log), opened.settings.log, opened.zone)
        if entries is not None:
            with opened.transaction:
                opened.evidence.set_roster(entries)
        gathered = gather_files(opened, as_paths(paths), loader, watcher or Watcher())
        if gathered.new_frames and not gathered.usable_frames and not opened.evidence.has_backs():
            with opened.transaction:  # so that they can be given again, with other settings
                opened.evidence.forget_frames()
            _log.warning(
                "no back shows in any frame, so none was stored. The camera must look down on the "
                "animal from beyond its nearest range, with its own intrinsics and depth unit."
            )
        settle(opened, records)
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
        barn.evidence.set_gap(barn.settings.depth.gap_s)
    decide_days(barn)
    if ambiguous:
        raise HerdmarkError(
            f"the log is ambiguous for {', '.join(ambiguous)}: the visits fit no one feeder at "
            "one clock offset; give more frames, or set feeder and clock_offset_s under "
            f'[stations."{ambiguous[0]}"] in barn.toml'
        )
