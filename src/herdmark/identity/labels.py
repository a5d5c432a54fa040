"""Which animal the feeder's log, a folder's name or a person says that an encounter is."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from herdmark.core.visits import Clock, Encounter, Label, Record, Statement
from herdmark.identity.roster import Roster

SLACK_S = 3.5
"""Frames and readers round their times, so a visit may stick out of its record by this much."""
_BLINK_S = 15
"""A reader that loses an animal for no longer than this has not seen her leave."""


class Labels:
    """`statements` are on their stations' own clocks, and encounters on the corrected one."""

    def __init__(
        self,
        records: Iterable[Record],
        statements: Iterable[Statement],
        clocks: Mapping[str, Clock],
        roster: Roster,
    ) -> None:
        self._clocks, self._roster = clocks, roster
        self._stays: dict[str | None, list[Record]] = defaultdict(list)
        for record in records:
            stays = self._stays[record.feeder]
            if (
                stays
                and record.animal
                and stays[-1].animal == record.animal
                and record.start - stays[-1].end <= _BLINK_S
            ):
                stays[-1] = _joined(stays[-1], record)
            else:
                stays.append(record)
        self._said = [s for s in statements if s.kind in ("folder", "person")]
        self._said.sort(key=lambda statement: statement.kind == "person")

    def record(self, encounter: Encounter) -> Record | None:
        """The one animal's record that the encounter lies within."""
        stays = self._stays[self._clocks.get(encounter.station, Clock()).feeder]
        last = bisect_left(stays, encounter.end + SLACK_S, key=lambda stay: stay.start)
        near = stays[max(last - 20, 0) : last]
        around = [
            r
            for r in near
            if r.start - SLACK_S <= encounter.start and encounter.end <= r.end + SLACK_S
        ]
        others = [
            r
            for r in near
            if r not in around
            and min(r.end, encounter.end) - max(r.start, encounter.start) > SLACK_S
        ]
        return (
            around[0]
            if len(around) == 1 and all(r.animal == around[0].animal for r in others)
            else None
        )

    def label(self, encounter: Encounter) -> Label | None:
        """A person's latest word wins over a folder's name, and that over the log."""
        middle = (encounter.start + encounter.end) / 2 - self._clocks.get(
            encounter.station, Clock()
        ).offset_s
        for said in reversed(self._said):
            if said.station == encounter.station and said.start - 1e-3 <= middle <= said.end + 1e-3:
                return Label(
                    self._roster.animal(said.animal),
                    "person" if said.kind == "person" else "folder",
                )
        record = self.record(encounter)
        return (
            Label(self._roster.animal(record.animal), "log") if record and record.animal else None
        )


def _joined(first: Record, second: Record) -> Record:
    intakes = [r.intake_kg for r in (first, second) if r.intake_kg is not None]
    return replace(
        first,
        end=max(first.end, second.end),
        intake_kg=sum(intakes) if intakes else None,
        weight_kg=second.weight_kg or first.weight_kg,
    )
