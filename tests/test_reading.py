"""The shipped models, through the Python interface, on pictures drawn by code."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

import herdmark
from herdmark.metrics.reads import score_reads
from herdmark.synth.brush import as_bytes, as_cover, blur, stamp
from herdmark.synth.camera import motion_blur
from herdmark.synth.lookalikes import paint_clock
from herdmark.synth.tag_faces import tag_face
from herdmark.synth.tag_painting import paint_tag, placement
from herdmark.synth.typefaces import Typeface, stroke_typeface

TYPEFACE = stroke_typeface(np.random.default_rng(3))


def lone_tag(number, size=40, degrees=0, *, plastic=215, ink=30, squash=1, side=None, face=None):
    side = side or max(int(size * 3), 128)
    face = face or tag_face(np.random.default_rng(0), number, TYPEFACE, "plain")
    image = np.full((side, side), 140, np.float32)
    matrix = placement(face, np.full(2, side / 2), size, math.radians(degrees), squash, 0.6)
    paint_tag(image, face, matrix, plastic, ink, np.array([1, 1, 0.3]))
    return as_bytes(blur(image, 0.5))


def numbers(image, **options):
    return [tag.number for tag in herdmark.read(image, **options) if tag.number]


def test_a_pen_is_read_with_colours_and_wearers(scene):
    image, truth = scene
    score = score_reads(herdmark.read(image), truth)
    assert (score.right, score.wrong, score.right_colour, score.right_pig) == (6, 0, 6, 6)


def test_a_dark_grey_picture_is_read_and_has_no_colours(scene):
    image, truth = scene
    reads = list(herdmark.read(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) // 2))
    score = score_reads(reads, truth)
    assert (score.right, score.wrong) == (6, 0)
    assert {read.colour for read in reads} == {None}


def test_detect_boxes_every_pig(scene):
    image, truth = scene
    boxes = [(p.left, p.top, p.left + p.width, p.top + p.height) for p in herdmark.detect(image)]
    assert len(boxes) == len(truth)
    for tag in truth:
        assert np.abs(np.subtract(boxes, tag.box)).max(1).min() < 30


@pytest.mark.parametrize("number", ["4", "07", "333", "0765", "31525", "908172"])
def test_one_to_six_digits(number):
    assert numbers(lone_tag(number, 60)) == [number]


@pytest.mark.parametrize(
    ("size", "side"), [(14, 128), (20, 128), (45, 128), (130, 400), (900, 1200)]
)
def test_any_size_without_a_pig(size, side):
    (tag,) = herdmark.read(lone_tag("47", size, side=side), mirrored=False)
    assert (tag.number, tag.left) == ("47", None)
    assert tag.size == pytest.approx(size, rel=0.15)
    assert (tag.x, tag.y) == pytest.approx((side / 2, side / 2), abs=size * 0.15)


@pytest.mark.parametrize("degrees", range(0, 360, 45))
@pytest.mark.parametrize("number", ["16", "91", "68"])
def test_the_pin_settles_which_way_is_up(number, degrees):
    (tag,) = herdmark.read(lone_tag(number, degrees=degrees))
    assert tag.number == number
    assert abs((tag.angle - degrees + 180) % 360 - 180) < 12


def reversible_face(number, typeface):
    """A plain oblong, in a typeface whose digits look the same, or swap, when turned over."""
    digits = list(typeface.digits)
    digits[9], digits[1] = digits[6][::-1, ::-1], np.full((48, 7), 255, np.uint8)
    digits[8] = np.vstack([digits[8][24:][::-1, ::-1], digits[8][24:]])
    ink, plate = np.zeros((2, 148, 104), np.uint8)
    stamp(
        ink, Typeface(tuple(digits)).line(number), 52 - 15 * len(number), 50, 30 * len(number), 48
    )
    plate[50:98, 16:88] = 255
    plate = cv2.dilate(plate, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (25, 25)))
    face = tag_face(np.random.default_rng(0), number, typeface, "plain")
    flat, centre = np.ones_like(face.relief), np.array([51.5, 73.5])
    return replace(face, plate=as_cover(plate), ink=as_cover(ink), relief=flat, centre=centre)


@pytest.mark.parametrize("number", ["6", "16", "68"])
def test_without_pin_or_outline_a_number_that_reads_both_ways_is_not_given(number):
    face = reversible_face(number, TYPEFACE)
    images = (lone_tag(number, 28, degrees, face=face) for degrees in (0, 70, 180))
    # So plain a plate may also be taken for a sign, and give no row.
    tags = [tag for image in images for tag in herdmark.read(image, mirrored=False)]
    assert {tag.number for tag in tags} == {None}
    assert max(tag.confidence for tag in tags) > 0.3


def test_light_print_on_dark_plastic_at_a_slant():
    assert numbers(lone_tag("358", 50, 120, plastic=40, ink=230, squash=0.6)) == ["358"]


@pytest.mark.parametrize("number", ["80", "08", "38"])
def test_motion_blur_ends_in_no_number_and_never_in_a_wrong_one(number):
    sharp = lone_tag(number, 28)
    for turn in (0, 0.8, 1.57):
        results = [
            numbers(motion_blur(sharp, length, turn), mirrored=False)
            for length in (2, 4, 6, 9, 13, 20)
        ]
        assert results[0] == [number]
        assert results[-1] == []
        assert all(result in ([], [number]) for result in results)


def test_a_digit_under_mud_leaves_the_tag_unread():
    image = lone_tag("4725", 70)
    (clean,) = herdmark.read(image)
    across, down, middle = clean.line.T
    third = (middle + across * 0.2).round().astype(int).tolist()
    cv2.ellipse(image, third, (8, round(down[1] * 1.2)), 0, 0, 360, 70, cv2.FILLED)
    assert numbers(image) == []


def test_clocks_and_signs_are_not_tags():
    rng = np.random.default_rng(0)
    image = np.full((500, 900), 120, np.float32)
    for row, size in enumerate((25, 35, 45, 60)):
        paint_clock(rng, image, np.array([450, 30 + 60 * row]), size, TYPEFACE)
    picture = as_bytes(image)
    for left, text in ((50, "12"), (300, "PEN 4"), (650, "305")):
        (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 1.4, 3)
        cv2.rectangle(picture, (left, 350), (left + width + 24, 410), 240, cv2.FILLED)
        cv2.putText(
            picture, text, (left + 12, 395), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 20, 3, cv2.LINE_AA
        )
    assert numbers(picture) == []


def test_bare_numbers_on_boards_of_any_size_are_not_tags():
    rng, read = np.random.default_rng(1), []
    for _ in range(100):
        picture = np.full((256, 256), rng.integers(60, 180), np.uint8)
        text, scale = str(rng.integers(1, 10 ** rng.integers(1, 5))), rng.uniform(0.5, 1.8)
        (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 2)
        margin = round(height * rng.uniform(0.2, 0.7))
        corners = (60 - margin, 130 - height - margin), (60 + width + margin, 130 + margin)
        cv2.rectangle(picture, *corners, 230, cv2.FILLED)
        cv2.putText(picture, text, (60, 130), cv2.FONT_HERSHEY_SIMPLEX, scale, 20, 2, cv2.LINE_AA)
        read += numbers(cv2.GaussianBlur(picture, (0, 0), 0.6))
    assert read == []


def test_each_digit_keeps_its_probabilities():
    (tag,) = herdmark.read(lone_tag("407"))
    assert tag.digits.argmax(1).tolist() == [4, 0, 7]
    assert tag.digits.sum(1) == pytest.approx(1)


def test_a_roster_does_not_force_a_stranger_onto_a_listed_number():
    assert numbers(lone_tag("58"), numbers="26-49") == ["58"]


def test_a_stage_can_be_replaced(scene):
    image, truth = scene

    class FirstTagOnly:
        def find(self, grey):
            return [herdmark.Spot(truth[0].x, truth[0].y, truth[0].size, 1)]

    class OneBigPig:
        def detect(self, image, min_confidence):
            return [herdmark.Pig(0, 0, 960, 640, 1)]

    (tag,) = herdmark.read(
        image, mirrored=False, pipeline=herdmark.Pipeline(OneBigPig(), FirstTagOnly())
    )
    assert (tag.number, tag.width) == (truth[0].number, 960)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900, 3), (900, 11, 1), (33, 47, 4)])
def test_odd_frames_hold_nothing(shape):
    assert list(herdmark.read(np.zeros(shape, np.uint8))) == []


@pytest.mark.parametrize(
    "frame", [np.zeros((9, 9)), np.zeros((3, 90, 90), np.uint8), np.zeros((0, 9), np.uint8)]
)
def test_a_frame_of_the_wrong_kind_is_refused(frame):
    with pytest.raises(herdmark.HerdmarkError, match="must be uint8"):
        herdmark.read(frame)
