"""Tags and backs together. The backs are measured from simulated depth, and the reads scripted."""

from datetime import date, timedelta

import pytest
from feeders import outcome
from scipy.stats import binomtest

import herdmark
from herdmark.backs.surface import SurfaceBackbone
from herdmark.core.odds import Share
from herdmark.core.plan import Plan
from herdmark.core.tags import Reading
from herdmark.core.times import DAY_S
from herdmark.core.tracks import Sighting
from herdmark.core.visits import Encounter, Record
from herdmark.store.pictures import Picture
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.workflows.barn import open_barn
from herdmark.workflows.feeders.measuring import looked_at
from herdmark.workflows.feeders.visits import settle

TAGS = dict(zip("ABCDEFG", ["401", "408", "415", "422", "429", "436", "443"], strict=True))
HERD = "A:A A B:B B C:C C D:D D E:E E"
"""Visits in order: whose back it is, and after each colon whose tag is read, or what number."""


@pytest.fixture(scope="session")
def shapes():
    simulation = FeederBarn(
        Plan(sows=7, stations=1, days=4, visits_a_day=9, frames=6, strangers=0, width_px=320)
    )
    backbone, letters, found = SurfaceBackbone(), dict(zip(TAGS.values(), TAGS, strict=True)), {}
    for visit in simulation.truth:
        looks = [looked_at(depth, backbone)[1] for _, depth in simulation.frames(visit)]
        if len(looks := [look for look in looks if look is not None]) > 2:
            found.setdefault(letters[visit.animal], []).append(backbone.join(looks))
    return found


class Feeder:
    def __init__(self, folder, shapes):
        self.barn, self._days, self.truth = folder / "barn", 0, []
        self._shapes = {letter: iter(backs * 2) for letter, backs in shapes.items()}
        with open_barn(self.barn, "create"):
            pass
        self.roster("tag,animal", *(f"{tag},{letter}" for letter, tag in TAGS.items()))

    def roster(self, *lines):
        (self.barn / "roster.csv").write_text("\n".join(lines))
        herdmark.visits([], self.barn, roster=self.barn / "roster.csv")

    def days(self, *days, log=()):
        with open_barn(self.barn, "write") as barn:
            with barn.transaction:
                for script in days:
                    for place, visit in enumerate(script.split()):
                        self._add(barn, FIRST_DAY + self._days * DAY_S + 1800 * (place + 10), visit)
                    self._days += 1
            settle(barn, log)

    def _add(self, barn, start, visit):
        visit, _, station = visit.partition("@")
        (letter, *read), station = visit.split(":"), station or "north"
        encounter = Encounter(station, start, start + 10, 6, next(self._shapes[letter]), 6)
        barn.evidence.add_frames([(station, start + 10, 0)], [encounter])
        x = 100 + 17 * len(self.truth) % 300
        readings = [(Reading(False, False, 1, {TAGS.get(tag, tag): 0.99}),) for tag in read]
        tags = [Sighting(0, x, 90 * i, 30, own, None, ()) for i, own in enumerate(readings)]
        barn.pictures.add(Picture(station, start + second, 0, tags) for second in (4, 6))
        self.truth.append(letter)

    def rows(self, letter=None):
        rows = zip(self.truth, herdmark.stored_visits(self.barn), strict=True)
        return [row for true, row in rows if letter in (None, true)]

    def names(self, letter):
        return [row.animal for row in self.rows(letter)]

    def misnamed(self):
        return [
            (a, r.animal)
            for a, r in zip(self.truth, self.rows(), strict=True)
            if r.animal not in (a, None)
        ]

    def history(self):
        return "; ".join(version.change for version in herdmark.gallery_history(self.barn))

    def alerts(self, kind):
        return [alert for alert in herdmark.stored_alerts(self.barn) if alert.kind == kind]


@pytest.fixture
def feeder(shapes, tmp_path):
    return Feeder(tmp_path, shapes)


def on(number):
    return date(2026, 1, 4) + timedelta(number)


def test_tags_enrol_the_backs_and_the_basis_says_what_counted(feeder):
    feeder.days(HERD, HERD)
    assert [row.animal for row in feeder.rows()] == feeder.truth
    assert [row.basis for row in feeder.rows("A")] == ["tag", "back", "tag+back", "back"]


