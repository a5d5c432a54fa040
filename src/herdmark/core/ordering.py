"""The order in which people expect names."""

import re
from collections.abc import Sequence


def natural(name: str) -> tuple[list[str], str]:
    """A key by which `9` comes before `10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name


def spread[T](items: Sequence[T], most: int) -> list[T]:
    """At most so many of them, evenly spaced."""
    count = min(len(items), most)
    return [items[place * len(items) // count] for place in range(count)]
