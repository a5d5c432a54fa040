"""`herdmark train`, on short runs. Needs the `train` extra."""

import json
import os
import shutil
import subprocess
import sys
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np
import pytest
from datasets import written
from extras import needed

needed("torch")

import torch

import herdmark
from herdmark.core.datasets import Labelled
from herdmark.formats.video_file import VideoWriter
from herdmark.networks.runtime import WEIGHTS
from herdmark.synth.pen_video import PenVideo
from herdmark.tags.crops import strips
from herdmark.tags.spelling import spell
from herdmark.tags.verdict import likeliest
from herdmark.training import anchoring, fitting
from herdmark.training.digit_model import DigitNetwork, digit_batches
from herdmark.training.drawn import drawn_scenery
from herdmark.training.export import restore
from herdmark.training.fonts import packaged_typefaces
from herdmark.training.photo_bank import render_bank
from herdmark.training.real_tags import Labeller
from herdmark.training.splicing import Splicer
from herdmark.training.trial import Showing, Trial
from herdmark.workflows.labels.datasets import load_dataset
from herdmark.workflows.labels.own_examples import write_own_examples


def negative(image):
    return 255 - image


@pytest.fixture(scope="module")
def odd_pigs(tmp_path_factory):
    """Dark pigs on a pale floor, with boxes that the shipped model fits badly."""
    return written(tmp_path_factory.mktemp("pigs"), "pigs", 10, negative)


@pytest.mark.parametrize(
    ("stage", "networks"),
    [
        ("pigs", {"pigs"}),
        ("tags", {"finder", "aligner"}),
        ("pins", {"aligner"}),
        ("digits", {"reader", "aligner"}),
    ],
)
def test_each_stage_trains_and_its_export_runs(stage, networks, monkeypatch, scene, tmp_path):
    monkeypatch.setattr(Trial, "better", True)
    trained = herdmark.train(stage, written(tmp_path / "data", stage), tmp_path / "barn", steps=3)
    assert {file.name for file in trained.folder.iterdir()} == {
        "curves.png", "figures.txt", *(f"{name}.onnx" for name in networks)
    }  # fmt: skip
    assert all(
        (trained.folder / f"{n}.onnx").read_bytes() != (WEIGHTS / f"{n}.onnx").read_bytes()
        for n in networks
    )
    pipeline = herdmark.barn_pipeline(tmp_path / "barn")
    assert {part.split()[0] for part in pipeline.weights().split("+")[1:]} == networks
    reads = herdmark.read(scene[0], barn=tmp_path / "barn")
    assert {read.number for read in reads} - {None} == {tag.number for tag in scene[1]}


@pytest.mark.parametrize(
    ("new", "better"),
    [
        ((0.8, 0.8, 99), True),
        ((0.9, 0.7, 100), False),
        ((0.7, 0.9, 100), False),
        ((0.9, 0.9, 90), False),
    ],
)
def test_a_model_must_gain_and_lose_nothing_else(new, better):
    assert Trial(Showing({}, 0.8, 0.7, 100), Showing({}, *new)).better == better


@pytest.mark.parametrize("label", ["007", "7"])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_labelled_number_is_found_and_spliced_into_others(label, mirrored, scene, tmp_path):
    cv2.imwrite(tmp_path / "a.png", scene[0][:, :: -1 if mirrored else 1])
    labeller = Labeller(
        {name: WEIGHTS / f"{name}.onnx" for name in ("finder", "aligner", "reader")}
    )
    photos = labeller.digits(Labelled(tmp_path / "a.png", numbers=(label, "4725", "3141"))).photos
    assert [photo.number for photo in photos] == ["007", "4725"]
    rng, reader = np.random.default_rng(0), herdmark.Pipeline().reader
    splicer = Splicer(photos, reader)
    spliced = [splicer.renumbered(rng, photos[1]) for _ in range(12)]
    columns = reader.model(np.concatenate([strips(one.image, one.line) for one in spliced]))[0]
    assert [likeliest(spell(np.exp(own)))[0] for own in columns] == [p.number for p in spliced]
    assert len({photo.number for photo in spliced}) > 6


def test_anchors_keep_a_readers_other_answers_while_it_learns(monkeypatch, tmp_path):
    rng = np.random.default_rng(0)
    typefaces = packaged_typefaces(rng)
    bank = render_bank(rng, 200, drawn_scenery(rng, 2, typefaces), typefaces)
    lesson, others = (
        {name: rows[:count] for name, rows in next(digit_batches(rng, bank)).items()}
        for count in (16, 48)
    )

    def drift(checkpoint):
        restore(network := DigitNetwork().eval(), WEIGHTS / "reader.onnx")
        before = network(shown := torch.from_numpy(others["strip"]))[0].exp()
        batches = anchoring.with_anchors(repeat(lesson), repeat(others))
        curves = fitting.fit(
            anchoring.Anchored(network), batches, fitting.Course(40, 0.002), tmp_path / checkpoint
        )
        assert curves["drift"][0] < 1e-6 and curves["digits"][-1] < curves["digits"][0] / 2
        return (network(shown)[0].exp() - before).abs().mean().item()

    held = drift("held.pt")
    monkeypatch.setattr(anchoring, "_PULL", 0)
    assert held < drift("free.pt") / 2


