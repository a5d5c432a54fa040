"""One depth picture from one file: PNG, TIFF, NumPy, or the RealSense Viewer's raw and CSV."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import UnidentifiedImageError

from herdmark.core.arrays import Array
from herdmark.core.depth import FARTHEST_M, NEAREST_M, Depth, Intrinsics
from herdmark.core.errors import UnreadableFileError
from herdmark.sources.intrinsics import for_size, from_fields

PICTURES = (".png", ".tif", ".tiff")
CLOUDS = (".ply", ".pcd")
FRAMES = (*PICTURES, *CLOUDS, ".npy", ".raw", ".csv")
MAX_PIXELS = 8_500_000
MAX_BYTES = 200_000_000


def load_depth(path: Path, cameras: Sequence[Intrinsics], unit_m: float | None = None) -> Depth:
    """`cameras` serve where the file brings no intrinsics. With no `unit_m`, whole numbers are
    millimetres, and fractions are metres unless they are too large for that."""
    suffix = path.suffix.lower()
    try:
        if not 0 < (size := path.stat().st_size) <= MAX_BYTES:
            cause = (
                f"larger than the limit of {MAX_BYTES // 10**6} MB" if size else "the file is empty"
            )
            raise UnreadableFileError(path, cause)
        if suffix in (".raw", ".csv") and (own := from_fields(sidecar(path))):
            cameras = [own]
        values = _values(path, suffix, cameras)
    except UnidentifiedImageError:
        raise UnreadableFileError(path, "not a picture") from None
    except (OSError, ValueError, SyntaxError, EOFError, Pillow.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or f"not a depth frame that can be read ({error})"
        raise UnreadableFileError(path, cause[0].lower() + cause[1:]) from None
    if values.ndim > 1 and values.shape[-1] == 3 and values.dtype.kind == "f":
        from herdmark.sources.clouds import as_depth

        if values.size > 3 * MAX_PIXELS:
            raise UnreadableFileError(path, f"more than the limit of {MAX_PIXELS:,} points")
        return as_depth(path, values.reshape(-1, 3))
    return _as_depth(path, values, cameras, unit_m)


def sidecar(path: Path) -> dict[str, str]:
    """What the RealSense Viewer wrote beside an export, by lower-case name. Empty if nothing."""
    for suffix in (".csv", ".txt"):
        if (beside := path.with_name(f"{path.stem}_metadata{suffix}")).is_file():
            lines = beside.read_text("utf-8-sig", "replace").lower().replace(":", ",").splitlines()
            fields = {
                name.strip(): value.strip()
                for name, _, value in (line.partition(",") for line in lines)
            }
            return fields | {
                "width": fields.get("resolution x", ""),
                "height": fields.get("resolution y", ""),
            }
    return {}


def _values(path: Path, suffix: str, cameras: Sequence[Intrinsics]) -> Array:
    if suffix in CLOUDS:
        from herdmark.sources.clouds import load_points

        return load_points(path)
    if suffix == ".npy":
        return np.squeeze(np.load(path, mmap_mode="r"))
    if suffix == ".csv":
        text = path.read_text("utf-8-sig")
        text = text.replace(",", ".").replace(";", " ") if ";" in text else text.replace(",", " ")
        return np.loadtxt(io.StringIO(text), np.float32, ndmin=2)
    if suffix == ".raw":
        values = np.fromfile(path, "<u2")
        for camera in cameras:
            if camera.width * camera.height == len(values):
                return values.reshape(camera.height, camera.width)
        raise UnreadableFileError(
            path,
            f"no intrinsics fit its {len(values)} pixels; "
            "keep its _metadata.csv beside it, or give --intrinsics",
        )
    with path.open("rb") as file:
        picture = Pillow.open(file, formats=("PNG", "TIFF", "JPEG", "BMP", "PPM"))
        if picture.width * picture.height > MAX_PIXELS:
            raise UnreadableFileError(
                path, f"larger than the limit of {MAX_PIXELS / 10**6} megapixels"
            )
        if not picture.mode.startswith(("I", "F")):
            raise UnreadableFileError(
                path,
                "an 8-bit or colourised picture, which has lost its depths; save 16-bit PNG or raw",
            )
        return np.asarray(picture)


def _as_depth(
    path: Path, values: Array, cameras: Sequence[Intrinsics], unit_m: float | None
) -> Depth:
    if (
        values.ndim != 2
        or values.dtype.kind not in "fiu"
        or values.itemsize < 2
        or min(values.shape) < 16
    ):
        raise UnreadableFileError(
            path,
            f"expected rows by columns of 16-bit or float depths, but found {values.dtype} shaped "
            f"{values.shape}",
        )
    if values.size > MAX_PIXELS:
        raise UnreadableFileError(path, f"larger than the limit of {MAX_PIXELS / 10**6} megapixels")
    height, width = values.shape
    camera = for_size(cameras, width, height)
    if camera is None:
        sizes = ", ".join(f"{c.width}x{c.height}" for c in cameras)
        cause = f"it is {width}x{height}, but the intrinsics are for {sizes}"
        missing = "no intrinsics; give --intrinsics, or put intrinsics.json beside the frames"
        raise UnreadableFileError(path, cause if cameras else missing)
    whole = values.dtype.kind != "f"
    if values.dtype != np.uint16:
        values = np.nan_to_num(values.astype(np.float32), posinf=0).clip(0)
    return checked_unit(
        path, Depth(np.ascontiguousarray(values), camera), unit_m or (0.001 if whole else None)
    )


def checked_unit(path: Path, depth: Depth, unit_m: float | None) -> Depth:
    sample = depth.values[::16, ::16]
    sample = np.sort(sample[sample > 0])
    if len(sample) < 20:  # something covers the lens
        return Depth(depth.values, depth.camera, unit_m or depth.unit_m)
    near, typical, far = sample[np.array([2, 50, 90]) * len(sample) // 100].tolist()
    unit_m = unit_m or (1 if typical < 20 else 0.001)
    # In tenths of a millimetre, a back at 0.3 m seems a distant one over a very distant floor.
    distant = near * unit_m > FARTHEST_M / 3.3 and far * unit_m > FARTHEST_M
    if distant or not NEAREST_M < typical * unit_m < FARTHEST_M:
        raise UnreadableFileError(
            path,
            f"an implausible depth unit: at {unit_m * 1000:g} mm a step, the scene is "
            f"{typical * unit_m:.3g} m "
            "away; give --unit-mm, or set unit_mm in barn.toml",
        )
    return Depth(depth.values, depth.camera, unit_m)
