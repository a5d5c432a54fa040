"""What must hold for any input: cutting visits, weighing witnesses, and exports' round trips."""

import csv
import io
import json
from datetime import UTC, datetime
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from herdmark.core.blocks import Coded
from herdmark.core.times import moment_at
from herdmark.core.visits import Visit
from herdmark.formats.icar import write_icar
from herdmark.formats.long_tables import write_blocks
from herdmark.formats.mot import MotBoxes, write_mot
from herdmark.formats.tables import write_rows
from herdmark.formats.via import write_via
from herdmark.identity.naming import Witness, decide
from herdmark.workflows.feeders.gathering import presences
from herdmark.workflows.feeders.measuring import BATCH, batches
from herdmark.workflows.feeders.shots import Shot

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

    def block(rows):
        columns = [[row[place] for row in rows] for place in range(4)]
        coded = [Coded(values[::-1], np.arange(len(rows))[::-1]) for values in columns[:2]]
        return dict(zip(COLUMNS, [*coded, *map(np.array, columns[2:])], strict=True))

    write_blocks([block(rows[:2]), block(rows[2:])], COLUMNS, path, ending)
    assert read_back(path) == rows


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.tuples(*[st.integers(0, 4000)] * 4, *[st.integers(2, 900)] * 2), min_size=1))
def test_boxes_read_back_from_mot_and_via(tmp_path, boxes):
    rows = sorted(boxes)
    block = dict(
        zip(("frame", "id", "left", "top", "width", "height"), np.array(rows).T, strict=True)
    )
    block["animal"] = Coded.same('"Käthe", 7', len(rows))
    with (path := tmp_path / "boxes.txt").open("w") as file:
        write_mot([block], file)
    read = {(i, p.left, p.top, p.width, p.height) for i, own in MotBoxes(path).items() for p in own}
    assert read == {(frame, *box) for frame, _, *box in rows}

    write_via([block], text := io.StringIO())
    cells = [
        list(map(json.loads, row[2:]))
        for row in list(csv.reader(text.getvalue().split("\n")))[1:-1]
    ]
    assert [
        (picture["frame"], region["track"], *list(shape.values())[1:])
        for picture, _, _, shape, region in cells
    ] == rows
    assert {region["animal"] for *_, region in cells} == {'"Käthe", 7'}


@given(
    st.lists(st.tuples(st.integers(0, 2 * 10**9), st.integers(0, 9999), st.none() | st.text())),
    st.timezones(),
)
def test_named_visits_read_back_from_icar(stays, zone):
    visits = [
        Visit(moment_at(start, zone), moment_at(start + length, zone), "a", animal, *[None] * 14)
        for start, length, animal in stays
    ]
    write_icar(visits, text := io.StringIO())
    assert [
        (
            datetime.fromisoformat(event["feedingStartingDateTime"]).timestamp(),
            event["feedVisitDuration"]["value"],
            event["animal"]["id"],
        )
        for event in json.loads(text.getvalue())["member"]
    ] == [stay for stay in stays if stay[2] is not None]
