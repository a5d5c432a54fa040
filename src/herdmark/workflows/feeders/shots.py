"""From the paths that a user gives to depth frames in order, each with its station and time."""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from herdmark.core.arrays import Image
from herdmark.core.depth import Depth
from herdmark.core.errors import UnreadableFileError
from herdmark.core.text import printable
from herdmark.core.times import in_order, is_repeated, seconds
from herdmark.sources.colour_frames import ColourFrames, is_colour
from herdmark.sources.depth_files import sidecar
from herdmark.sources.depth_folders import DepthLoader, depth_files
from herdmark.sources.frame_names import Name, Names, could_be_an_animal
from herdmark.sources.pictures import load_picture
from herdmark.sources.recordings import RECORDINGS, recorded_pairs
from herdmark.sources.sorted_folders import ONLY_STATION, animals_of_folders, names_its_animal
from herdmark.store.decisions import UNTIMED
from herdmark.store.listing import Listed, Listing
from herdmark.workflows.barn import Barn
from herdmark.workflows.feeders.colour_tags import Tags, tags_in
from herdmark.workflows.watching import Watcher

if TYPE_CHECKING:
    from herdmark.workflows.pipeline import Pipeline

_FINGERPRINT_BYTES = 4_000_000


@dataclass(frozen=True)
class Shot:
    """A depth frame that has not been loaded yet."""

    station: str
    time: float
    """On the camera's own clock."""
    serial: int
    load: Callable[[], Depth]
    animal: str | None = None
    """Whose folder it is in."""
    tags: Callable[[], Tags] | None = None
    """Reads the colour frame that goes with it."""
    measured: bool = False
    """Whether the barn has its depth, and lacks only its colour."""

    @classmethod
    def loaded(cls, station: str, time: float, depth: Depth, animal: str | None = None) -> Shot:
        return cls(station, time, 0, lambda: depth, animal)

    @property
    def key(self) -> tuple[str, float, int]:
        return self.station, self.time, self.serial


