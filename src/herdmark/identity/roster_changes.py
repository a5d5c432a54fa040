"""Taking in a new roster without losing the past of animals whose rows it has dropped."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta

from herdmark.core.roster import RosterEntry
from herdmark.identity.roster import Roster, in_pen

log = logging.getLogger(__name__)


def continued(
    old: Sequence[RosterEntry], new: Sequence[RosterEntry], seen: Collection[str], today: date
) -> list[RosterEntry]:
    """`new`, and the `old` rows of `seen` animals that it has no say on, ended by `today`.

    Many rosters list only the herd of the moment: a row is deleted when she leaves, and written
    over when she is retagged or moved.
    """
    now, kept = Roster(new).on(None), []
    for entry in Roster(old).on(None).entries:
        if entry.animal not in seen:
            continue
        heirs = [
            other
            for other in now.wearers(entry.tag)
            if (not entry.pen or in_pen(other, entry.pen))
            and (other.colour in (None, entry.colour) or not entry.colour)
        ]
        if any(heir.animal == entry.animal for heir in heirs):
            continue
        moved = [other for other in now.wearers(entry.tag) if other.animal == entry.animal]
        taken = min((other.first_day for other in heirs), default=date.max)
        if taken > entry.first_day:
            ends = [
                o.first_day - timedelta(1) for o in heirs + moved if o.first_day > entry.first_day
            ]
            kept.append(replace(entry, last_day=min(entry.last_day, today, *ends)))
        elif entry.animal != entry.tag and entry.animal not in now.animals:
            log.warning(
                "the roster gives tag %s to %s for all of %s's time, so that past is renamed; "
                "if the tag was used again, give both rows, with dates",
                *(entry.tag, heirs[0].animal, entry.animal),
            )
    return [*new, *(entry for entry in kept if entry.first_day <= entry.last_day)]
