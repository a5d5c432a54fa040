import copy

import numpy as np
import pytest
from extras import needed

torch = needed("torch")

from feeders import copy_visits, day

import herdmark
from herdmark.backs.clouds import unit_cloud
from herdmark.training.pointnet import Pooled
from herdmark.training.tara import PointNetBackbone, consensus


def test_a_cloud_is_the_back_alone_in_a_unit_sphere(sows):
    depth = max(
        (d for _, d in sows.frames(sows.truth[0])), key=lambda d: np.count_nonzero(d.values)
    )
    cloud = unit_cloud(depth).astype(float)
    assert cloud.shape == (1500, 3) and np.abs(cloud.mean(0)).max() < 0.01
    assert np.linalg.norm(cloud, axis=1).max() == pytest.approx(1, abs=0.01)
    assert np.ptp(cloud[:, 2]) < 0.7


def test_the_pooled_layer_equals_the_plain_layers():
    torch.manual_seed(0)
    layer, points = Pooled(5, 7), torch.randn(3, 40, 5, requires_grad=True)
    torch.nn.init.normal_(layer.norm.weight)
    plain = copy.deepcopy(layer.norm)(layer.linear(points).mT).relu().amax(2)
    for fast, slow in zip(
        *(
            (out, *torch.autograd.grad(out.square().sum(), [points, layer.linear.weight]))
            for out in (layer(points), plain)
        ),
        strict=True,
    ):
        assert torch.allclose(fast, slow, atol=1e-3)


@pytest.mark.parametrize(
    ("votes", "unsure", "status"),
    [
        ((10, 0, 0), 50, "named"),
        ((9, 0, 0), 50, "too_little"),
        ((6, 3, 3), 0, "named"),
        ((5, 4, 3), 0, "ambiguous"),
    ],
)
def test_the_papers_consensus(votes, unsure, status):
    chances = np.vstack([np.eye(3).repeat(votes, 0), np.tile([0.01, 0.98, 0.01], (unsure, 1))])
    opinion = consensus(chances, "ABC")
    assert (opinion.closest, opinion.status, opinion.teaches) == ("A", status, status == "named")


def test_it_learns_grows_and_is_saved():
    rng = np.random.default_rng(0)
    shapes = {"flat": (1, 1, 0.05), "long": (1, 0.05, 0.05), "round": (1, 1, 1)}

    def visit(name):
        return (rng.normal(size=(32, 40, 3)) * shapes[name]).astype(np.float16)

    backbone = PointNetBackbone(epochs=8)
    gallery = backbone.gallery().enrolled([(name, visit(name)) for name in ["flat", "long"] * 5])
    gallery = gallery.enrolled([(name, visit(name)) for name in [*shapes] * 5])
    gallery = backbone.gallery(
        gallery.recalibrated([("flat", visit("flat"))], [(n, visit(n)) for n in shapes]).save()
    )
    assert [gallery.judge(visit(name)).closest for name in shapes] == [*shapes]


def test_a_barn_keeps_to_its_backbone(command, sows, recorded, tmp_path):
    visits = [v for v in sows.truth if day(v) == 1 and v.feeder == "Camera1"]
    folder = copy_visits(sows, recorded, visits, tmp_path / "frames")
    summary = herdmark.visits(
        folder, tmp_path / "b", log=recorded / "log.csv", backbone=PointNetBackbone(epochs=1)
    )
    assert summary.statuses["named"] >= len(visits) - 4
    assert next(herdmark.stored_visits(tmp_path / "b")).weights.startswith("pointnet")
    assert command("visits", folder, "--barn", "b").code == 0
    assert (
        "backs of the pointnet backbone"
        in command("visits", folder, "--barn", "b", "--backbone", "surface").stderr
    )
