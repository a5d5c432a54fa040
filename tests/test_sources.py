from fractions import Fraction
from itertools import product

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from herdmark import UnreadableFileError
from herdmark.sources.files import frames, media_files
from herdmark.sources.reels import reels


def write_video(path, times_ms, rotation=0, options=None):
    """Frame i is noise around the level 40 + 2i, with a white top left corner."""
    rng = np.random.default_rng(0)
    with av.open(path, "w", options=options or {}) as container:
        stream = container.add_stream(
            "libx264", 10, {"g": "10", "sc_threshold": "0"}, width=96, height=64
        )
        stream.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            stream.set_display_rotation(rotation)
        for index, time_ms in enumerate(times_ms):
            pixels = (rng.integers(-20, 21, (64, 96, 1)) + np.full(3, 40 + 2 * index)).astype(
                np.uint8
            )
            pixels[:8, :8] = 255
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def true_index(frame):
    return round((frame.image[16:, 16:].mean() - 39.2) / 2)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_variable_frame_rate_keeps_true_times(tmp_path, suffix, caplog):
    times = [0, 40, 80, 500, 540, 2000, 2100]
    seen = list(frames(write_video(tmp_path / f"v.{suffix}", times)))
    assert [frame.index for frame in seen] == list(range(7))
    assert [frame.time_s * 1000 for frame in seen] == pytest.approx(times, abs=1)
    assert not caplog.records


def test_a_title_in_another_encoding_does_no_harm(tmp_path):
    path = write_video(tmp_path / "v.mkv", [0, 100])
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe4\xfc\xdf"))
    assert len(list(frames(path))) == 2


def test_fps_thins_by_time_and_keeps_source_indices(tmp_path):
    path = write_video(tmp_path / "v.mp4", range(0, 2500, 100))
    assert [frame.index for frame in frames(path, 2)] == [0, 5, 10, 15, 20]
    assert len(list(frames(path, 50))) == 25


@pytest.mark.parametrize(("rotation", "corner"), [(90, (-3, 3)), (-90, (3, -3)), (180, (-3, -3))])
def test_phone_video_stands_upright(tmp_path, rotation, corner):
    (frame,) = frames(write_video(tmp_path / "v.mp4", [0], rotation))
    assert frame.image.shape[:2] == ((64, 96) if rotation == 180 else (96, 64))
    assert frame.image[corner].min() > 200


def test_phone_pictures_stand_upright(tmp_path):
    picture, exif = Image.new("RGB", (60, 20)), Image.Exif()
    picture.paste((255, 0, 0), (0, 0, 10, 10))
    exif[0x0112] = 6
    picture.save(tmp_path / "p.jpg", exif=exif)
    (frame,) = frames(tmp_path / "p.jpg")
    assert frame.image.shape == (60, 20, 3)
    assert frame.image[3, -3].tolist() == pytest.approx((0, 0, 255), abs=30)


def test_twelve_bit_pictures_keep_their_contrast(tmp_path):
    Image.fromarray(np.array([[0, 2000, 4000]], np.uint16)).save(tmp_path / "p.png")
    assert next(frames(tmp_path / "p.png")).image[0, :, 0] == pytest.approx([0, 128, 255], abs=1)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_damaged_stretch_is_skipped_and_later_frames_keep_their_numbers(tmp_path, caplog, suffix):
    path = write_video(tmp_path / f"v.{suffix}", range(0, 6000, 100))
    data = bytearray(path.read_bytes())
    start, length = len(data) * 2 // 5, len(data) // 10
    data[start : start + length] = np.random.default_rng(0).bytes(length)
    path.write_bytes(data)
    seen = list(frames(path))
    assert 25 < len(seen) < 60
    assert seen[-1].index == 59
    assert [frame.index for frame in seen] == [true_index(frame) for frame in seen]
    assert "skipped damaged video" in caplog.text


@pytest.mark.parametrize(("suffix", "options"), [("mp4", {"movflags": "faststart"}), ("mkv", None)])
def test_a_video_cut_short_is_read_to_the_cut_and_reported(tmp_path, caplog, suffix, options):
    path = write_video(tmp_path / f"v.{suffix}", range(0, 6000, 100), options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 15 < len(list(frames(path))) < 40
    assert "to the end" in caplog.text


def test_a_playlist_is_not_followed(tmp_path):
    write_video(tmp_path / "other.mp4", [0])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(UnreadableFileError, match="not a picture or video"):
        next(frames(tmp_path / "list.mp4"))


def test_a_cut_off_or_huge_picture_is_refused(tmp_path):
    Image.effect_noise((200, 200), 50).save(tmp_path / "cut.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:9000])
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    for name, cause in (("cut.jpg", "damaged"), ("huge.png", "megapixels")):
        with pytest.raises(UnreadableFileError, match=cause):
            next(frames(tmp_path / name))


def test_a_folder_gives_its_media_at_any_depth(tmp_path):
    for name in ("b.JPG", "a.mp4", "notes.txt", "._b.JPG", "day 2/ä.png", ".thumbnails/c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert media_files(tmp_path) == [tmp_path / name for name in ("a.mp4", "b.JPG", "day 2/ä.png")]


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        *product([".mp4", ".mkv", ".ts", ".avi"], [{"bf": "0"}, {"bf": "3"}]),
        *product([".mp4", ".mkv", ".ts"], [{"x264-params": "open-gop=1"}]),
    ],
)
def test_reels_give_the_same_frames_as_playing_through(tmp_path, suffix, options):
    path = tmp_path / f"film{suffix}"
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 10, {"g": "30", "b_strategy": "0", **options})
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for index in range(450):
            image = cv2.circle(np.zeros((48, 64, 3), np.uint8), (index % 64, 20), 9, (255,) * 3, -1)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    played = {frame.index: frame for frame in frames(path)}
    damage = []
    pictures = [picture for reel in reels(path) for picture in reel.pictures(damage.append, 2)]
    assert not damage
    assert {int(picture.time_s + 0.01) for picture in pictures} == set(range(45))
    for picture in pictures:
        assert (picture.colour() == played[picture.index].image).all()
        assert picture.time_s == pytest.approx(played[picture.index].time_s) == picture.index / 10