class Shots:
    """The frames under some paths. With `animal`, they are all hers."""

    def __init__(
        self,
        barn: Barn,
        files: Listing,
        loader: DepthLoader,
        watcher: Watcher,
        animal: str | None = None,
        pipeline: Pipeline | None = None,
    ) -> None:
        self._barn, self._files, self._loader = barn, files, loader
        self._watcher, self._animal = watcher, animal
        self._colours, self._pipeline = ColourFrames(), pipeline
        self._names = Names(barn.settings.depth.pattern)
        self._recordings: list[tuple[Path, Name]] = []
        self._repeated: dict[tuple[str, object], list[tuple[Listed, datetime]]] = defaultdict(list)

    def add(self, path: Path) -> None:
        if is_colour(path.name) and os.path.isfile(path):  # noqa: PTH113
            return  # a shell's * gives these too, and each is read with its depth
        try:
            self._files.add(filter(None, (self._listed(file, path) for file in depth_files(path))))
        except UnreadableFileError as error:
            self._watcher.failed(error)

    def __iter__(self) -> Iterator[Shot]:
        self._watcher.listed(len(self._files))
        yield from self.files()
        for path, name in sorted(self._recordings, key=lambda recording: recording[0]):
            try:
                yield from self._recorded(path, name)
            except UnreadableFileError as error:
                self._watcher.failed(error)

    def files(self) -> Iterator[Shot]:
        """Those that are files of their own, and not in a recording."""
        for night in self._repeated.values():
            night.sort(key=lambda entry: (entry[0].serial, entry[0].time))
            times = in_order((moment for _, moment in night), self._barn.zone)
            self._files.add(
                file._replace(time=time) for (file, _), time in zip(night, times, strict=True)
            )
        self._repeated.clear()
        listed = {
            name
            for entry in self._barn.evidence.roster()
            for name in (entry.tag, entry.animal)
            if name
        }
        animals = animals_of_folders(self._files.folders(), listed)
        for file in self._files:
            load = self._loader.later(Path(file.folder, file.name), file.station)
            animal, tags = file.animal or animals.get(file.folder), None
            if file.station != UNTIMED and (colour := self._colours.beside(file.folder, file.name)):
                tags = partial(self._read, partial(_picture, Path(file.folder, colour)))
            yield Shot(file.station, file.time, file.serial, load, animal, tags)

    @cached_property
    def _read(self) -> Callable[..., Tags]:
        from herdmark.workflows.models import barn_pipeline  # depth alone needs no networks

        return partial(tags_in, pipeline=self._pipeline or barn_pipeline(self._barn.folder))

    def _listed(self, file: str, root: Path) -> Listed | None:
        folder, base = os.path.split(os.path.abspath(file))  # noqa: PTH100 (pathlib is slow in bulk)
        suffix = base[base.rfind(".") :] if "." in base else ""
        name = self._names.read(f"{folder.replace(os.sep, '/')}/{base}", suffix)
        if suffix.lower() in RECORDINGS:
            self._recordings.append((Path(file), name))
            return None
        moment = name.moment or _exported_at(Path(file))
        if moment is None:
            return self._untimed(Path(file), root)
        station, animal = name.station or _station_of(folder), self._animal or name.animal
        if names_its_animal(folder.rpartition(os.sep)[2], name.station):
            station, animal = ONLY_STATION, animal or name.station
        listed = Listed(
            printable(station), seconds(moment, self._barn.zone), name.serial, folder, base, animal
        )
        if is_repeated(moment, self._barn.zone):
            self._repeated[station, moment.date()].append((listed, moment))
            return None
        return listed

    def _untimed(self, file: Path, root: Path) -> Listed | None:
        """A frame with no time makes no visit, but one in an animal's folder can enrol her."""
        animal = self._animal or next(
            filter(could_be_an_animal, file.relative_to(root).parent.parts), None
        )
        if animal is None:
            cause = (
                "no time in its name or metadata; name it like "
                "Camera1_2026-03-02_08-00-00_depth.png, or set pattern in barn.toml"
            )
            self._watcher.failed(UnreadableFileError(file, cause))
            return None
        try:
            with file.open("rb") as content:
                serial = zlib.crc32(content.read(_FINGERPRINT_BYTES))
        except OSError as error:
            self._watcher.failed(UnreadableFileError.of(file, error))
            return None
        # A person may enrol the same frames again after a rollback withdrew them.
        attempt = self._barn.evidence.withdrawals() if self._animal else 0
        visit = zlib.crc32(os.fsencode(f"{animal}/{file.parent.name}/{attempt}"))
        return Listed(
            UNTIMED, visit, serial, str(file.absolute().parent), file.name, printable(animal)
        )

    def _recorded(self, path: Path, name: Name) -> Iterable[Shot]:
        station = printable(name.station or _station_of(str(path.absolute().parent)))
        start = seconds(name.moment, self._barn.zone) if name.moment else None
        for time, depth, colour in recorded_pairs(path, start):
            shot = Shot.loaded(station, round(time, 3), depth, self._animal or name.animal)
            yield shot if colour is None else replace(shot, tags=partial(self._read, colour.view))


def _picture(path: Path) -> Image:
    try:
        return load_picture(path)
    except OSError as error:
        raise UnreadableFileError.of(path, error) from None


def _exported_at(file: Path) -> datetime | None:
    try:
        return datetime.fromtimestamp(float(sidecar(file)["timestamp (ms)"]) / 1000, UTC)
    except KeyError, ValueError, OverflowError:
        return None


def _station_of(folder: str) -> str:
    """For frames whose names give none: the nearest folder that is named like one."""
    named = (
        part
        for part in Path(folder).parts[:-5:-1]
        if part.lower().startswith(("cam", "station", "feeder"))
    )
    return next(named, ONLY_STATION)
