"""Small ONNX graphs that really look at their input: each class is a patch of one grey level."""

import pickle

import cv2
import numpy as np
import onnx
import pytest

import herdmark
from herdmark.formats.video_file import VideoWriter
from herdmark.networks.yolo import Yolo

PIGS, TAG, PIN = [(28, 32), (48, 52)], (90, 255), (245, 255)
DIGITS = [(127 + 11 * digit, 133 + 11 * digit) for digit in range(10)]


def yolo(path, layout, bands, side=96, names=None, sizes=None):
    """v8 and v11 give each box twice and some empty anchors, as real ones do. v10 gives rows."""
    count = len(bands)
    low, high = (", ".join(str((b[i] + i - 0.5) / 255) for b in bands) for i in (0, 1))
    steps = ", ".join(str(float(i)) for i in range(side))
    rows = """
        rows = Concat<axis=2>(left, top, right, bottom, score, kinds)
        output0 = Pad(rows, after_rows)"""
    columns = """
        sum_x = Add(left, right)  x = Mul(sum_x, half)
        sum_y = Add(top, bottom)  y = Mul(sum_y, half)
        width = Sub(right, left)  height = Sub(bottom, top)  scores = Mul(score, eye)
        rows = Concat<axis=2>(x, y, width, height, scores)  twice = Concat<axis=1>(rows, rows)
        padded = Pad(twice, after_rows)  output0 = Transpose<perm=[0, 2, 1]>(padded)"""
    eye = ", ".join(map(str, np.eye(count).ravel()))
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 17]>
        yolo (float[{sizes or f"1, 3, {side}, {side}"}] images) => (float[?, ?, ?] output0) <
            float[1, {count}, 1, 1] low = {{{low}}}, float[1, {count}, 1, 1] high = {{{high}}},
            float[{side}] steps = {{{steps}}}, float[{count}, {count}] eye = {{{eye}}},
            float[1, {count}, 1] kinds = {{{", ".join(str(float(i)) for i in range(count))}}},
            float one = {{1.0}}, float half = {{0.5}}, float far = {{{side}.0}},
            float sure = {{0.96}}, int64[6] after_rows = {{0, 0, 0, 0, 40, 0}}
        > {{
            grey = ReduceMean<axes=[1]>(images)
            under = Less(grey, low)  over = Greater(grey, high)  off = Or(under, over)
            outside = Cast<to=1>(off)
            grown = MaxPool<kernel_shape=[3, 3], pads=[1, 1, 1, 1]>(outside)
            core = Sub(one, grown)
            mask = MaxPool<kernel_shape=[3, 3], pads=[1, 1, 1, 1]>(core)
            xs = ReduceMax<axes=[2], keepdims=0>(mask)  ys = ReduceMax<axes=[3], keepdims=0>(mask)
            ends = Add(steps, one)  back = Sub(far, steps)
            a = Mul(xs, ends)  right = ReduceMax<axes=[2]>(a)
            b = Mul(ys, ends)  bottom = ReduceMax<axes=[2]>(b)
            c = Mul(xs, back)  from_right = ReduceMax<axes=[2]>(c)  left = Sub(far, from_right)
            d = Mul(ys, back)  from_bottom = ReduceMax<axes=[2]>(d)  top = Sub(far, from_bottom)
            there = ReduceMax<axes=[2]>(xs)  score = Mul(there, sure)
            {rows if layout == "v10" else columns}
        }}""")
    if layout != "v8" or names:
        names = dict(enumerate(names or (map(str, range(10)) if count == 10 else ["item"] * count)))
        onnx.helper.set_model_props(model, {"names": str(names), "imgsz": str([side, side])})
    onnx.save(model, path)
    return path


def barn_of(folder, layout, stages=("pigs", "tags", "pins", "digits")):
    bands = {"pigs": PIGS, "tags": [TAG], "pins": [PIN], "digits": DIGITS}
    for stage in stages:
        names = ["lying", "standing"] if stage == "pigs" else None
        yolo(folder / f"{stage}.onnx", layout, bands[stage], 320 if stage == "pigs" else 96, names)
    (folder / "barn.toml").write_text("[models]\n" + "".join(f'{s} = "{s}.onnx"\n' for s in stages))
    return folder


def pen(*tags):
    """A pig for each number and angle."""
    frame = np.zeros((400, 800), np.uint8)
    for place, (number, degrees) in enumerate(tags):
        tag = np.full((100, 100), level := sum(PIGS[place]) // 2, np.uint8)
        cv2.circle(tag, (50, 50), 45, 100, cv2.FILLED)
        cv2.circle(tag, (50, 18), 7, 250, cv2.FILLED)
        for left, digit in zip((24, 54), number, strict=True):
            tag[44:72, left : left + 22] = sum(DIGITS[int(digit)]) // 2
        turn = cv2.getRotationMatrix2D((50, 50), -degrees, 1)
        frame[60:300, 40 + 400 * place : 340 + 400 * place] = level
        frame[100:200, 100 + 400 * place : 200 + 400 * place] = cv2.warpAffine(
            tag, turn, (100, 100), flags=cv2.INTER_NEAREST, borderValue=level
        )
    return frame


@pytest.mark.parametrize("layout", ["v8", "v10", "v11"])
def test_four_models_run_the_papers_cascade(layout, tmp_path):
    reads = list(herdmark.read(pen(("57", 200), ("91", 75)), barn=barn_of(tmp_path, layout)))
    found = sorted(
        (read.number, read.x, read.y, read.angle, read.left, read.width) for read in reads
    )
    assert [row[0] for row in found] == ["57", "91"]
    expected = [(150, 150, 200, 40, 300), (550, 150, 75, 440, 300)]
    assert np.allclose([row[1:] for row in found], expected, atol=5)


def test_the_cascade_is_grey_needs_a_pig_and_gives_a_number_once(tmp_path):
    barn, frame = barn_of(tmp_path, "v10"), pen(("57", 0), ("57", 90))
    assert [read.number for read in herdmark.read(frame, barn=barn)] == ["57"]
    assert not list(herdmark.read(frame * (frame > 60), barn=barn))
    red = np.zeros((400, 800, 3), np.uint8)
    red[60:300, 40:340, 2] = 100  # 30 in grey, and not by the mean of its colours
    assert len(list(herdmark.detect(red, barn=barn))) == 1


@pytest.mark.parametrize("layout", ["v8", "v10"])
def test_another_species_needs_only_its_class(layout, command, tmp_path):
    yolo(tmp_path / "coco.onnx", layout, PIGS, 320, ["person", "cow"], "n, 3, rows, columns")
    (tmp_path / "barn.toml").write_text('[models]\npigs = "coco.onnx"\nanimals = ["Cow"]')
    cv2.imwrite(tmp_path / "a.png", frame := pen(("57", 0), ("91", 0)))
    (row,) = command("detect", "a.png", "--barn", ".").rows
    box = [float(row[name]) for name in ("left", "top", "width", "height")]
    assert np.allclose(box, (440, 60, 300, 240), atol=4)
    with VideoWriter(tmp_path / "pen_2026-03-02_08-00-00.mp4") as video:
        for index in range(20):
            video.write(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR), index / 2)
    herdmark.track(tmp_path / "pen_2026-03-02_08-00-00.mp4", tmp_path)
    assert {round(row.left / 10) for row in herdmark.stored_positions(tmp_path)} == {44}


def test_one_yolo_stage_works_among_the_shipped_ones(scene, tmp_path):
    image, tags = scene
    yolo(tmp_path / "tags.onnx", "v11", [TAG])
    (tmp_path / "barn.toml").write_text('[models]\ntags = "tags.onnx"')
    pipeline, tag = herdmark.barn_pipeline(tmp_path), tags[4]
    left, top = round(tag.x) - 60, round(tag.y) - 60
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    marked = np.zeros_like(grey)
    marked[top + 40 : top + 80, left + 40 : left + 80] = 200
    spots = pipeline.spots_in(marked, [(left, top, left + 120, top + 120)])
    ((_, readings),) = pipeline.tags(grey, spots)
    assert max(reading.weight * reading.numbers.get(tag.number, 0) for reading in readings) > 0.8
    assert f"finder {pipeline.finder.model.digest}" in pipeline.weights()
    assert (
        pickle.loads(pickle.dumps(pipeline)).spots_in(marked, [(left, top, left + 120, top + 120)])
        == spots
    )


def test_a_yolo_stage_is_scored_by_its_boxes(tmp_path):
    cv2.imwrite(tmp_path / "a.png", pen(("57", 0))[100:200, 100:200])
    (tmp_path / "a.txt").write_text("5 .35 .58 .22 .28\n1 .65 .58 .22 .28")
    figures = (
        herdmark.evaluate("digits", tmp_path, barn=barn_of(tmp_path, "v8", ["digits"]))
        .scores["As given"]
        .figures
    )
    assert (figures["mAP50"], figures["Digit accuracy"]) == (0.5, 0.5)


def test_a_model_that_will_not_do_names_its_cause(command, picture, tmp_path):
    (tmp_path / "notes.onnx").write_text("sow")
    yolo(tmp_path / "pigs.onnx", "v8", PIGS, names=["pig", "sow"])
    for setting, cause in (
        ('pigs = "none.onnx"', "no such file"),
        ('pigs = "notes.onnx"', "not an ONNX model"),
        (f"pigs = '{herdmark.Pipeline().reader.model.path}'", "expected a YOLO detector"),
        ('digits = "pigs.onnx"', "expected a class for digits"),
    ):
        (tmp_path / "barn.toml").write_text(f"[models]\n{setting}")
        run = command("read", picture, "--barn", ".")
        assert run.code == 1 and cause in run.stderr
    assert "no barn here" in command("read", picture, "--barn", "typo").stderr
    assert Yolo(tmp_path / "pigs.onnx", "pigs").detect(np.zeros((1, 1), np.uint8)).boxes.shape == (
        0,
        4,
    )
