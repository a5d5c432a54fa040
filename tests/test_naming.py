from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdmark import Roster
from herdmark.core.visits import Clock, Decided, Decision, Encounter, Record
from herdmark.identity.labels import Labels
from herdmark.identity.naming import Witness, decide, one_place_at_a_time
from herdmark.metrics.visits import Truth, score_visits


def encounter(start, end):
    return Encounter("cam", start, end, 1, None, 0)


@pytest.mark.parametrize(
    ("span", "expected"),
    [
        ((101, 139), ("A", 1)),
        ((98, 142), ("A", 1)),
        ((120, 170), None),
        ((80, 120), None),
        ((145, 195), ("B", 5)),
        ((302, 318), None),
    ],
)
def test_only_a_visit_within_one_animals_record_is_labelled(span, expected):
    records = [
        Record("F", 100, 140, "A", 1),
        Record("F", 142, 160, "B", 2),
        Record("F", 165, 200, "B", 3),
    ]
    records += [Record("F", 300, 330, "A"), Record("F", 310, 350, "B")]
    labels = Labels(records, [], {"cam": Clock(0, "F")}, Roster())
    label, record = labels.label(encounter(*span)), labels.record(encounter(*span))
    assert (label and (label.animal, record.intake_kg)) == expected


def back(**chances):
    closest = max(chances, key=chances.get)
    return Witness("back", closest, chances[closest], chances[closest] >= 0.9, chances, "unknown")


def tag(animal, confidence=0.99):
    return Witness("tag", animal, confidence, confidence >= 0.95, {animal: confidence})


@pytest.mark.parametrize(
    ("witnesses", "expected"),
    [
        ([Witness("person", "A"), tag("B"), back(B=0.999)], ("A", "person")),
        ([Witness("log", "A"), back(B=0.999)], (None, "conflict")),
        ([Witness("log", "A"), tag("B")], (None, "conflict")),
        ([Witness("log", "A"), back(A=0, B=0.1)], ("A", "log")),
        ([tag("A"), back(A=0.999)], ("A", "tag+back")),
        ([tag("A"), back(B=0.999)], (None, "conflict")),
        ([tag("A"), back(A=0, B=0.01)], (None, "conflict")),
        ([tag("New"), back(A=0, B=0.01)], ("New", "tag")),
        ([tag("A", 0.8), back(A=0.7)], ("A", "tag+back")),
        ([tag("A", 0.8), back(B=0.7)], (None, "unknown")),
        ([tag("A", 0.8), back(B=0.9999)], ("B", "back")),
        ([tag("A", 0.8)], (None, "ambiguous")),
        ([Witness("tag", None, 0.99), back(A=0.999)], (None, "conflict")),
        ([], (None, "too_little")),
    ],
)
def test_one_decision_weighs_every_source(witnesses, expected):
    decision = decide(witnesses)
    assert (decision.animal, decision.basis or decision.status) == expected


visits = st.tuples(
    st.integers(0, 200),
    st.integers(10, 60),
    st.sampled_from("AB"),
    st.sampled_from([0.91, 0.99, 0.99999]),
)


@given(st.lists(visits, max_size=8))
def test_no_animal_is_in_two_places_at_once(rows):
    spans = [(start, start + length) for start, length, *_ in rows]
    decisions = [Decision(animal, "named", "back", confidence) for *_, animal, confidence in rows]
    kept = one_place_at_a_time(spans, decisions)

    def together(i, j):
        return (
            decisions[i].animal == decisions[j].animal
            and min(spans[i][1], spans[j][1]) - max(spans[i][0], spans[j][0]) > 4
        )

    assert not any(
        together(i, j) and kept[i].animal and kept[j].animal
        for i, j in combinations(range(len(rows)), 2)
    )
    assert all(
        kept[i].animal or any(together(i, j) for j in range(len(rows)) if j != i)
        for i in range(len(rows))
    )


def test_the_surer_of_two_visits_at_once_keeps_the_name():
    decisions = [Decision("A", "named", "back", 0.95), Decision("A", "named", "log", 1.0)]
    assert [d.animal for d in one_place_at_a_time([(0, 30), (10, 40)], decisions)] == [None, "A"]


def test_scoring_counts_merged_visits_and_named_strangers_as_wrong():
    truth = Truth(
        Record("cam", start, start + 20, animal)
        for start, animal in [(0, "A"), (22, "B"), (100, "X"), (200, "B")]
    )
    rows = [(0, 42, "A"), (100, 120, "B"), (200, 220, None)]
    score = score_visits(
        [Decided(encounter(a, b), Decision(name, "named")) for a, b, name in rows], truth, "AB"
    )
    assert (score.visits, score.right, score.wrong, score.named, score.strangers_named) == (
        3,
        1,
        2,
        2,
        1,
    )
