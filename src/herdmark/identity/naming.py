"""The decision: who an encounter is, from all that speaks to it, or why that cannot be said."""

from collections import defaultdict
from collections.abc import Sequence

from herdmark.core.odds import log_odds
from herdmark.core.visits import Decision, Label, Opinion

_TOGETHER_S = 4
"""Two cameras' corrected clocks can differ by this much."""
_SURER = 3.0
"""The log-odds by which one of two visits at once must lead to keep its name."""


def decide(label: Label | None, opinion: Opinion | None, *, has_gallery: bool) -> Decision:
    """A person always wins. A label that the back surely contradicts gives no name."""
    if label:
        if (
            opinion
            and opinion.status == "named"
            and opinion.closest != label.animal
            and label.basis != "person"
        ):
            return Decision(None, "conflict")
        return Decision(label.animal, "named", label.basis, 1.0)
    if opinion is None:
        return Decision(None, "too_little" if has_gallery else "no_gallery")
    if opinion.status != "named":
        return Decision(None, opinion.status, None, opinion.confidence)
    return Decision(opinion.closest, "named", "back", opinion.confidence, opinion.teaches)


def one_place_at_a_time(
    spans: Sequence[tuple[float, float]], decisions: Sequence[Decision]
) -> list[Decision]:
    """Of two visits at once under one name, only a far surer one keeps it."""
    kept = list(decisions)
    going: dict[str, list[int]] = defaultdict(list)
    for i in sorted(range(len(spans)), key=spans.__getitem__):
        if (animal := decisions[i].animal) is not None:
            going[animal] = [j for j in going[animal] if spans[j][1] - spans[i][0] > _TOGETHER_S]
            for j in going[animal]:
                for one, other in ((i, j), (j, i)):
                    if (
                        decisions[one].basis != "person"
                        and _standing(decisions[one]) < _standing(decisions[other]) + _SURER
                    ):
                        kept[one] = Decision(None, "conflict")
            going[animal].append(i)
    return kept


def _standing(decision: Decision) -> float:
    return {"back": 0, "log": 100, "folder": 200, "person": 300}[
        decision.basis or "back"
    ] + log_odds(decision.confidence or 0)
