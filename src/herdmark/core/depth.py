"""One depth picture, and the camera that took it."""

from dataclasses import dataclass, field

from herdmark.core.arrays import Array

FRAME_S = 2
"""The TARA paper's time between frames."""
NEAREST_M, FARTHEST_M = 0.1, 6.0
"""A picture whose typical depth is outside this range has the wrong unit."""


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels. The middle of the top left pixel is at 0, 0."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def resized(self, width: int, height: int) -> Intrinsics:
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return Intrinsics(width, height, self.fx * across, self.fy * down, cx, cy)

    def points(self, rows: Array, columns: Array, z: Array) -> tuple[Array, Array, Array]:
        """x (right), y (down) and z (away) of pixels at depth `z`, in the unit of `z`."""
        return (columns - self.cx) / self.fx * z, (rows - self.cy) / self.fy * z, z


@dataclass(frozen=True, eq=False)
class Depth:
    values: Array = field(repr=False)
    """Rows by columns, uint16 or float32: distance along the camera's axis, or 0 for none."""
    camera: Intrinsics
    unit_m: float = 0.001
