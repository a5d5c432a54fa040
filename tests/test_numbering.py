from itertools import combinations

import pytest

import herdmark
from herdmark.tags.confusions import other_ways


def roster(folder, *lines):
    (folder / "roster.csv").write_text("\n".join(lines))
    return folder / "roster.csv"


@pytest.mark.parametrize(
    ("number", "ways"),
    [
        ("16", {"upside down": "91"}),
        ("68", {"upside down": "89"}),
        ("22", {"mirrored": "55", "mirrored upside down": "55"}),
        ("101", {}),
        ("47", {}),
    ],
)
def test_what_a_number_spells_other_ways_round(number, ways):
    assert other_ways(number) == ways


@pytest.mark.parametrize("count", [1, 5, 24, 150])
def test_suggested_tags_are_two_errors_apart_every_way_round(count, tmp_path):
    tags = herdmark.suggest_tags(count)
    assert len(set(tags)) == count and len({len(tag) for tag in tags}) == 1
    assert not any(tag[0] == "0" or other_ways(tag) for tag in tags)
    assert all(sum(map(str.__ne__, a, b, strict=True)) >= 2 for a, b in combinations(tags, 2))
    assert herdmark.check_roster(roster(tmp_path, "tag", *tags), min_risk=0) == []


def test_short_numbers_are_still_safer_than_a_plain_run(tmp_path):
    def risk(tags):
        return sum(
            p.risk for p in herdmark.check_roster(roster(tmp_path, "tag", *tags), min_risk=0)
        )

    assert risk(herdmark.suggest_tags(24, digits=2)) < risk(map(str, range(26, 50))) / 3


def test_new_tags_keep_apart_from_those_in_use(command, tmp_path):
    used = herdmark.suggest_tags(20)
    new = [
        r["tag"]
        for r in command("roster", "suggest", 9, "--roster", roster(tmp_path, "tag", *used)).rows
    ]
    assert len({*new, *used}) == 29
    assert herdmark.check_roster(roster(tmp_path, "tag", *new, *used), min_risk=0) == []


def test_check_lists_only_pairs_that_can_meet(command, tmp_path):
    rows = ["16,A,1,", "91,B,1,", "30,C,1,", "38,D,2,", "36,E,3,2026-01-31", "35,E,3,", "47,F,1,"]
    rows += ["47,G,1,", "542-533,H,1,"]
    run = command("roster", "check", roster(tmp_path, "tag,animal,pen,to", *rows))
    assert [(sorted([r["tag"], r["other"]]), r["cause"]) for r in run.rows] == [
        (["47", "47"], "same number"),
        (["16", "91"], "upside down"),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("suggest", 0), "expected 1 to"),
        (("suggest", 10**9), "expected 1 to"),
        (("suggest", 90, "--digits", 2), "allow more digits"),
        (("check", "none.csv"), "no such file"),
    ],
)
def test_what_cannot_be_done_names_its_cause(arguments, cause, command):
    run = command("roster", *arguments)
    assert run.code == 1 and cause in run.stderr
