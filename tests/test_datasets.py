import json
from pathlib import Path

import numpy as np
import pytest

import herdmark
from herdmark.core.datasets import Labelled
from herdmark.workflows.labels.datasets import for_testing, for_training, load_dataset

BOX = [[0.4, 0.2, 0.6, 0.8]]
LINE = "0 0.5 0.5 0.2 0.6\n"


def make(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def coco(name="a.jpg", **annotation):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": name, "width": 200, "height": 100}],
            "annotations": [
                {"image_id": 7, "category_id": 3, "bbox": [80, 20, 40, 60], **annotation}
            ],
            "categories": [{"id": 0, "name": "all"}, {"id": 3, "name": "Pig"}],
        }
    )


@pytest.mark.parametrize(
    ("files", "split"),
    [
        ({"images/a.jpg": "", "labels/a.txt": LINE}, None),
        ({"a.JPG": "", "a.txt": LINE.replace(".", ",").replace("\n", "\r\n\r\n")}, None),
        ({"images/a.png": "", "labels/a.txt": f"0.0\t{LINE[2:-1]} 0.9"}, None),
        (
            {"images/val/a.jpg": "", "labels/val/a.txt": "0 .4 .2 .6 .5 .5 .8".encode("utf-8-sig")},
            "val",
        ),
        (
            {
                "valid/images/a.jpg": "",
                "valid/labels/a.txt": LINE,
                "data.yaml": "val: ../valid/images\nnames: [0]",
            },
            "val",
        ),
        (
            {
                "images/b/a.jpg": "",
                "labels/b/a.txt": LINE,
                "d.yml": "test: C:\\pigs\\images\\b\nnames: {0: sow}",
            },
            "test",
        ),
        (
            {
                "images/a.jpg": "",
                "labels/a.txt": LINE,
                "v.txt": "./images/a.jpg",
                "data.yaml": "val: v.txt",
            },
            "val",
        ),
        (
            {
                "images/a.jpg": "",
                "labels/a.txt": f"{LINE}1 .1 .1 .1 .1",
                "classes.txt": "pig\npig ear tag",
            },
            None,
        ),
        ({"images/a.jpg": "", "images/unlabelled.jpg": "", "labels/a.txt": LINE}, None),
        ({"test/a.jpg": "", "train/a.jpg": "", "test/_annotations.coco.json": coco()}, "test"),
        (
            {
                "val2017/a.jpg": "",
                "train2017/a.jpg": "",
                "annotations/instances_val2017.json": coco(),
            },
            "val",
        ),
        ({"images/a.jpg": "", "result.json": coco("C:\\up\\a.jpg"), "notes.json": "[]"}, None),
        ({"a.jpg": "", "c.json": coco(bbox=[], segmentation=[[80, 20, 120, 50, 100, 80]])}, None),
    ],
)
def test_each_layout_gives_the_same_box(files, split, tmp_path):
    (one,) = load_dataset(make(tmp_path / "Ställe 1", files), "pigs")
    assert np.allclose(one.boxes, BOX) and one.split == split
    assert split is None or "train" not in one.path.parent.name


def test_digits_go_from_left_to_right_under_their_classes_names(tmp_path):
    files = {"images/a.jpg": "", "labels/a.txt": "0 .7 .5 .2 .4\n1 .3 .5 .2 .4"}
    assert load_dataset(make(tmp_path, files), "digits")[0].numbers == ("10",)
    make(tmp_path, {"data.yaml": "names: [digit_7, five]"})
    assert load_dataset(tmp_path / "data.yaml", "digits")[0].numbers == ("57",)


@pytest.mark.parametrize("place", ["far/numbers.csv", "numbers.csv"])
def test_a_list_of_numbers_keeps_zeros_and_may_lie_above(place, tmp_path):
    rows = "Tags\n\nFile;Number\na.jpg;007\nA.jpg;26.0\nb.jpg;\n"
    make(tmp_path, {"far/a.jpg": "", "far/b.jpg": "", "near/a.jpg": "", place: rows})
    assert [one.numbers for one in load_dataset(tmp_path / "far", "digits")] == [("007", "26"), ()]


@pytest.mark.parametrize(
    ("stage", "files", "cause"),
    [
        ("pigs", {"labels/a.txt": f"{LINE}0 .5 .5 .2"}, "a.txt, line 2: expected a class and x y"),
        ("pigs", {"labels/a.txt": "0 320 200 40 60"}, "a.txt, line 1: .* may be pixels"),
        ("pigs", {"labels/a.txt": "pig .5 .5 .2 .2"}, "line 1: expected numbers"),
        ("pigs", {"labels/a.txt": "0 .5 .5 0 .2\n0 nan .5 .1 .2"}, "no area .2 bad labels"),
        ("pigs", {"labels/a.txt": "4 .5 .5 .2 .2", "data.yaml": "names: [pig]"}, "no class 4"),
        ("pigs", {"labels/a.txt": LINE, "data.yaml": "names: [pig"}, "data.yaml: not a"),
        (
            "pins",
            {"labels/a.txt": LINE, "data.yaml": "names: [pig]"},
            "a class for pins.* only pig",
        ),
        ("pigs", {"labels/a.txt": ""}, "no labelled pigs"),
        ("pigs", {"c.json": coco(category_id=9)}, "c.json, annotations.0: .* not listed"),
        ("pigs", {"c.json": coco("b.jpg")}, "images.0: there is no picture b.jpg"),
        ("pigs", {"c.json": coco(bbox="x")}, "annotations.0.bbox"),
        ("pigs", {"c.json": coco()[:50]}, "not valid JSON.* line 1"),
        ("digits", {"numbers.csv": "file,number\na.jpg,2B"}, "line 2: expected a number"),
        ("digits", {"numbers.csv": "file,number\nb.jpg,2"}, "line 2: there is no picture"),
        ("digits", {"numbers.csv": "file,label\na.jpg,2"}, "no labelled digits"),
    ],
)
def test_a_bad_label_is_named_by_file_and_line(stage, files, cause, tmp_path):
    with pytest.raises(herdmark.HerdmarkError, match=cause):
        load_dataset(make(tmp_path, {"images/a.jpg": "", **files}), stage)


def pictures(names, splits=()):
    splits = [*splits, *[None] * len(names)]
    return [Labelled(Path(n), numbers=("1",), split=s) for n, s in zip(names, splits, strict=False)]


@pytest.mark.parametrize(
    ("names", "held", "how"),
    [
        (
            [f"pen{p}_2026-03-0{d}_{i}.jpg" for p in (1, 2) for d in (1, 2, 3) for i in (1, 2)],
            "03-03",
            "whole days",
        ),
        ([f"{v}_{i}_jpg.rf.{v}{i}f.jpg" for v in "abcde" for i in (1, 2)], "e_", "whole videos"),
        ([f"pen_{i:02}.jpg" for i in range(2, 12)], "pen_1", "the last by name"),
    ],
)
def test_what_is_held_out_is_never_a_neighbouring_frame(names, held, how):
    taught, out, said = for_training(pictures(names))
    assert said == how and len(taught) + len(out) == len(names)
    assert [one.path.name for one in out] == [name for name in names if held in name]


def test_given_splits_are_kept_and_the_test_split_teaches_nothing():
    given = pictures("abc", ["train", "val", "test"])
    assert for_training(given)[:2] == (given[:1], given[1:2]) and for_testing(given)[0] == given[2:]
    with pytest.raises(herdmark.HerdmarkError, match="too few"):
        for_training(given[:1])