def test_a_better_model_is_installed_used_and_can_be_undone(command, odd_pigs, tmp_path):
    def boxes(*options):
        return command("detect", odd_pigs / "images/009.jpg", *options).rows

    shipped, run = boxes(), command("train", "pigs", odd_pigs, "--barn", "b", "--steps", 30)
    assert run.code == 0 and "is installed" in run.stdout and "100% done" in run.stderr
    assert len(boxes("--barn", "b")) == 4 and boxes("--barn", "b") != shipped
    assert "not installed" in command("train", "pigs", odd_pigs, "--barn", "b", "--steps", 1).stdout
    assert command("train", "undo", "--barn", "b").code == 0 and boxes("--barn", "b") == shipped
    assert [row["state"] for row in command("train", "history", "--barn", "b").rows] == [
        "undone",
        "rejected",
    ]
    assert "no training is installed" in command("train", "undo", "--barn", "b").stderr


def test_an_interrupted_training_installs_nothing_and_carries_on(
    monkeypatch, odd_pigs, caplog, tmp_path
):
    def interrupt(*arguments):
        if arguments[1] == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "_SAVE_S", 0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting.log, "info", interrupt)
        herdmark.train("pigs", odd_pigs, tmp_path, steps=4)
    assert not herdmark.training_history(tmp_path)
    with caplog.at_level("INFO", "herdmark"):
        herdmark.train("pigs", odd_pigs, tmp_path, steps=4)
    assert "carrying on from step 2" in caplog.text and "step 1," not in caplog.text


def test_training_needs_no_network(odd_pigs, tmp_path):
    script = f"""
import sys, herdmark
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
sys.addaudithook(refuse)
herdmark.train("pigs", {str(odd_pigs)!r}, "b", steps=1)
"""
    subprocess.run(
        [sys.executable, "-c", script],
        check=True,
        cwd=tmp_path,
        env=os.environ | {"HF_HOME": str(tmp_path)},
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("pigs", "none"), "no such file"),
        (("pigs",), "need a labelled DATASET"),
        (("digits",), "no barn here"),
        (("digits", "."), "no labelled digits"),
    ],
)
def test_a_refused_training_leaves_no_barn(arguments, cause, command, tmp_path):
    run = command("train", *arguments, "--barn", "b")
    assert run.code == 1 and cause in run.stderr and not (tmp_path / "b").exists()


NUMBERS = "26", "38", "47", "59"


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    """A barn of one video, which at first goes out of focus every few seconds."""
    folder, pen = tmp_path_factory.mktemp("tracked"), PenVideo(NUMBERS, (640, 480), tag_px=24)
    with VideoWriter(folder / "pen_2026-03-02_08-00-00.mp4") as video:
        for index in range(390):
            blur = 2 if index < 240 and index // 15 % 3 else 0.1
            video.write(cv2.GaussianBlur(pen.frame(index, index / 3)[0], (0, 0), blur), index / 3)
    program = Path(sys.executable).with_name("herdmark")
    subprocess.run([program, "track", ".", "--barn", "barn"], check=True, cwd=folder)
    return folder / "barn"


def test_a_named_tracks_hard_frames_are_free_examples(tracked, tmp_path):
    examples = load_dataset(write_own_examples(tracked, tmp_path), "digits")
    reads = [(one.numbers[0], list(herdmark.read(one.path, mirrored=False))) for one in examples]
    sure = [(true, tag.number) for true, tags in reads for tag in tags if tag.confidence > 0.9]
    assert 3 < len(sure) < 0.8 * len(examples) and all(true == read for true, read in sure)
    assert "model-labelled" in str(herdmark.train("digits", None, tracked, steps=2))


def test_a_correction_relabels_its_tracks_examples(tracked, tmp_path):
    barn = shutil.copytree(tracked, tmp_path / "barn")
    for track in {row.track for row in herdmark.stored_positions(barn) if row.animal == "47"}:
        herdmark.correct(barn, track, "41")
    examples = load_dataset(write_own_examples(barn, tmp_path / "examples"), "digits")
    numbers = {one.numbers[0] for one in examples}
    assert "41" in numbers and "47" not in numbers


def test_the_exported_frames_are_prelabelled_and_can_be_trained_on(command, tracked, tmp_path):
    assert command("export", "dataset", "--barn", tracked, "--frames", 6, "-o", "d").code == 0
    pigs, tags = (load_dataset(tmp_path / "d", stage) for stage in ("pigs", "tags"))
    assert [len(one.boxes) for one in pigs] == [4] * 6 and sum(len(one.boxes) for one in tags) > 6
    assert herdmark.evaluate("pigs", tmp_path / "d").scores["As given"].figures["mAP50"] > 0.95
    assert {n for one in load_dataset(tmp_path / "d", "digits") for n in one.numbers} & set(NUMBERS)
    regions = json.loads((tmp_path / "d/label-studio.json").read_text())[0]["predictions"][0][
        "result"
    ]
    corners = [
        (r["value"]["x"], r["value"]["y"])
        for r in regions
        if r["value"]["rectanglelabels"] == ["pig"]
    ]
    assert np.allclose(sorted(corners), sorted(map(tuple, 100 * pigs[0].boxes[:, :2])))
    assert "not empty" in command("export", "dataset", "--barn", tracked, "-o", "d").stderr
