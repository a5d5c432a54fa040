from collections import Counter
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import clips, lying, named, names_along, pacing

from herdmark.core.pigs import Pig
from herdmark.core.roster import RosterEntry
from herdmark.core.tags import Spot
from herdmark.identity.appearance import appearance_odds
from herdmark.pigs.wearer import wearer
from herdmark.tracks.phantoms import without_phantoms

A, B, C = pacing(100), pacing(300, 55), lying(600, 600)
HERD = [RosterEntry(tag) for tag in ("26", "27", "28")]


def often(pig, tag, *seconds):
    return [(second, pig, tag) for second in seconds]


@pytest.mark.parametrize("fps", [1, 5, 25])
def test_late_reads_name_the_whole_track_back_across_clips(fps):
    rows = named(clips([A, B], 70, often(0, "26", 60, 65) + often(1, "27", 2, 8), fps), listed=HERD)
    assert (names_along(rows, A), names_along(rows, B)) == ({"26"}, {"27"})
    assert len({track for *_, track, _ in rows}) == 2


def test_a_vacant_name_is_not_forced_on_an_unread_pig():
    rows = named(clips([A, B, C], 60, often(0, "26", 5, 30) + often(1, "27", 9, 40)), listed=HERD)
    assert names_along(rows, C) == {None}


def test_nor_is_it_forced_after_a_misread_of_that_name_on_another_pig():
    reads = often(0, "26", 5, 30, 50) + often(1, "27", 9, 40) + often(0, "28", 15)
    assert names_along(named(clips([A, B, C], 60, reads), listed=HERD), C) == {None}


def test_an_unlisted_number_is_not_snapped_to_the_roster():
    rows = named(clips([A, B], 60, often(0, "26", 5, 30) + often(1, "29", 9, 25, 40)), listed=HERD)
    assert (names_along(rows, A), names_along(rows, B)) == ({"26"}, {None})


def test_one_misread_of_a_lying_pig_does_not_win_by_being_repeated():
    reads = often(0, "26", 5, 20, 35, 50) + often(1, "26", *range(60))
    rows = named(clips([A, C], 60, reads), listed=HERD)
    assert names_along(rows, C) == {None}


def test_reads_that_contradict_a_track_split_it():
    reads = often(0, "26", 2, 7, 12, 17, 22) + often(0, "27", 52, 57, 62, 67, 72)
    rows = named(clips([A], 80, reads), listed=HERD)
    assert (names_along(rows, A, 0, 20), names_along(rows, A, 60)) == ({"26"}, {"27"})
    assert names_along(rows, A, 42, 50) == {None}
    assert len({(track, name) for *_, track, name in rows if name}) == 2


def sheltering(before, after):
    """Into a shelter at 600, 300, and out again ten seconds later."""

    def path(t):
        side, away = (before, 20 - t) if t < 20 else (after, t - 30)
        return (600 + side * 25 * away, 300) if away > 0 else None

    return path


def test_pigs_that_leave_a_shelter_together_wait_for_a_read():
    one, other = sheltering(-1, 1), sheltering(1, -1)
    reads = often(0, "26", 2, 8) + often(1, "27", 2, 8)
    rows = named(clips([one, other], 50, reads), listed=HERD)
    assert names_along(rows, one, 35) == names_along(rows, other, 35) == {None}
    rows = named(clips([one, other], 50, reads + often(0, "26", 40, 46)), listed=HERD)
    assert (names_along(rows, one, 35), names_along(rows, other, 35)) == ({"26"}, {"27"})


def test_a_lying_pig_that_is_missed_for_a_while_is_bridged():
    made = clips([lambda t: None if 30 < t < 38 else C(t), A], 60, often(0, "28", 3, 15, 50))
    assert Counter(name for *_, name in named(made, listed=HERD))["28"] == 300


def test_with_no_roster_the_numbers_read_often_become_the_herd():
    reads = often(0, "007", 5, 15, 30, 45) + often(1, "7", 9, 20, 40) + often(2, "88", 12)
    rows = named(clips([A, B, C], 60, reads))
    assert [names_along(rows, path) for path in (A, B, C)] == [{"007"}, {"7"}, {None}]


