"""Alerts, on barns whose named visits are written straight into the store."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

import herdmark
from herdmark import RosterEntry
from herdmark.core.plan import Plan
from herdmark.core.times import DAY_S
from herdmark.core.visits import Claims, Decided, Decision, Encounter
from herdmark.synth.feeder import FIRST_DAY, FeederBarn
from herdmark.synth.feeder_tags import FeederTags
from herdmark.workflows.barn import open_barn

PLAN = Plan(days=10, strangers=0, legible=0.5, width_px=32)
SOW, OTHER = "401", "408"


def herd(**changes):
    """Rightly named visits, and when each lost tag was lost."""
    simulation = FeederBarn(replace(PLAN, **changes))
    tags, visits = FeederTags(simulation), []
    for true in simulation.truth:
        number = true.animal if any(tags.shown(true)) else None
        visits.append(
            Decided(
                Encounter(true.feeder, true.start, true.end, 9, None, 9),
                Decision(true.animal, "named", "back", 1.0),
                claims=Claims(number, number, true.animal, None, true.animal, True),
            )
        )
    return visits, tags.lost


def day(visit):
    return int((visit.encounter.start - FIRST_DAY) // DAY_S) + 1


def on(number):
    return date(2026, 1, 4) + timedelta(number)


def alerts(folder, visits, roster=(), settings="", idle_frames=()):
    folder.mkdir(exist_ok=True)
    (folder / "barn.toml").write_text(settings)
    with open_barn(folder, "create") as barn, barn.transaction:
        barn.evidence.set_roster(roster)
        run = barn.decisions.run("0", "{}")
        frames = [(v.encounter.station, v.encounter.end, 0) for v in visits]
        barn.evidence.add_frames([*frames, *idle_frames], [v.encounter for v in visits])
        for key, visit in enumerate(visits, 1):
            keyed = replace(visit, encounter=replace(visit.encounter, parts=(key,)))
            barn.decisions.put([keyed], on(day(visit)), "", on(day(visit)), run)
    return [(a.kind, a.animal or a.station, a.time.date()) for a in herdmark.stored_alerts(folder)]


def hers(visit, *days):
    return visit.decision.animal == SOW and day(visit) in days


@pytest.fixture(scope="module")
def visits():
    return herd()[0]


@pytest.mark.parametrize("seed", range(4))
def test_a_sound_barn_has_no_alert(seed, tmp_path):
    assert alerts(tmp_path, herd(seed=seed)[0]) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_lost_tag_is_noticed_within_four_days_and_once(seed, tmp_path):
    visits, lost = herd(seed=seed, lost_tags=1 / 9, lost_after=2)
    ((kind, animal, when),) = alerts(tmp_path, visits)
    assert (kind, [animal]) == ("tag_lost", list(lost)) and on(3) <= when <= on(6)


@pytest.mark.parametrize("seed", range(4))
def test_clocks_that_were_never_set_raise_no_false_alert(seed, tmp_path):
    visits, lost = herd(seed=seed, lost_tags=1 / 9, lost_after=2)
    offsets = FeederBarn(replace(PLAN, seed=seed)).offsets

    def unset(e):
        return replace(e, start=e.start - offsets[e.station], end=e.end - offsets[e.station])

    found = alerts(tmp_path, [replace(v, encounter=unset(v.encounter)) for v in visits])
    assert [row[:2] for row in found] == [("tag_lost", *lost)]


def test_a_tag_that_was_never_read_is_not_lost(visits, tmp_path):
    unread = Claims(pictured=True)
    assert not alerts(
        tmp_path, [replace(v, claims=unread) if hers(v, *range(11)) else v for v in visits]
    )


@pytest.mark.parametrize("claims", [Claims(), Claims(pictured=True)])
def test_a_colour_camera_that_fails_loses_nobody_her_tag(claims, visits, tmp_path):
    found = alerts(tmp_path, [replace(v, claims=claims) if day(v) > 3 else v for v in visits])
    assert sorted(row[:2] for row in found) == [("sensor_down", f"Camera{n}") for n in (1, 2, 3)]


def test_a_dirty_lens_loses_nobody_her_tag(visits, tmp_path):
    rng, unread = np.random.default_rng(0), Claims(pictured=True)
    dimmed = [replace(v, claims=unread) if day(v) > 3 and rng.random() < 0.8 else v for v in visits]
    assert {kind for kind, *_ in alerts(tmp_path, dimmed)} <= {"sensor_down"}


@pytest.mark.parametrize("days", [(5,), (5, 6, 7), (10,), (2,)])
def test_a_fast_is_one_alert_on_its_first_day(days, visits, tmp_path):
    found = alerts(tmp_path, [v for v in visits if not hers(v, *days)])
    assert found == [("not_fed", SOW, on(days[0]))]


def test_a_day_that_has_only_begun_is_no_fast(visits, tmp_path):
    assert not alerts(tmp_path, [v for v in visits if v.encounter.start < FIRST_DAY + 8.3 * DAY_S])


def test_visits_that_may_be_hers_are_no_fast(visits, tmp_path):
    unsure, blind = Decision(None, "ambiguous"), Decision(None, "too_little")
    changed = [
        replace(v, decision=unsure)
        if hers(v, 4)
        else Decided(replace(v.encounter, usable=0), blind, claims=Claims(pictured=True))
        if hers(v, 6)
        else v
        for v in visits
    ]
    assert not alerts(tmp_path, changed)


@pytest.mark.parametrize("stations", [["Camera1"], ["Camera1", "Camera2", "Camera3"]])
@pytest.mark.parametrize("fault", ["silent", "blind"])
def test_a_sensor_that_is_down_has_one_alert_and_the_animals_none(
    stations, fault, visits, tmp_path
):
    def down(visit):
        return visit.encounter.station in stations and day(visit) in (5, 6)

    kept = [v for v in visits if not hers(v, 5, 6) and not down(v)]
    if fault == "blind":
        blind = Decision(None, "too_little")
        kept += [Decided(replace(v.encounter, usable=0), blind) for v in visits if down(v)]
    assert sorted(row[:2] for row in alerts(tmp_path, kept)) == [
        ("sensor_down", s) for s in stations
    ]


def test_a_station_that_is_still_down_silences_the_animals_until_it_is_written_off(
    visits, tmp_path
):
    kept = [
        v for v in visits if not hers(v, 8) and (v.encounter.station != "Camera1" or day(v) < 5)
    ]
    assert [row[:2] for row in alerts(tmp_path / "a", kept)] == [("sensor_down", "Camera1")]
    found = alerts(tmp_path / "b", kept, settings=f"[stations.Camera1]\nuntil = {on(4)}")
    assert ("not_fed", SOW, on(8)) in found and "sensor_down" not in {row[0] for row in found}


def test_frames_of_an_empty_stall_show_that_she_did_not_come(tmp_path):
    kept = [v for v in herd(sows=1, stations=1)[0] if day(v) != 5]
    idle = [("Camera1", time, 0) for time in np.arange(FIRST_DAY, FIRST_DAY + 9 * DAY_S, 600)]
    assert alerts(tmp_path / "a", kept, idle_frames=idle) == [("not_fed", SOW, on(5))]
    assert [row[0] for row in alerts(tmp_path / "b", kept)] == ["sensor_down"]


def test_a_drop_is_judged_against_her_own_habit(visits, tmp_path):
    def shortened(visit, share):
        e = visit.encounter
        return replace(visit, encounter=replace(e, end=e.start + (e.end - e.start) * share))

    changed = [
        shortened(v, 0.25) if hers(v, 6, 7, 8) or v.decision.animal == OTHER else v for v in visits
    ]
    assert alerts(tmp_path, changed) == [("feeding_dropped", SOW, on(6))]


def test_a_logged_intake_counts_before_time_at_the_feeder(visits, tmp_path):
    weighed = [replace(v, intake_kg=0.1 if hers(v, 7) else 0.3) for v in visits]
    assert alerts(tmp_path, weighed) == [("feeding_dropped", SOW, on(7))]
    assert "0.80 kg" in herdmark.stored_alerts(tmp_path)[0].message


def test_the_roster_says_who_is_due(visits, tmp_path):
    roster = [
        RosterEntry(SOW, pen="1", last_day=on(4)),
        RosterEntry(SOW, pen="farrowing", first_day=on(5), last_day=on(7)),
        RosterEntry(SOW, pen="1", first_day=on(8)),
        RosterEntry("77", "Gilt", pen="1", first_day=on(6)),
        RosterEntry("78", "Boar", pen="2"),
    ]
    found = alerts(tmp_path, [v for v in visits if not hers(v, 5, 6, 7)], roster)
    assert found == [("not_fed", "Gilt", on(7))]


def test_the_command_prints_the_documented_columns(command, visits, tmp_path):
    alerts(tmp_path, [v for v in visits if not hers(v, 5)])
    assert command("export", "alerts", "--barn", ".").stdout.splitlines() == [
        "time,kind,animal,station,message",
        "2026-01-09T23:59:59.000+00:00,not_fed,401,,no visit on 2026-01-09",
    ]