def test_with_no_roster_a_number_is_its_own_name(shapes, tmp_path):
    feeder = Feeder(tmp_path, shapes)
    with open_barn(feeder.barn, "write") as barn, barn.transaction:
        barn.evidence.set_roster([])
    feeder.days(HERD, HERD)
    assert [row.animal for row in feeder.rows()] == [TAGS[letter] for letter in feeder.truth]


def test_a_visit_whose_tag_and_back_disagree_is_held_and_teaches_nothing(feeder):
    feeder.days(HERD, HERD)
    before = herdmark.gallery_history(feeder.barn)
    feeder.days("A:B")
    held = feeder.rows()[-1]
    assert (held.animal, held.status, held.tag, held.back) == (None, "conflict", "B", "A")
    assert herdmark.gallery_history(feeder.barn) == before
    (alert,) = feeder.alerts("conflict")
    assert "the tag reads 408, which is B's, but the back is A's" in alert.message
    page = herdmark.report(feeder.barn).read_text()
    agreed = sum(row.tag == row.back is not None for row in feeder.rows())
    low, high = Share(agreed, agreed + 1).interval
    assert (
        agreed > 3
        and f"{100 * low:.1f} to {100 * high:.1f}%), in {agreed} of {agreed + 1} " in page
    )
    herdmark.enrol(feeder.barn, "A", station="north", at=held.start)
    assert feeder.rows()[-1].basis == "person" and not feeder.alerts("conflict")


@pytest.mark.parametrize(("part", "whole"), [(5, 6), (0, 3), (990, 1000)])
def test_the_interval_is_wilsons(part, whole):
    expected = binomtest(part, whole).proportion_ci(method="wilson")
    assert Share(part, whole).interval == pytest.approx(expected, abs=1e-4)


def test_the_back_chooses_between_her_tag_and_a_neighbours(feeder):
    feeder.days(HERD, HERD, "A:A:B F:F:G")
    assert [(row.animal, row.number) for row in feeder.rows()[-2:]] == [("A", None), (None, None)]


@pytest.mark.parametrize("first", ["F:G F", "F:G F:F F", "F:G G:G F"])
def test_an_enrolment_on_a_misread_is_undone(first, feeder):
    feeder.days(HERD, f"{HERD} {first}", *[f"{HERD} F G F:F G:G"] * 3)
    assert feeder.misnamed() == []
    assert feeder.names("F")[-4:] == ["F"] * 4 and feeder.names("G")[-4:] == ["G"] * 4


def test_two_tags_on_one_new_back_name_neither(feeder):
    feeder.days(HERD, HERD, f"{HERD} F:G F:F F")
    assert feeder.names("F") == [None] * 3


def test_a_profile_that_drifts_onto_another_animal_is_rolled_back(feeder):
    others = "C:C C D:D D E:E E"
    feeder.days(HERD, HERD, HERD, others)
    with open_barn(feeder.barn, "write") as barn, barn.transaction:
        gallery = barn.gallery_before(date.max)
        gallery.profiles["A"], gallery.profiles["B"] = gallery.profiles["B"], gallery.profiles["A"]
        barn.galleries.add(on(4), FIRST_DAY + 4 * DAY_S, 5, "drifted", gallery.save())
    feeder.days(f"{others} A B")
    assert feeder.misnamed() == [("A", "B"), ("B", "A")]
    feeder.days(f"{others} A:A B:B A:A B:B")
    assert "profile of A, so it was rolled back" in feeder.history()
    assert [row.animal for row in feeder.rows()] == feeder.truth


def test_a_tag_that_is_always_misread_takes_nobodys_profile(feeder):
    feeder.days(HERD, HERD, HERD, *["A:B A B:B B C:C C"] * 3)
    assert feeder.misnamed() == [] and "contradict" not in feeder.history()
    assert feeder.names("A")[-2:] == [None, "A"]


def test_a_sow_whose_shape_has_changed_is_enrolled_again(feeder):
    others = "B:B B C:C C D:D D"
    feeder.days(HERD, HERD, HERD, others, f"{others} F:A F", f"{others} F:A F", f"{others} F")
    assert feeder.names("F") == ["A"] * 5 and set(feeder.names("A")) == {"A"}


