import re

import cv2
import numpy as np
import pytest
from datasets import frames, written
from faster_coco_eval import COCO, COCOeval_faster

import herdmark
from herdmark.metrics.boxes import match, score_boxes
from herdmark.metrics.digits import NO_DIGIT, aligned
from herdmark.synth.lighting import CHANGES, retinex


@pytest.mark.parametrize("seed", range(5))
def test_mean_average_precision_is_cocos(seed):
    rng, true_rows, found_rows, matched = np.random.default_rng(seed), [], [], []

    def rows(image, boxes, kinds):
        sizes = boxes[:, 2:] - boxes[:, :2]
        return [
            {
                "image_id": image,
                "category_id": int(kind),
                "bbox": [*box[:2], *size],
                "area": size.prod(),
            }
            for box, size, kind in zip(boxes, sizes, kinds, strict=True)
        ]

    for image in range(1, 13):
        corners = rng.uniform(0, 120, (rng.integers(7), 2))
        truth, kinds = (
            np.c_[corners, corners + rng.uniform(30, 70, corners.shape)],
            rng.integers(1, 4, len(corners)),
        )
        copies = rng.integers(len(truth), size=rng.integers(12)) if len(truth) else np.zeros(0, int)
        boxes = truth[copies] + rng.normal(0, 4, (len(copies), 4))
        given = np.where(rng.random(len(copies)) < 0.85, kinds[copies], 1)
        scores = rng.random(len(copies))
        matched.append(match(boxes, scores, given, truth, kinds))
        true_rows += rows(image, truth, kinds)
        found_rows += [
            r | {"score": s} for r, s in zip(rows(image, boxes, given), scores, strict=True)
        ]
    reference = COCO(
        {
            "images": [{"id": image} for image in range(1, 13)],
            "categories": [{"id": kind} for kind in (1, 2, 3)],
            "annotations": [row | {"id": i, "iscrowd": 0} for i, row in enumerate(true_rows, 1)],
        }
    )
    scorer = COCOeval_faster(reference, reference.loadRes(found_rows), "bbox")
    scorer.run()
    score = score_boxes(matched)
    assert 0.1 < score.map50 < 1
    assert (score.map50_95, score.map50) == pytest.approx(tuple(scorer.stats[:2]), abs=1e-6)


@pytest.mark.parametrize(
    ("true", "read", "wrong"),
    [
        ("26", "28", [(6, 8)]),
        ("351", "31", [(5, NO_DIGIT)]),
        ("35", "315", [(NO_DIGIT, 1)]),
        ("7", "7", []),
    ],
)
def test_digits_are_set_against_each_other_by_the_fewest_edits(true, read, wrong):
    assert [pair for pair in aligned(true, read) if pair[0] != pair[1]] == wrong


def test_the_changes_of_lighting_are_the_papers():
    rng, grey = np.random.default_rng(0), np.full((9, 9, 3), 100, np.uint8)
    for name, low, high in (("Underexposed", 40, 60), ("Overexposed", 110, 130)):
        levels = [CHANGES[name](rng, grey, 0).mean() for _ in range(50)]
        assert low <= min(levels) < low + 3 and high - 3 < max(levels) <= high
    lit = (rng.uniform(0.6, 1, (200, 400, 1)) * np.geomspace(60, 250, 400)[:, None]).astype(
        np.uint8
    )
    even = retinex(lit.repeat(3, 2)).astype(float)
    assert even[:, 250:300].mean() / even[:, 100:150].mean() < 1.15


@pytest.mark.parametrize(
    ("stage", "figure", "least"),
    [
        ("pigs", "mAP50", 0.9),
        ("tags", "mAP50", 0.8),
        ("pins", "Within 15 degrees", 0.75),
        ("digits", "Digit accuracy", 0.8),
        ("ids", "Recall", 0.6),
    ],
)
def test_each_of_the_papers_forms_is_scored(stage, figure, least, tmp_path):
    folder = written(tmp_path / "right", stage.replace("ids", "digits"), 12)
    assert herdmark.evaluate(stage, folder).scores["As given"].figures[figure] >= least
    for file in folder.glob("images/*"):  # the labels no longer fit
        cv2.imwrite(
            file,
            np.roll(cv2.imread(file)[::-1, ::-1], 50, 1) // (99 if stage in "digits ids" else 1),
        )
    assert herdmark.evaluate(stage, folder).scores["As given"].figures[figure] < least / 2


def test_the_command_prints_the_table_and_leaves_the_plots(command, tmp_path):
    rows = ["file,number"]
    for place, (image, tags) in enumerate(frames(2)):
        cv2.imwrite(tmp_path / f"{place}.png", image)
        rows += [f"{place}.png,{tag.number.replace('38', '36')}" for tag in tags]
    (tmp_path / "numbers.csv").write_text("\n".join(rows))
    run = command("evaluate", "ids", ".", "--lighting", "--out", "plots")
    header, *table = (re.split(r"\s{2,}", line) for line in run.stdout.splitlines()[1:])
    assert header[1:] == ["IDs", "Right", "Wrong", "Not read", "Precision", "Recall"]
    assert [row[0] for row in table] == list(CHANGES)
    assert table[0][1:] == ["8", "6", "2", "2", "0.750", "0.750"]
    for name in ("coverage", "confusions", "failures"):
        assert cv2.imread(tmp_path / f"plots/ids-{name}.png").std() > 10
    assert herdmark.evaluate("ids", tmp_path).scores["As given"].confusions[6, 8] == 2
