import re
import shutil
import subprocess
import sys
from importlib.metadata import version

import cv2
import pytest
from pyarrow import parquet

from herdmark.sources.files import frames
from herdmark.workflows.demo import film


def test_read_prints_the_documented_columns(command, picture, scene):
    run = command("read", picture.name)
    assert run.code == 0
    assert run.stdout.startswith(
        "file,frame,time_s,x,y,size,angle,number,colour,confidence,left,top,width,height\n"
    )
    assert {(row["file"], row["frame"], row["number"], row["colour"]) for row in run.rows} == {
        ("pen.png", "0", tag.number, tag.colour) for tag in scene[1]
    }


def test_detect_prints_the_documented_columns(command, picture):
    run = command("detect", picture)
    assert run.stdout.startswith("file,frame,time_s,left,top,width,height,confidence\n")
    assert len(run.rows) == 6
    assert command("detect", picture, "--min-confidence", 1).rows == []


def test_output_files_hold_the_same_rows_with_numbers_as_text(command, picture, tmp_path):
    printed = command("read", picture)
    assert command("read", picture, "-o", "out/reads.csv").stdout == ""
    assert (tmp_path / "out/reads.csv").read_text() == printed.stdout
    command("read", picture, "-o", "reads.parquet")
    table = parquet.read_table(tmp_path / "reads.parquet")
    assert table["number"].to_pylist() == [row["number"] for row in printed.rows]
    assert "007" in table["number"].to_pylist()


def test_each_bad_file_gets_a_line_and_the_rest_are_done(command, picture, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "nothing").mkdir()
    for name in ("notes.txt", "notes.jpg", "notes.mp4"):
        (tmp_path / name).write_text("Feed at six.\n" * 500)
    causes = {
        "missing.jpg": "no such file", "empty.mp4": "empty", "nothing": "no pictures",
        "notes.txt": "not a picture", "notes.jpg": "not a picture", "notes.mp4": "not a picture",
    }  # fmt: skip
    run = command("read", *causes, picture)
    assert (run.code, len(run.rows)) == (1, 6)
    assert len(run.stderr.splitlines()) == len(causes) + 1
    for name, cause in causes.items():
        assert re.search(f"{name}: .*{cause}", run.stderr)


def test_a_run_that_reads_nothing_keeps_earlier_output(command, tmp_path):
    (tmp_path / "reads.csv").write_text("earlier")
    run = command("read", "missing.mp4", "-o", "reads.csv")
    assert (run.code, len(run.stderr.splitlines())) == (1, 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fps", "0"], "fps must be"),
        (["--min-confidence", "80"], "between 0 and 1"),
        (["--numbers", "1-9", "--roster", "r.csv"], "not both"),
        (["--roster", "r.csv"], "r.csv: no such file"),
        (["--roster", "r.csv", "-o", "r.csv"], "would replace the roster"),
        (["-o", "pen.png"], ".csv, .parquet or .xlsx"),
        (["-o", "pen.png/reads.csv"], "pen.png"),
        (["--draw", "pen.png"], "would replace"),
        (["--draw", "out.mp4"], "must end in"),
    ],
)
def test_bad_options_get_one_line(command, picture, arguments, message):
    before = picture.read_bytes()
    run = command("read", picture.name, *arguments)
    (line,) = run.stderr.splitlines()
    assert (run.code, run.stdout, picture.read_bytes()) == (1, "", before)
    assert message in line


def test_a_file_name_is_never_a_formula(command, picture):
    picture.rename(picture.with_name("=1+1 é.png"))
    assert {row["file"] for row in command("detect", ".").rows} == {"./=1+1 é.png"}


def test_drawings_get_a_name_each_and_are_not_read_again(command, picture, pen, tmp_path):
    shutil.copy(picture, tmp_path / "pen.jpg")
    film(pen, tmp_path / "pen.mp4", 4, 4)
    first = command("read", ".", "--fps", 2, "--draw", "drawn")
    assert command("read", ".", "--fps", 2).rows == first.rows
    names = sorted(path.name for path in (tmp_path / "drawn").glob("p*"))
    assert names == ["pen.drawn.jpg", "pen.drawn.mp4", "pen.png.drawn.jpg"]
    assert [frame.time_s for frame in frames(tmp_path / "drawn/pen.drawn.mp4")] == [0, 0.5]
    panel = cv2.imread(tmp_path / "drawn/pen.drawn.jpg")[:, 960:]
    assert panel[:300].std() > 30, "the upright crops stand beside the frame"


def test_the_demo_scores_itself_and_leaves_a_video(command, tmp_path):
    run = command("demo")
    precision, recall = map(
        float, re.search(r"precision (\S+), recall (\S+)\)", run.stdout).groups()
    )
    assert precision > 0.99
    assert recall > 0.9
    assert sum(1 for _ in frames(tmp_path / "herdmark-demo/annotated.mp4")) == 60
    right, visits, wrong = map(
        int, re.search(r"(\d+) of (\d+) named rightly, (\d+) wrongly", run.stdout).groups()
    )
    assert right > 0.95 * visits and wrong == 0
    assert not list(tmp_path.rglob("log.*"))
    loser = re.search(r"(\d+) lost her tag", run.stdout)[1]
    assert re.findall(r"tag_lost (\d+)", run.stdout) == [loser]
    named, precision = re.search(r"(\S+)% of visible.*precision (\S+)\)", run.stdout).groups()
    assert float(named) > 65 and float(precision) > 0.97
    page = (tmp_path / "herdmark-demo/report.html").read_text()
    assert "Camera pen1" in page and "At the feeder" in page


def test_reading_needs_no_training_library_and_turns_telemetry_off(picture):
    script = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
switch = []
sys.addaudithook(lambda event, args: event == "import" and args[0] == "onnxruntime"
                 and switch.append(os.environ.get("ORT_DISABLE_TELEMETRY")))
import herdmark, herdmark.cli.main, herdmark.workflows.demo
assert list(herdmark.read({str(picture)!r}))
assert switch == ["1"], switch
assert not {{"torch", "numba", "onnx"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_version(command):
    assert command("--version").stdout == f"herdmark {version('herdmark')}\n"
