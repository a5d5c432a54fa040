import cv2
import pytest

import herdmark
from herdmark.core.tags import Reading
from herdmark.tags.mirroring import Mirroring
from herdmark.tags.verdict import likeliest, weigh
from herdmark.workflows.demo import film


def tag(direct, mirrored, chance_mirrored):
    return (
        Reading(False, False, 1 - chance_mirrored, {direct: 1} if direct else {}),
        Reading(False, True, chance_mirrored, {mirrored: 1} if mirrored else {}),
    )


def verdict(readings, others=(), known=None):
    camera = Mirroring(known)
    for seen in (readings, *others):
        camera.add(seen)
    return likeliest(weigh(readings, camera.apart_from(readings))[0])


def test_a_lone_tag_that_reads_both_ways_is_unsure():
    assert verdict(tag("55", "22", 0.5))[1] < 0.7


def test_other_tags_settle_it():
    number, confidence = verdict(tag("55", "22", 0.3), [tag("", "47", 0.999), tag("", "39", 0.999)])
    assert number == "22"
    assert confidence > 0.99


def test_a_thousand_frames_of_one_doubtful_tag_settle_nothing():
    doubtful = tag("55", "22", 0.47)
    assert verdict(doubtful, [doubtful] * 1000)[1] < 0.8


def test_a_scatter_of_misreads_does_not_outvote_a_small_herd():
    herd = [tag("22", "55", 0.01), tag("333", "", 0.02), tag("1", "1", 0.4)] * 300
    misreads = [tag("", str(number), 0.995) for number in range(700, 708)]
    smudges = [(Reading(False, True, 1, {str(number): 0.5}),) for number in range(400)]
    number, confidence = verdict(tag("22", "55", 0.5), misreads + smudges + herd)
    assert number == "22"
    assert confidence > 0.99


def test_one_tag_cannot_overrule_a_settled_camera():
    herd = [tag(str(number), "", 0.001) for number in range(30, 50)]
    assert verdict(tag("", "337", 1 - 1e-8), herd)[1] < 0.5


@pytest.mark.parametrize(("known", "number"), [(True, "22"), (False, "55")])
def test_the_override_wins(known, number):
    assert verdict(tag("55", "22", 0.5), [tag("47", "", 0.001)] * 9, known) == (number, 1)


def test_each_folder_is_worked_out_apart_and_said_once(command, scene, tmp_path):
    image, truth = scene
    for folder, pixels in (("flipped", image[:, ::-1]), ("straight", image)):
        (tmp_path / "barn" / folder).mkdir(parents=True)
        for name in "ab":
            cv2.imwrite(tmp_path / "barn" / folder / f"{name}.png", pixels)
    run = command("read", "barn")
    assert sorted(row["number"] for row in run.rows) == sorted([tag.number for tag in truth] * 4)
    (said,) = (line for line in run.stderr.splitlines() if "mirrors" in line)
    assert "flipped" in said


def test_a_mirrored_video_is_right_from_its_first_frame(pen, tmp_path):
    class Flipped:
        def frame(self, index, time_s):
            image, truth = pen.frame(index, time_s)
            return image[:, ::-1].copy(), truth

    truth = film(Flipped(), tmp_path / "pen.mp4", 3, 5)
    reads = [(tag.frame, tag.number) for tag in herdmark.read(tmp_path / "pen.mp4")]
    assert sorted(reads) == sorted((tag.frame, tag.number) for tag in truth)
