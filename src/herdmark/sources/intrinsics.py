"""A depth camera's intrinsics, from RealSense or Open3D JSON."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from herdmark.core.depth import Intrinsics
from herdmark.core.errors import HerdmarkError, UnreadableFileError

_MAX_BYTES = 1_000_000


def load_intrinsics(path: Path) -> list[Intrinsics]:
    """One for each resolution that the file describes."""
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise HerdmarkError(f"{path}: too large to be intrinsics")
        cameras = list(_cameras(json.loads(path.read_bytes())))
    except OSError as error:
        raise UnreadableFileError.of(path, error) from None
    except (ValueError, RecursionError) as error:
        raise HerdmarkError(f"{path}: not valid JSON ({error})") from None
    if not cameras:
        raise HerdmarkError(
            f"{path}: expected intrinsics with width, height and either intrinsic_matrix, or fx, "
            "fy, "
            "ppx and ppy in pixels, but found none"
        )
    return cameras


def for_size(cameras: Sequence[Intrinsics], width: int, height: int) -> Intrinsics | None:
    """The one of that size, or one of that shape scaled to it."""
    alike = [
        c for c in cameras if abs(c.width * height - c.height * width) < 0.01 * c.width * height
    ]
    nearest = min(alike, key=lambda camera: abs(camera.width - width), default=None)
    return nearest and nearest.resized(width, height)


def from_fields(fields: Mapping[str, Any]) -> Intrinsics | None:
    """None unless the fields are all there, and could be a camera's."""
    try:
        if matrix := fields.get("intrinsic_matrix"):  # by columns
            lens = matrix[0], matrix[4], matrix[6] or matrix[2], matrix[7] or matrix[5]
        else:
            lens = (
                fields["fx"],
                fields["fy"],
                fields.get("ppx") or fields["cx"],
                fields.get("ppy") or fields["cy"],
            )
        width, height = int(float(fields["width"])), int(float(fields["height"]))
        fx, fy, cx, cy = map(float, lens)
    except LookupError, TypeError, ValueError, OverflowError:
        return None
    plausible = all(0.1 * width < f < 10 * width for f in (fx, fy)) and math.isfinite(cx + cy)
    return Intrinsics(width, height, fx, fy, cx, cy) if plausible and height > 0 else None


def _cameras(node: object) -> Iterator[Intrinsics]:
    if isinstance(node, dict):
        # RealSense calibration files spell a group as a prefix: rectified.1.fx.
        groups: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in node.items():
            prefix, _, name = key.strip().lower().rpartition(".")
            groups[prefix][name] = value
        yield from filter(None, map(from_fields, groups.values()))
        for key, value in node.items():
            if not any(word in key.lower() for word in ("color", "colour", "rgb")):
                yield from _cameras(value)
    elif isinstance(node, list):
        for item in node:
            yield from _cameras(item)
