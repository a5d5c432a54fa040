"""Telling which folders of timed frames are named for animals."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import accumulate
from pathlib import PurePath

from herdmark.core.errors import HerdmarkError
from herdmark.sources.frame_names import could_be_an_animal

ONLY_STATION = "station"
"""That of frames whose names and folders give none."""


def animals_of_folders(
    spans: Iterable[tuple[str, str, float, float]], roster: Collection[str]
) -> dict[str, str]:
    """The animal of each folder that has one, from each (folder, station, first time, last time).

    Folders cut by day, hour or size follow one another in time. Those of animals interleave.
    """
    families: dict[tuple[PurePath, str], dict[str, tuple[float, float]]] = defaultdict(dict)
    stations: dict[str, set[str]] = defaultdict(set)
    for folder, station, first, last in spans:
        stations[folder].add(station)
        for path in (PurePath(folder), *PurePath(folder).parents):
            if could_be_an_animal(path.name):
                start, end = families[path.parent, station].get(path.name, (first, last))
                families[path.parent, station][path.name] = min(start, first), max(end, last)
    sorted_parents = {
        parent for (parent, _), siblings in families.items() if _interleave(siblings.values())
    }
    animals = {}
    for folder, own in stations.items():
        path = PurePath(folder)
        if "__" in path.name and path.parent.name in own:  # <sow>/<camera>/<start>__<end>
            found = [path.parent.parent.name]
        else:
            found = [
                p.name
                for p in (path, *path.parents)
                if p.name not in own and (p.parent in sorted_parents or p.name in roster)
            ]
        if found and could_be_an_animal(found[0]):
            if (
                own == {ONLY_STATION}
                and found[0] not in roster
                and not re.search(r"\d{3}", found[0])
            ):
                raise HerdmarkError(
                    f"{folder}: {found[0]} could be a station or an animal; "
                    f"say which with a pattern in barn.toml that has {{station}}/ or {{animal}}/"
                )
            animals[folder] = found[0]
    return animals


def names_its_animal(folder: str, prefix: str | None) -> bool:
    """Whether a file's name begins with an animal, and not a station: 4505/4505_20220815_..."""
    return (
        prefix == folder
        and bool(re.fullmatch(r"[\d-]{3,8}", folder))
        and could_be_an_animal(folder)
    )


def _interleave(spans: Collection[tuple[float, float]]) -> bool:
    ordered = sorted(set(spans))
    reach = accumulate((end for _, end in ordered), max)
    return any(start < end for (start, _), end in zip(ordered[1:], reach, strict=False))
