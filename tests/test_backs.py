from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from herdmark.backs.isolation import isolate
from herdmark.backs.registration import Shelf
from herdmark.backs.straightening import height_map
from herdmark.backs.surface import SurfaceBackbone
from herdmark.core.depth import Depth, Intrinsics
from herdmark.synth import bodies
from herdmark.synth.stations import Station
from herdmark.workflows.feeders.measuring import looked_at

STILL = dict.fromkeys(bodies.POSTURE, 0.0)
ONE, OTHER = (bodies.drawn_body(np.random.default_rng(seed), 0.6).heights for seed in (1, 2))


def photograph(field, distance_m=0.33, station=0, **posture):
    rng, posture = np.random.default_rng(0), STILL | posture
    return Station(rng, station, distance_m, 640, 0).photograph(
        rng, bodies.posed(field, posture), 0.85, posture
    )


def distances(probe, *depths):
    return (
        Shelf([height_map(isolate(depth)) for depth in depths])
        .fit(height_map(isolate(probe)))
        .distances
    )


@pytest.mark.parametrize("station", [0, 1], ids=["rails", "crossbar"])
@pytest.mark.parametrize(("distance_m", "length_m"), [(0.3, 0.45), (0.8, 1.2), (1.5, 1.2)])
def test_the_back_is_found_near_and_far_among_rails(distance_m, length_m, station):
    heights = height_map(isolate(photograph(ONE, distance_m, station, sideways_m=0.04)))
    assert len(heights) * 0.02 >= length_m
    assert abs(np.nanpercentile(heights, 95) - 850) < 40
    assert np.nanmax(heights) < 890 and np.nanmin(heights) > 600


@pytest.mark.parametrize("distance_m", [0.3, 1.5])
def test_an_empty_station_holds_no_animal(distance_m):
    assert looked_at(photograph(ONE, distance_m, 1, forward_m=9), SurfaceBackbone()) == (
        False,
        None,
    )


def test_a_clipped_frame_is_passed_over_but_she_is_there():
    assert looked_at(photograph(ONE, rise_m=0.17), SurfaceBackbone()) == (True, None)


@pytest.mark.parametrize(
    "posture",
    [
        {"forward_m": 0.12},
        {"yaw": 0.2},
        {"pitch": 0.1},
        {"roll": 0.12},
        {"bend": 0.25},
        {"arch": 0.12},
        {"twist": 0.2},
    ],
    ids=str,
)
def test_posture_matters_less_than_who_she_is(posture):
    own, other = distances(
        photograph(ONE, **posture), photograph(ONE), photograph(OTHER, **posture)
    )
    assert own < other - 0.6


@pytest.mark.parametrize("turns", [1, 2])
def test_a_camera_may_be_mounted_any_way_round(turns):
    depth = photograph(ONE, forward_m=0.03)
    values = np.ascontiguousarray(np.rot90(depth.values, turns))
    height, width = values.shape
    turned = Depth(values, Intrinsics(width, height, 320, 320, (width - 1) / 2, (height - 1) / 2))
    own, other = distances(turned, photograph(ONE), photograph(OTHER))
    assert own < other - 0.6


@pytest.mark.parametrize("seed", range(6))
def test_noise_is_no_back_and_no_crash(seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 10 ** (seed % 3 + 2), (360, 640)).astype(np.uint16) * (seed > 0)
    assert looked_at(replace(photograph(ONE), values=values), SurfaceBackbone())[1] is None


@pytest.mark.parametrize("sizes", [(8, 8), (2, 12), (12, 2), (5, 6, 5)])
def test_a_run_is_cut_where_the_animal_changes(sizes):
    rng, backbone = np.random.default_rng(0), SurfaceBackbone()
    fields = [
        field for field, size in zip((ONE, OTHER, ONE), sizes, strict=False) for _ in range(size)
    ]
    looks = [
        backbone.look(photograph(f, yaw=rng.normal(0, 0.02), forward_m=rng.normal(0, 0.01)))
        for f in fields
    ]
    assert {0, *np.cumsum(sizes[:-1])} <= {first for first, _ in backbone.cut(looks)}


def test_a_large_herd_is_narrowed_down_without_losing_her():
    rng = np.random.default_rng(0)
    back = height_map(isolate(photograph(ONE)))
    herd = [
        back + gaussian_filter(rng.normal(0, 8, back.shape), 1).astype("f4") for _ in range(300)
    ]
    shelf = Shelf(herd)
    for place in range(0, 300, 30):
        fit = shelf.fit(herd[place][2:] + rng.normal(0, 0.5, back[2:].shape).astype("f4"), most=16)
        assert len(fit.maps) == 16
        assert fit.maps[fit.distances.argmin()] == place
