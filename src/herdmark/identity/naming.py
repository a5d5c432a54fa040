"""The decision: who an encounter is, from all that speaks to it, or why that cannot be said.

An encounter is a feeder visit or a stretch of track.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from herdmark.core.odds import chance, log_odds
from herdmark.core.visits import Basis, Decision, Opinion, Status

_TOGETHER_S = 4
"""Two cameras' corrected clocks can differ by this much."""
_SURER = 3.0
"""The log-odds by which one of two visits at once must lead to keep its name."""
_RANKS = {"log": 100, "folder": 200, "person": 300}
_PRIOR = 0.1
"""Each witness's chance for an animal of whom it knows nothing."""
_LEAST = 0.001
"""A witness can be wrong, so it rules nobody out more firmly than this."""
_UPHELD, _AGREED = 0.9, 0.95
"""The joint confidence that a name needs if some witness is sure of it, and if none is."""
_DISPUTED = Decision(None, "conflict", cause="disagreement")


@dataclass(frozen=True)
class Witness:
    """One source's word. If it is `sure` of no `animal`, she is none of the herd."""

    basis: Basis
    animal: str | None
    confidence: float = 1
    sure: bool = True
    chances: Mapping[str, float] = field(default_factory=dict)
    """Of each animal on whom it has a view, `animal` among them."""
    status: Status = "ambiguous"
    """Why it gives no name, if it does not."""

    @classmethod
    def of_back(cls, opinion: Opinion) -> Witness:
        sure = opinion.status == "named"
        return cls(
            "back", opinion.closest, opinion.confidence, sure, opinion.chances, opinion.status
        )

    def lean(self, animal: str) -> float:
        """The log-odds that it adds to her case."""
        if animal == self.animal:
            own = self.confidence
        else:
            rest = 1 - max(sum(self.chances.values()), self.confidence)
            own = self.chances.get(animal, rest * _PRIOR)
        return log_odds(max(own, _LEAST)) - log_odds(_PRIOR)


def decide(witnesses: Sequence[Witness], otherwise: Status = "too_little") -> Decision:
    """A person always wins. Sure witnesses that differ give no name, and the rest are weighed.

    With no name, the last witness says why, or `otherwise` does if there is none.
    """
    for said in witnesses:
        if said.basis == "person":
            named = said.animal is not None
            return Decision(said.animal, "named" if named else "unknown", "person", float(named))
    if not witnesses:
        return Decision(None, otherwise)
    sure, last = [w for w in witnesses if w.sure], witnesses[-1]
    claimed = {w.animal for w in sure}
    if len(claimed) > 1:
        return _DISPUTED
    if claimed == {None}:
        return Decision(None, "unknown")
    unnamed = Decision(None, last.status, None, last.confidence)
    if len(witnesses) == 1:
        return Decision(last.animal, "named", last.basis, last.confidence) if sure else unnamed
    cases = {
        animal: chance(log_odds(_PRIOR) + sum(w.lean(animal) for w in witnesses))
        for w in sure or witnesses
        if (animal := w.animal) is not None
    }
    best = max(cases, key=cases.__getitem__, default=None)
    if best is None or cases[best] < (_UPHELD if sure else _AGREED):
        if any(w.basis != "back" for w in sure):
            return _DISPUTED
        return Decision(None, "ambiguous", None, cases[best]) if best and sure else unnamed
    counted = [w for w in witnesses if w.sure or w.lean(best) > 1]
    labelled = any(w.basis in _RANKS for w in counted)
    return Decision(
        best, "named", "+".join(w.basis for w in counted), 1.0 if labelled else cases[best]
    )


def one_place_at_a_time(
    spans: Sequence[tuple[float, float]],
    decisions: Sequence[Decision],
    slack_s: float = _TOGETHER_S,
    lead: float = _SURER,
) -> list[Decision]:
    """Of two encounters at once under one name, only one that is surer by `lead` keeps it."""
    kept = list(decisions)
    going: dict[str, list[int]] = defaultdict(list)
    for i in sorted(range(len(spans)), key=spans.__getitem__):
        if (animal := decisions[i].animal) is not None:
            going[animal] = [j for j in going[animal] if spans[j][1] - spans[i][0] > slack_s]
            for j in going[animal]:
                for one, other in ((i, j), (j, i)):
                    if (
                        decisions[one].basis != "person"
                        and _standing(decisions[one]) <= _standing(decisions[other]) + lead
                    ):
                        kept[one] = Decision(None, "conflict", cause="elsewhere")
            going[animal].append(i)
    return kept


def _standing(decision: Decision) -> float:
    first = (decision.basis or "").partition("+")[0]
    return _RANKS.get(first, 0) + log_odds(decision.confidence or 0)
