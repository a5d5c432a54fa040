"""What `herdmark inspect` finds, and what it advises."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from herdmark.core.text import one_line
from herdmark.core.timeline import Gap
from herdmark.core.times import SET_SINCE, duration

_LISTED = 8
_LEAST_TAG_PX, _GOOD_TAG_PX = 14, 20
_FEW_READS = 30
"""In a pig-hour. With fewer, one swap costs a pig her name for minutes."""


@dataclass(frozen=True)
class CameraFindings:
    name: str
    files: int
    seconds: float
    start: datetime | None
    end: datetime | None
    size: tuple[int, int]
    fps: float
    gaps: Sequence[Gap]
    sampled_s: float
    """The rest is from so much of its video."""
    pigs: float
    """In a frame, on average."""
    tag_px: float | None
    """The median width of the tags that were found."""
    reads: int
    numbers: Sequence[str]
    mirrored: bool
    work_s: float | None
    """How long `track` would take on this machine."""

    @property
    def reads_per_pig_hour(self) -> float | None:
        return 3600 * self.reads / self.sampled_s / self.pigs if self.pigs else None

    def lines(self) -> Iterator[str]:
        yield (
            f"Camera {self.name}: {self.files} file{'s' * (self.files > 1)}, "
            f"{duration(self.seconds)}, {_dates(self.start, self.end)}"
        )
        yield (
            f"  {self.size[0]}x{self.size[1]} at {self.fps:.3g} frames/s"
            + ", mirrored" * self.mirrored
        )
        yield f"  Gaps, overlaps and clock changes: {len(self.gaps) or 'none'}"
        for gap in sorted(self.gaps, key=lambda gap: -(gap.seconds or 0))[:_LISTED]:
            what = duration(gap.seconds) if gap.seconds else gap.note
            yield f"    {gap.start:%Y-%m-%d %H:%M:%S}  {gap.kind.replace('_', ' ')}, {what}"
        if not self.sampled_s:
            yield "  There was no time to sample it; inspect it by itself."
            return
        yield f"  In a sample of {duration(self.sampled_s)}: {self.pigs:.0f} pigs in view"
        yield f"  Tag size: {f'{self.tag_px:.0f} px' if self.tag_px else 'no tag was found'}"
        if self.reads_per_pig_hour is not None:
            yield f"  Reads per pig-hour: {self.reads_per_pig_hour:.0f}, from {self.reads} reads"
        if self.numbers:
            yield f"  Numbers: {' '.join(self.numbers[:40])}" + " ..." * (len(self.numbers) > 40)

    def advice(self) -> Iterator[str]:
        if self.start is None:
            yield (
                "name its files like pen1_2026-03-02_08-00-00.mp4, or set a pattern in "
                "barn.toml, so that they have dates"
            )
        if self.fps < 2.5:
            yield "record 3 frames/s or more, so that fewer tracks break when pigs run"
        if not self.sampled_s:
            return
        if self.pigs < 0.5:
            yield (
                "hardly any pig was found; look down on the pen, with each pig at least a "
                "twentieth of the picture long"
            )
        elif self.tag_px is None:
            yield (
                "no tag was found; tags must face the camera at times, and be at least "
                f"{_LEAST_TAG_PX} px wide"
            )
        elif self.tag_px < _GOOD_TAG_PX:
            yield (
                f"tags are small; for {_GOOD_TAG_PX} px or more, raise the resolution, lower the "
                "camera or use larger tags"
            )
        elif (self.reads_per_pig_hour or 0) < _FEW_READS:
            yield (
                "few tags are legible; clean the lens and the tags, add light for a faster "
                "shutter, or tag both ears"
            )


@dataclass(frozen=True)
class StationFindings:
    name: str
    frames: int
    start: datetime
    end: datetime
    sampled: int
    """The rest is from so many of its frames."""
    occupied: int
    backs: int
    clipped: int
    """Those in which the animal is too near to measure."""
    pictured: int
    """Those with an animal that have a colour frame."""
    legible: int
    work_s: float | None

    def lines(self) -> Iterator[str]:
        yield f"Station {self.name}: {self.frames} depth frames, {_dates(self.start, self.end)}"
        yield (
            f"  In a sample of {self.sampled}: {self.occupied} with an animal, {self.backs} with "
            "a usable back"
        )
        if self.occupied:
            yield (
                f"  Clipped depth: {self.clipped / self.occupied:.0%} of the frames with an animal"
            )
        if self.pictured:
            yield f"  Tags: read in {self.legible} of {self.pictured} colour frames"

    def advice(self) -> Iterator[str]:
        if self.start.year < SET_SINCE.year:
            yield (
                "its clock was never set; give `visits` a feeder log, or set clock_offset_s in "
                "barn.toml"
            )
        if self.pictured and not self.legible:
            yield "no tag was read in the sample; let the colour picture take in the ears"
        if self.clipped > 0.3 * self.occupied:
            yield "backs are often too near to measure; raise the camera, or lower its resolution"
        elif self.sampled and not self.backs:
            yield (
                "no back shows; look straight down on the animal, and check the intrinsics and "
                "the unit"
            )


@dataclass(frozen=True)
class Findings:
    cameras: Sequence[CameraFindings]
    stations: Sequence[StationFindings]
    bad_files: Mapping[str, str]
    """The cause for each."""
    unopened: int
    """Videos that there was no time to open. Their lengths are taken to be like the others'."""

    def __str__(self) -> str:
        sensors: list[CameraFindings | StationFindings] = [*self.cameras, *self.stations]
        lines = [line for sensor in sensors for line in (*sensor.lines(), "")]
        lines.append(f"Bad files: {len(self.bad_files) or 'none'}")
        lines += [f"  {file}: {cause}" for file, cause in list(self.bad_files.items())[:_LISTED]]
        if self.unopened:
            lines.append(
                f"  {self.unopened} videos were not opened, and are taken to be like the rest."
            )
        advice = [f"  {sensor.name}: {text}" for sensor in sensors for text in sensor.advice()]
        if sensors:
            lines += (
                ["What to change:", *advice]
                if advice
                else ["What to change: nothing; this footage will do"]
            )
        if timed := [sensor.work_s for sensor in sensors if sensor.work_s]:
            total_s = sum(timed) * len(sensors) / len(timed)
            lines.append(f"The whole archive will take about {duration(total_s)} on this machine.")
        return "\n".join(map(one_line, lines))


def _dates(start: datetime | None, end: datetime | None) -> str:
    return f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}" if start and end else "no date"
