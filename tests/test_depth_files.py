import json
from datetime import UTC, datetime
from time import sleep

import cv2
import numpy as np
import pytest
from extras import needed
from pypcd4 import Encoding, PointCloud
from software_camera import write_recording
from trimesh import PointCloud as Ply

import herdmark
from herdmark.backs.registration import Shelf
from herdmark.backs.surface import SurfaceBackbone
from herdmark.sources.depth_folders import DepthLoader, depth_files
from herdmark.sources.frame_names import Names
from herdmark.sources.intrinsics import load_intrinsics
from herdmark.sources.recordings import recorded_frames, recorded_pairs
from herdmark.synth.pen_video import PenVideo

METADATA = (
    "Frame Info: \nType,Depth\nTimestamp (ms),1771193069499.86\nResolution x,320\nResolution "
    "y,180\n"
    "\nIntrinsic:,\nFx,160\nFy,160\nPPx,159.5\nPPy,89.5\n"
)


@pytest.fixture(scope="module")
def depth(sows):
    return max(
        (depth for _, depth in sows.frames(sows.truth[0])), key=lambda d: np.count_nonzero(d.values)
    )


@pytest.fixture
def load(recorded):
    return DepthLoader(recorded / "frames/intrinsics.json", None, {}).load


def points(depth):
    rows, columns = np.nonzero(depth.values)
    return np.column_stack(depth.camera.points(rows, columns, depth.values[rows, columns] / 1000))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.png", cv2.imwrite),
        ("a.TIF", cv2.imwrite),
        ("a.tiff", lambda path, mm: cv2.imwrite(path, (mm / 1000).astype(np.float32))),
        ("a.npy", np.save),
        ("a.npy", lambda path, mm: np.save(path, np.where(mm, mm / 1000, np.nan))),
        ("a.npy", lambda path, mm: np.save(path, mm.astype(float)[..., None])),
        ("a.raw", lambda path, mm: mm.tofile(path)),
        ("a.csv", lambda path, mm: np.savetxt(path, mm / 1000, "%g", ",")),
        ("a.csv", lambda path, mm: np.savetxt(path, mm, "%d", ";", "\r\n", encoding="utf-8-sig")),
        (
            "a.csv",
            lambda path, mm: path.write_text(
                "".join(",".join(map(str, row / 1000)) + ",\n" for row in mm)
            ),
        ),
    ],
)
def test_each_form_gives_the_same_depths(name, save, depth, load, tmp_path):
    save(tmp_path / name, depth.values)
    (file,) = depth_files(tmp_path)
    loaded = load(tmp_path / file)
    assert loaded.camera == depth.camera
    assert np.allclose(loaded.values * loaded.unit_m, depth.values / 1000, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.ply", lambda path, xyz: Ply(xyz).export(path)),
        ("a.ply", lambda path, xyz: Ply(xyz * (1, -1, -1)).export(path, encoding="ascii")),
        (
            "a.pcd",
            lambda path, xyz: PointCloud.from_xyz_points(xyz * 1000).save(path, Encoding.ASCII),
        ),
        ("a.pcd", lambda path, xyz: PointCloud.from_xyz_points(xyz).save(path, Encoding.BINARY)),
        (
            "a.pcd",
            lambda path, xyz: PointCloud.from_xyz_points(xyz).save(
                path, Encoding.BINARY_COMPRESSED
            ),
        ),
        (
            "a.npy",
            lambda path, xyz: np.save(path, np.random.default_rng(0).permutation(xyz)[:15_000]),
        ),
    ],
)
def test_a_cloud_shows_the_same_back_with_no_intrinsics(name, save, depth, tmp_path):
    save(tmp_path / name, points(depth))
    look = SurfaceBackbone().look
    cloud = look(DepthLoader(None, None, {}).load(tmp_path / name))
    assert Shelf([look(depth)]).fit(cloud).distances[0] < np.log(0.8)


