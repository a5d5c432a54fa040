"""Where a result goes: to standard output, or to a file that appears only when it is whole."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from herdmark.core.errors import HerdmarkError


@contextmanager
def output(path: Path | None, *, binary: bool) -> Iterator[IO[Any]]:
    """`path` is replaced only once all is written; until then that goes to `<path>.partial`."""
    if path is None:
        if binary and sys.stdout.isatty():
            raise HerdmarkError("this format is not text; give a file with -o")
        yield sys.stdout.buffer if binary else sys.stdout
        sys.stdout.flush()
        return
    if path.is_dir():
        raise HerdmarkError(f"{path}: expected a file name, but this is a folder")
    partial = path.with_name(f"{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with (
            partial.open("wb")
            if binary
            else partial.open("w", encoding="utf-8", newline="") as file
        ):
            yield file
    except HerdmarkError:
        partial.unlink()
        raise
    partial.replace(path)
