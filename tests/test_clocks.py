import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from herdmark.identity.clocks import Given, fit_clocks

NOW = 1.8e9


def schedule(rng, count):
    lengths = rng.lognormal(4, 0.7, count).round() + 4
    starts = NOW + np.cumsum(rng.exponential(900, count).round() + 8 + np.r_[0, lengths[:-1]])
    return np.column_stack([starts, starts + lengths])


@settings(max_examples=25)
@given(
    st.integers(0, 999),
    st.sampled_from([0, 3600, -7 * 3600, 1.79e9]),
    st.sampled_from([1, 4, 12]),
    st.booleans(),
)
def test_offsets_and_feeders_are_found_from_a_part_of_the_visits(seed, offset, lead_s, short_log):
    rng = np.random.default_rng(seed)
    true = {feeder: schedule(rng, 120) for feeder in "ABCD"}
    offsets = {"B": offset, "D": offset and offset + 500}
    part = slice(20, 50)
    seen = {
        f"cam {f}": true[f][rng.random(120) < 0.8][slice(None) if short_log else part] - by
        for f, by in offsets.items()
    }
    logged = {
        f: (spans + rng.uniform(0, lead_s, spans.shape) * (-1, 1))[
            part if short_log else slice(None)
        ]
        for f, spans in true.items()
    }
    clocks = fit_clocks(seen, logged, {}, {})
    for feeder, by in offsets.items():
        assert clocks[f"cam {feeder}"].feeder == feeder
        assert abs(clocks[f"cam {feeder}"].offset_s - by) <= 2


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([3, 30, 300]))
def test_another_barns_log_is_refused(seed, count):
    rng = np.random.default_rng(seed)
    assert "cam" not in fit_clocks(
        {"cam": schedule(rng, count) - 1.79e9}, {f: schedule(rng, count) for f in "ABC"}, {}, {}
    )


def test_twin_feeders_and_regular_visits_are_ambiguous_until_told():
    spans = schedule(np.random.default_rng(0), 30)
    twins = {"A": spans, "B": spans + 5000}
    assert "cam" not in fit_clocks({"cam": spans - 9e8}, twins, {}, {})
    assert (
        fit_clocks({"cam": spans - 9e8}, twins, {"cam": Given(feeder="B")}, {})["cam"].offset_s
        == 9e8 + 5000
    )
    assert fit_clocks({"cam": spans - 9e8}, twins, {"cam": Given(9e8)}, {})["cam"].feeder == "A"
    regular = NOW + 600 * np.arange(40)[:, None] + (0, 40)
    assert "cam" not in fit_clocks({"cam": regular - 9e8}, {"A": regular[:10]}, {}, {})


def test_a_camera_that_the_log_misses_borrows_a_shared_offset():
    rng = np.random.default_rng(0)
    a, b, c = (schedule(rng, 30) for _ in range(3))
    clocks = fit_clocks(
        {"1": a - 1.79e9, "2": b - 1.79e9, "3": c - 1.79e9}, {"A": a, "B": b}, {}, {}
    )
    assert tuple(vars(clocks["3"]).values()) == (1.79e9, None, "assumed")
    assert "3" not in fit_clocks(
        {"1": a - 1.79e9, "2": b - 1.79e9 + 900, "3": c - 1.79e9}, {"A": a, "B": b}, {}, {}
    )