def test_a_viewer_export_brings_its_intrinsics_and_time(depth, tmp_path):
    depth.values.tofile(tmp_path / "1_Depth.raw")
    (tmp_path / "1_Depth_metadata.csv").write_text(METADATA)
    cv2.imwrite(tmp_path / "1_Depth.png", np.zeros((180, 320, 3), np.uint8))
    assert herdmark.visits(tmp_path, tmp_path / "barn").usable_frames == 1
    (visit,) = herdmark.stored_visits(tmp_path / "barn")
    assert visit.start.timestamp() == pytest.approx(1771193069.5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        (
            "a.png",
            lambda path, mm: cv2.imwrite(path, np.zeros((*mm.shape, 3), np.uint8)),
            "colourised",
        ),
        ("a.png", lambda path, mm: cv2.imwrite(path, (mm // 4).astype(np.uint8)), "8-bit"),
        ("a.png", lambda path, mm: cv2.imwrite(path, mm // 10), "implausible depth unit"),
        ("a.png", lambda path, mm: cv2.imwrite(path, mm * 60), "implausible depth unit"),
        ("a.png", lambda path, mm: cv2.imwrite(path, mm[:, :180]), "intrinsics are for 320x180"),
        ("a.png", lambda path, mm: cv2.imwrite(path, np.ones((3000, 3000), np.uint16)), "limit"),
        ("a.png", lambda path, mm: path.write_bytes(b""), "empty"),
        ("a.raw", lambda path, mm: mm[1:].tofile(path), "no intrinsics fit"),
        ("a.npy", lambda path, mm: np.save(path, [{}]), "not a depth frame"),
        ("a.npy", lambda path, mm: np.save(path, mm[0]), "expected rows by columns"),
        (
            "a.ply",
            lambda path, mm: Ply(np.ones((200, 3)) / 100).export(path),
            "implausible unit or origin",
        ),
        *(
            (f"a.{end}", lambda path, mm: path.write_text("sows\n"), "not a")
            for end in ("png", "ply", "pcd", "csv", "npy")
        ),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(name, save, cause, depth, load, tmp_path):
    save(tmp_path / name, depth.values)
    with pytest.raises(herdmark.UnreadableFileError, match=cause):
        load(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        {"width": 320, "height": 180, "intrinsic_matrix": [160, 0, 0, 0, 161, 0, 159, 89, 1]},
        {
            f"rectified.7.{k}": v
            for k, v in {
                "width": "320",
                "height": "180",
                "fx": "160",
                "fy": "161",
                "ppx": "159",
                "ppy": "89",
            }.items()
        },
        {
            "color": {"width": 320, "height": 180, "fx": 230, "fy": 230, "ppx": 150, "ppy": 80},
            "depth": {"width": 320, "height": 180, "fx": 160, "fy": 161, "ppx": 159, "ppy": 89},
        },
    ],
)
def test_intrinsics_in_each_form(content, tmp_path):
    (tmp_path / "i.json").write_text(json.dumps(content), "utf-8-sig")
    assert [tuple(vars(c).values()) for c in load_intrinsics(tmp_path / "i.json")] == [
        (320, 180, 160, 161, 159, 89)
    ]


@pytest.mark.parametrize(
    ("name", "station", "moment", "serial"),
    [
        (
            "Camera3_1970-01-01_07-41-31_002248_depth",
            "Camera3",
            datetime(1970, 1, 1, 7, 41, 31),
            2248,
        ),
        ("pen 2-depth-20260302T080001.5Z", "pen 2", datetime(2026, 3, 2, 8, 0, 1, 500_000, UTC), 0),
        ("_Depth_1772438401000.000", None, datetime(2026, 3, 2, 8, 0, 1, 0, UTC), 0),
        ("_Depth_1237", None, None, 0),
        ("a_2026-02-31_08-00-00", "a", None, 0),
    ],
)
def test_what_a_name_says(name, station, moment, serial):
    read = Names().read(f"/data/2025-01-01_00-00-00/{name}.png", ".png")
    assert (read.station, read.moment, read.serial) == (station, moment, serial)


def record(path, frames, stamps_ms, domain, colours=()):
    needed("pyrealsense2")
    write_recording(path, frames, stamps_ms, domain, colours)


@pytest.mark.parametrize(
    ("domain", "first_ms", "start"),
    [
        ("system_time", 1772438401000, "2026-03-02T08:00:01"),
        ("hardware_clock", 2**32 / 1000 - 3000, "2026-05-06T07:00:00"),
    ],
)
def test_a_recording_gives_its_own_time_unit_and_intrinsics(
    domain, first_ms, start, depth, tmp_path
):
    stamps = first_ms + np.array([0, 100, 2000, 4000, 6000])
    record(
        tmp_path / "north_20260506_070000.db3",
        [depth] * 5,
        stamps % (2**32 / 1000) if "hard" in domain else stamps,
        domain,
    )
    summary = herdmark.visits(tmp_path, tmp_path / "barn")
    (visit,) = herdmark.stored_visits(tmp_path / "barn")
    assert (visit.station, visit.start.isoformat(), (visit.end - visit.start).seconds) == (
        "north",
        f"{start}+00:00",
        6,
    )
    assert summary.usable_frames == visit.frames == 4
    assert herdmark.visits(tmp_path, tmp_path / "barn").new_frames == 0


def test_a_recording_loses_no_frame_however_slowly_it_is_read(depth, tmp_path):
    record(tmp_path / "a.db3", [depth] * 9, 1772438401000 + 1000 * np.arange(9), "system_time")
    for pause_s in (0, 0.03):
        times = [(at, sleep(pause_s))[0] for at, _ in recorded_frames(tmp_path / "a.db3", None)]
        assert times == [1772438401 + second for second in range(9)]


def test_a_recordings_colour_stream_names_the_visit(depth, tmp_path):
    image, (tag,) = PenVideo(["38"], (640, 480), tag_px=36, seed=1).frame(0, 0)
    colours, stamps = [image // 9, image, image, image // 9], 1772438401000 + 2000 * np.arange(4)
    record(tmp_path / "a.db3", [depth] * 4, stamps, "system_time", colours)
    played = [colour for *_, colour in recorded_pairs(tmp_path / "a.db3", None)]
    assert np.array_equal(played, colours)
    herdmark.visits(tmp_path, tmp_path / "barn")
    (visit,) = herdmark.stored_visits(tmp_path / "barn")
    assert (visit.animal, visit.basis) == (tag.number, "tag")


def test_a_damaged_recording_gets_one_line(command, tmp_path):
    (tmp_path / "a.bag").write_text("sows")
    run = command("visits", "a.bag", "--barn", "b")
    assert run.code == 1 and "a.bag" in run.stderr.splitlines()[0]