def test_colour_and_number_make_an_identity():
    times = 5, 15, 25, 35, 45
    made = clips([A, B], 60, often(0, "22 yellow", *times) + often(1, "22 blue", *times))
    listed = [RosterEntry("22", "Berta", "yellow"), RosterEntry("22", "Frieda", "blue")]
    for pen, names in (({}, ("22 yellow", "22 blue")), ({"listed": listed}, ("Berta", "Frieda"))):
        rows = named(made, **pen)
        assert [names_along(rows, path) for path in (A, B)] == [{name} for name in names]


def test_a_reused_tag_names_whoever_wears_it_that_day():
    listed = [
        RosterEntry("26", "Berta", last_day=date(2026, 3, 1)),
        RosterEntry("26", "Frieda", first_day=date(2026, 3, 2)),
    ]
    start = datetime(2026, 3, 2, 8, tzinfo=UTC).timestamp()
    rows = named(clips([A], 30, often(0, "26", 5, 20), start=start), listed=listed)
    assert {name for *_, name in rows} == {"Frieda"}


def test_pigs_outside_the_mask_are_left_out_with_their_reads():
    made = clips([A, C], 30, often(0, "26", 5, 20) + often(1, "27", 5, 20))
    rows = named(made, listed=HERD, mask=[(0, 0), (1280, 0), (1280, 400), (0, 400)])
    assert {(y, name) for _, _, y, _, name in rows} == {(100, "26")}


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_nobody_is_ever_in_two_places(seed):
    rng = np.random.default_rng(seed)
    walks = rng.uniform(200, 500, (5, 1, 2)) + rng.normal(0, 14, (5, 150, 2)).cumsum(1)
    seen = rng.random((5, 150)) > 0.1
    paths = [
        lambda t, i=i: tuple(walks[i, round(t * 5)]) if seen[i, round(t * 5)] else None
        for i in range(5)
    ]
    reads = [
        (frame / 5, pig, str(rng.integers(26, 29)))
        for pig, frame in np.argwhere(seen & (rng.random((5, 150)) < 0.05))
    ]
    rows = named(clips(paths, 30, reads), listed=HERD)
    assert max(Counter((time, track) for time, _, _, track, _ in rows).values()) == 1
    assert max(Counter((row[0], row[4]) for row in rows if row[4]).values(), default=1) == 1
    assert (
        max(Counter(track for track, _ in {r[3:] for r in rows if r[4]}).values(), default=1) == 1
    )


def test_a_tag_goes_to_the_pig_whose_skin_it_touches():
    along = np.linspace(0, 200, 9)
    rising = Pig(0, 0, 200, 200, 0.9, None, np.column_stack([along, 200 - along, np.ones(9)]))
    falling = Pig(0, 0, 200, 200, 0.9, None, np.column_stack([along, along, np.ones(9)]))
    assert wearer(Spot(180, 22, 20, 1), [falling, rising]) is rising
    assert wearer(Spot(100, 100, 20, 1), [falling, rising]) is None


def test_a_faint_box_is_kept_unless_it_lies_on_surer_ones():
    sure, between, alone = (Pig(0, y, 160, 60, c) for y, c in ((0, 0.9), (30, 0.5), (300, 0.4)))
    assert without_phantoms([sure, between, alone]) == [sure, alone]


def colour_odds(doubtful, seconds):
    """For one doubtful track, beside three animals that are known by three stretches each."""
    tints = np.repeat([(0.10, 0.0), (0.14, 0.0), (0.10, 0.04)], 3, 0)
    tints += np.random.default_rng(0).normal(0, 0.003, tints.shape)
    chances = np.vstack([np.repeat(np.eye(3), 3, 0), (0.5, 0.5, 0)])
    looks, spans = np.vstack([tints, doubtful]), np.r_[[30] * 9, seconds]
    return appearance_odds(looks, spans, chances, np.arange(10))


def test_colour_speaks_only_on_doubtful_tracks_by_day_and_time_adds_nothing_for_long():
    odds = colour_odds((0.14, 0), 120)
    assert odds[-1, 1] > 2 > -2 > odds[-1, 0]
    assert not odds[:-1].any()
    assert colour_odds((0.14, 0), 10_000) == pytest.approx(odds)
    assert not colour_odds((0, 0), 120).any()
    assert not colour_odds((np.nan, np.nan), 120).any()


def test_a_pig_from_a_detector_that_gives_skin_but_no_area_is_kept():
    pig = Pig(0, 0, 160, 60, 0.9, skin=np.array([(40, 30, 1), (120, 30, 1)]))
    assert without_phantoms([pig]) == [pig]
