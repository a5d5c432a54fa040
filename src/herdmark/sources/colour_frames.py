"""The colour picture that goes with a depth file: the one beside it with the same stem."""

import os
import re
from functools import lru_cache

from herdmark.sources.files import PICTURES

_COLOUR, _DEPTH = (
    re.compile(rf"(?i)(?:^|(?<!to)[\W_])(?:{words})(?=[\W_\d]|$)")
    for words in ("colou?r|rgb", "depth")
)


def is_colour(name: str) -> bool:
    stem, dot, suffix = name.rpartition(".")
    return dot + suffix.lower() in PICTURES and bool(_COLOUR.search(stem))


class ColourFrames:
    def __init__(self) -> None:
        self._in = lru_cache(64)(_by_stem)

    def beside(self, folder: str, depth_name: str) -> str | None:
        """Its name, if there is one."""
        found = self._in(folder)
        return found.get(_stem(depth_name, _DEPTH)) if found else None


def _by_stem(folder: str) -> dict[str, str]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (pathlib is slow in bulk)
    except OSError:
        return {}
    return {_stem(name, _COLOUR): name for name in names if name[0] != "." and is_colour(name)}


def _stem(name: str, word: re.Pattern[str]) -> str:
    return word.sub("", name.rpartition(".")[0]).strip("_-. ").lower()
