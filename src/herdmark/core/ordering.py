"""The order in which people expect names."""

import re


def natural(name: str) -> tuple[list[str], str]:
    """A key by which `9` comes before `10`."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name
