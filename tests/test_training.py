"""The training code, on tiny runs. Needs the `train` extra."""

import os
from itertools import islice, repeat

import numpy as np
import pytest
from extras import needed

torch = needed("torch")

from herdmark.networks.runtime import WEIGHTS, OnnxModel
from herdmark.synth.floors import floor
from herdmark.training import fonts
from herdmark.training.digit_model import DigitNetwork, digit_batches
from herdmark.training.drawn import drawn_pens
from herdmark.training.export import export, restore
from herdmark.training.finder_model import FinderNetwork, finder_batches
from herdmark.training.fitting import Course, fit
from herdmark.training.photo_bank import render_bank, render_scenes
from herdmark.training.pig_model import PigNetwork, pig_batches
from herdmark.training.pose_model import PoseNetwork, pose_batches
from herdmark.training.quantising import quantise

NETWORKS = {
    "pigs": PigNetwork,
    "finder": FinderNetwork,
    "aligner": PoseNetwork,
    "reader": DigitNetwork,
}


@pytest.fixture(scope="module")
def batches():
    if not os.environ.get("CI") and not (fonts.FONTS / "truetype/opendin").exists():
        pytest.skip("run `make fonts`")
    rng = np.random.default_rng(0)
    scenery = [floor(rng, 200, 200)[..., 0].copy()]
    bank = render_bank(rng, 100, scenery, typefaces := fonts.training_typefaces(rng))
    return {
        "pigs": pig_batches(rng, drawn_pens(rng, 4)),
        "finder": finder_batches(rng, render_scenes(rng, 4, scenery, typefaces), bank, scenery),
        "aligner": pose_batches(rng, bank),
        "reader": digit_batches(rng, bank),
    }


def loss(network, batch):
    return sum(
        network.train().losses({k: torch.from_numpy(v) for k, v in batch.items()}).values()
    ).item()


def test_scenes_are_seeded_and_their_boxes_hold_their_pigs():
    scenes, again = drawn_pens(np.random.default_rng(5), 8), drawn_pens(np.random.default_rng(5), 8)
    assert sum(len(scene.boxes) for scene in scenes) > 30
    for scene, twin in zip(scenes, again, strict=True):
        assert np.array_equal(scene.image, twin.image)
        for label, box in enumerate(scene.boxes, 1):
            points = np.argwhere(scene.owners == label)[:, ::-1]
            assert ((points >= box[:2] - 1) & (points <= box[2:] + 1)).all()


@pytest.mark.parametrize("name", NETWORKS)
def test_training_lowers_the_loss_and_export_keeps_the_result(name, batches, tmp_path):
    torch.manual_seed(0)
    network, batch = NETWORKS[name](), next(batches[name])
    network.pretrain()
    before = loss(network, batch)
    fit(network, repeat(batch), Course(8, 0.03), tmp_path / "checkpoint.pt")
    assert loss(network, batch) < 0.97 * before

    export(network, tmp_path / "model.onnx")
    pixels = next(iter(batch.values()))[:3]
    expected = network(torch.from_numpy(pixels))
    expected = expected[0] if isinstance(expected, tuple) else expected
    assert np.allclose(OnnxModel(tmp_path / "model.onnx")(pixels)[0], expected.detach(), atol=5e-3)


@pytest.mark.parametrize("name", NETWORKS)
def test_shipped_weights_fit_the_training_code(name, batches):
    fresh, shipped, batch = NETWORKS[name](), NETWORKS[name](), next(batches[name])
    restore(shipped, WEIGHTS / f"{name}.onnx")
    assert loss(shipped, batch) < 0.7 * loss(fresh, batch)


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_on_bytes_agrees_with_its_source(name, batches, tmp_path):
    quantise(WEIGHTS / f"{name}.onnx", tmp_path / "fresh.onnx", islice(batches[name], 3))
    pixels = next(iter(next(batches[name]).values()))
    exact = OnnxModel(WEIGHTS / f"{name}.onnx")(pixels)[0]
    # Off a pig, a cell's box is never trained or used.
    used = np.broadcast_to(exact[:, :1] > 0 if name == "pigs" else True, exact.shape)
    for file in (tmp_path / "fresh.onnx", WEIGHTS / f"{name}.int8.onnx"):
        error = (OnnxModel(file)(pixels)[0] - exact)[used].std() / exact[used].std()
        assert 0 < error < (0.15 if name == "pigs" else 0.05)


def test_an_interrupted_run_carries_on_from_its_checkpoint(batches, tmp_path):
    fit(FinderNetwork(), batches["finder"], Course(2, 0.01), tmp_path / "run.pt")
    supply = islice(batches["finder"], 3)
    fit(FinderNetwork(), supply, Course(4, 0.01), tmp_path / "run.pt")
    assert len(list(supply)) == 1


def test_the_fonts_for_measuring_are_kept_out_of_training():
    def families(patterns):
        return {pattern.split("/")[0] for pattern in patterns}

    assert not families(fonts.TRAINING) & families(fonts.UNSEEN)
