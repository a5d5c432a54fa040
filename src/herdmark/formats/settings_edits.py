"""Writing `barn.toml`: a new one, and outlines into one that keeps its comments and its secrets."""

import os
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path

import tomlkit

from herdmark.core.errors import HerdmarkError
from herdmark.formats.settings_file import Outline, parse_settings


def write_new_settings(path: Path, zone: str) -> None:
    """Only its owner may read it, since it will hold passwords."""
    text = files("herdmark.formats").joinpath("barn.toml").read_text("utf-8")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "x", encoding="utf-8", opener=_private) as file:
            file.write(text.replace('zone = "UTC"', f'zone = "{zone}"', 1))
    except FileExistsError:
        raise HerdmarkError(f"{path}: there already is one, and it was left as it is") from None


def save_outlines(
    path: Path, camera: str, mask: Outline | None, zones: Mapping[str, Outline]
) -> None:
    path = path.resolve()
    content = path.read_bytes() if path.exists() else b""
    parse_settings(path, content)
    document = tomlkit.parse(content.decode("utf-8-sig"))
    cameras = document.setdefault(
        _as_typed("cameras", document), tomlkit.table(is_super_table=True)
    )
    own = cameras.setdefault(camera, {})
    drawn = {"mask": mask and _points(mask), "zones": {n: _points(z) for n, z in zones.items()}}
    for key, value in drawn.items():
        if value:
            own[_as_typed(key, own)] = value
        else:
            own.pop(_as_typed(key, own), None)
    parse_settings(path, content := tomlkit.dumps(document).encode())
    partial = path.with_name(f".{path.name}.partial")
    with open(partial, "wb", opener=_private) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if path.exists():
        partial.chmod(path.stat().st_mode)
    partial.replace(path)


def _as_typed(key: str, table: Iterable[str]) -> str:
    return next((typed for typed in table if typed.lower() == key), key)


def _points(outline: Outline) -> list[list[int]]:
    return [[round(x), round(y)] for x, y in outline]


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
