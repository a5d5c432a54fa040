import re

import pytest
from feeders import copy_visits

from herdmark.workflows.feeders.simulating import write_simulation


def last_row(run):
    assert run.code == 0
    header, *rows = (re.split(r"\s{2,}", line) for line in run.stdout.splitlines()[1:])
    return dict(zip(header, rows[-1], strict=True))


def test_the_simulator_is_labelled_as_such(command):
    run = command(
        "evaluate",
        "visits",
        "--sows",
        4,
        "--stations",
        1,
        "--days",
        3,
        "--visits-a-day",
        3,
        "--frames",
        5,
    )
    assert run.stdout.startswith("Simulated") and "Recalibration 1 (day 2)" in run.stdout
    row = last_row(run)
    assert (row["Visits"], row["Visit %"], row["Strangers named"]) == ("24", "100.0", "0 of 6")


@pytest.mark.parametrize("swap", [False, True])
def test_only_the_first_days_labels_teach(swap, command, sows, recorded, tmp_path):
    one, other = sows.sows[:2]
    swapped = {one: other, other: one} if swap else {}

    def place(visit):
        late = visit.start > sows.truth[0].start + 0.7 * 86_400
        animal = swapped.get(visit.animal, visit.animal) if late else visit.animal
        return f"{animal}/{visit.feeder}/{visit.start:.0f}__"

    folder = copy_visits(sows, recorded, sows.truth, tmp_path / "data", place)
    clocks = "".join(
        f"[stations.{name}]\nclock_offset_s = {offset}\n" for name, offset in sows.offsets.items()
    )
    (tmp_path / "barn.toml").write_text(clocks)
    row = last_row(command("evaluate", "visits", folder, "--settings", "barn.toml"))
    assert float(row["Visit %"]) == pytest.approx(60 if swap else 100, abs=5)


def test_a_log_of_all_days_is_the_truth(command, sows, tmp_path):
    write_simulation(sows, tmp_path, log_days=3)
    row = last_row(command("evaluate", "visits", "frames", "--log", "log.csv"))
    assert row["Visits"] == "40" and float(row["Rightly named %"]) >= 95
