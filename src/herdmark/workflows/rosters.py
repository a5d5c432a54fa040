"""A barn's roster: taking in a new one, and giving it back."""

from collections.abc import Sequence
from pathlib import Path

from herdmark.core.roster import RosterEntry
from herdmark.core.times import day_of
from herdmark.identity.roster import Roster
from herdmark.identity.roster_changes import continued
from herdmark.workflows.barn import Barn, open_barn
from herdmark.workflows.watching import PathLike


def adopt_roster(barn: Barn, entries: Sequence[RosterEntry]) -> None:
    ends = (barn.videos.last_end(camera) or 0 for camera in barn.videos.cameras())
    today = day_of(max([barn.decisions.last_end(), *ends]), barn.zone)
    seen = barn.decisions.animals().union(barn.clips.animals(), barn.hours.animals())
    with barn.transaction:
        barn.evidence.set_roster(continued(barn.evidence.roster(), entries, seen, today))


def check_zeros(barn: Barn) -> None:
    if entries := barn.evidence.roster():
        read = barn.decisions.padded_numbers() + barn.clips.padded_numbers()
        Roster(entries).warn_of_lost_zeros(read)


def stored_roster(barn: PathLike) -> list[RosterEntry]:
    """The latest roster, and after it the rows that are kept for their animals' past."""
    with open_barn(Path(barn), "read") as opened:
        return opened.evidence.roster()
