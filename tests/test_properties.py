"""What must hold for any input: cutting visits, weighing witnesses, and each table's round trip."""

import csv
from datetime import UTC, datetime
from itertools import accumulate, pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from herdmark.formats.tables import write_rows
from herdmark.identity.naming import Witness, decide
from herdmark.workflows.gathering import presences
from herdmark.workflows.measuring import BATCH, batches
from herdmark.workflows.shots import Shot

GAP_S = 5
COLUMNS = {"time": datetime, "animal": str, "frames": int, "confidence": 4}


@given(st.lists(st.tuples(st.integers(1, 90), st.sampled_from([5, 6, 600])), max_size=6))
def test_frames_are_cut_into_the_same_visits_however_they_are_batched(stays):
    steps = [step for frames, pause in stays for step in (pause, *[2] * (frames - 1))]
    times = list(accumulate(steps))
    runs = list(batches((Shot("a", time, 0, None) for time in times), GAP_S))
    assert [shot.time for run in runs for shot in run] == times
    assert all(len(run) < 2 * BATCH for run in runs)
    spans = [(run[0].time, run[-1].time, key) for key, run in enumerate(runs)]
    starts = times[:1] + [b for a, b in pairwise(times) if b - a > GAP_S]
    assert [start for start, *_ in presences(spans, GAP_S)] == starts


@st.composite
def witnesses(draw):
    found = []
    for basis in draw(st.lists(st.sampled_from(["log", "tag", "back"]), unique=True)):
        confidence = 1 if basis == "log" else draw(st.floats(0.01, 1))
        found.append(Witness(basis, draw(st.sampled_from("AB")), confidence, confidence >= 0.9))
    return found


@settings(max_examples=300)
@given(witnesses(), st.sampled_from(["A", "C", None]))
def test_a_name_never_goes_against_a_sure_witness_and_a_person_outvotes_all(heard, said):
    name = decide(heard).animal
    assert name is None or all(witness.animal == name for witness in heard if witness.sure)
    assert name is None or any(witness.animal == name for witness in heard)
    assert decide(heard[::-1]).animal == name
    assert decide([*heard, Witness("person", said)]).animal == said


def read_back(path):
    if path.suffix == ".parquet":
        return [list(row.values()) for row in parquet.read_table(path).to_pylist()]
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            rows = [[time, name.removeprefix("'"), *rest] for time, name, *rest in csv.reader(file)]
    else:
        book = CalamineWorkbook.from_path(path)
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return [[datetime.fromisoformat(t), name, int(n), float(c)] for t, name, n, c in rows[1:]]


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.integers(0, 2 * 10**12).map(lambda ms: datetime.fromtimestamp(ms / 1000, UTC)),
            st.text('007=+-@,;"\n ü猪', min_size=1),
            st.integers(0, 2**31),
            st.integers(0, 10_000).map(lambda n: n / 10_000),
        ).map(list),
        max_size=5,
    )
)
def test_a_table_reads_back_as_it_was_written(ending, tmp_path, rows):
    write_rows(rows, COLUMNS, path := tmp_path / f"table.{ending}")
    assert read_back(path) == rows