def test_strangers_are_grouped_and_one_command_names_one(command, feeder):
    feeder.days(HERD, *[f"{HERD} F G F"] * 3)
    first, second = command("gallery", "strangers", "--barn", feeder.barn).rows
    assert (first["visits"], second["visits"]) == ("6", "3")
    assert {row.stranger for row in feeder.rows("F")} == {first["stranger"]}
    assert first["stranger"] in feeder.alerts("stranger")[0].message
    for name, row in (("Nova", first), ("G", second)):
        assert not command(
            "gallery", "enrol", name, "--stranger", row["stranger"], "--barn", feeder.barn
        ).code
    feeder.days("F G")
    assert (feeder.names("F"), feeder.names("G")) == (["Nova"] * 7, ["G"] * 4)
    assert not feeder.alerts("stranger")
    assert (
        "no stranger s-0"
        in command("gallery", "enrol", "X", "--stranger", "s-0", "--barn", feeder.barn).stderr
    )


def test_one_read_names_a_stranger_however_long_she_has_come(feeder):
    feeder.days(HERD, HERD, *["F A:A"] * 20)
    assert set(feeder.names("F")) == {None}
    feeder.days("F:F")
    assert feeder.names("F") == ["F"] * 21 and not herdmark.stored_strangers(feeder.barn)


def test_an_unlisted_tag_names_nobody_until_the_roster_has_it(feeder):
    feeder.days(HERD, *[f"{HERD} F:77 F"] * 2)
    assert set(feeder.names("F")) == {None}
    assert "her tag reads 77" in feeder.alerts("stranger")[0].message
    feeder.roster("tag,animal", "77,Nova")
    assert feeder.names("F") == ["Nova"] * 4 and feeder.misnamed() == [("F", "Nova")] * 4


@pytest.mark.parametrize(
    "rows", [["77,A,,"], [f"401,A,,{on(3)}", f"77,A,{on(4)},"]], ids=["written over", "dated"]
)
def test_a_retagging_entered_late_leaves_her_history_whole(rows, feeder):
    feeder.days(HERD, HERD, HERD, *[HERD.replace("A:A", "A:77")] * 4)
    assert feeder.names("A")[-2:] == [None, "A"]
    feeder.roster("tag,animal,from,to", *rows, *(f"{TAGS[a]},{a},," for a in "BCDE"))
    assert [row.animal for row in feeder.rows()] == feeder.truth


@pytest.mark.parametrize("old", [[f"401,A,,{on(2)}"], []], ids=["dated", "deleted"])
def test_a_tag_that_is_used_again_names_its_new_wearer(old, feeder):
    feeder.days(HERD, HERD)
    rows = [*old, f"401,F,{on(3)},", *(f"{TAGS[a]},{a},," for a in "BCDE")]
    feeder.roster("tag,animal,from,to", *rows)
    feeder.days(*[HERD.replace("A:A A", "F:A F")] * 2)
    assert [row.animal for row in feeder.rows()] == feeder.truth


def test_pens_may_share_a_number_and_an_animal_may_move(feeder):
    (feeder.barn / "barn.toml").write_text("[stations.north]\npen = 1\n[stations.south]\npen = 2")
    rows = [f"{TAGS[a]},{a},1,," for a in "ACDE"] + ["401,F,2,,"]
    feeder.roster("tag,animal,pen,from,to", *rows, "408,B,1,,")
    feeder.days(*[f"{HERD} F:A@south F@south"] * 2, "B@south F@south A")
    assert feeder.names("B")[-1] is None
    feeder.roster("tag,animal,pen,from,to", *rows, f"408,B,2,{on(3)},")
    assert [row.animal for row in feeder.rows()] == feeder.truth


def test_log_and_tag_check_each_other(feeder):
    (feeder.barn / "barn.toml").write_text('[stations.north]\nfeeder = "1"\nclock_offset_s = 0')
    starts = [FIRST_DAY + 2 * DAY_S + 1800 * place for place in (10, 11, 12)]
    log = [Record("1", at, at + 10, TAGS[a]) for at, a in zip(starts, "AGC", strict=True)]
    feeder.days(HERD, HERD, "A:A F:F C:77", log=log)
    assert [row.basis or row.status for row in feeder.rows()[-3:]] == ["log+tag", "conflict", "log"]


def test_it_does_not_matter_how_the_days_are_split(shapes, tmp_path):
    days = [HERD, f"{HERD} F:G F", f"{HERD} F G F:F G", f"{HERD} F G:G", f"{HERD} F:F G"]
    whole, split, redone = (Feeder(tmp_path / name, shapes) for name in "abc")
    whole.days(*days)
    for day in days:
        split.days(day)
        redone.days(day)
        with open_barn(redone.barn, "write") as barn:
            barn.evidence.reopen(barn.decisions.last_end())
            settle(barn)
    assert outcome(whole.barn) == outcome(split.barn) == outcome(redone.barn)
