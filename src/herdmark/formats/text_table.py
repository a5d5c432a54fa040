"""A small table for a terminal."""

from collections.abc import Mapping, Sequence


def aligned_text(lines: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)])
        for first, *rest in lines
    )


def figures_text(rows: Mapping[str, Mapping[str, float]]) -> str:
    """Rows by name, which all have the same columns."""

    def cell(value: float) -> str:
        return str(value) if isinstance(value, int) else "-" if value != value else f"{value:.3f}"

    header = ["", *next(iter(rows.values()))]
    return aligned_text([header, *([name, *map(cell, row.values())] for name, row in rows.items())])
