"""The pictures that training and evaluation leave."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from herdmark.core.arrays import Array, Image
from herdmark.core.scores import Failure, StageScore
from herdmark.core.text import printable

_SHEET_COLUMNS = 4


def plot_losses(curves: Mapping[str, Mapping[str, Sequence[float]]], path: Path) -> None:
    """A panel for each network, with a line for each term of its loss."""
    figure = Figure((6.5 * len(curves), 4.5), layout="constrained")
    for axes, (network, terms) in zip(
        figure.subplots(1, len(curves), squeeze=False)[0], curves.items(), strict=True
    ):
        for name, losses in terms.items():
            window = len(losses) // 25 + 1
            smooth = np.convolve(losses, np.ones(window) / window, "valid")
            axes.plot(np.arange(window, len(losses) + 1), smooth, label=name)
        axes.set(title=network, xlabel="Step", ylabel="Training loss", ylim=(0, None))
        axes.legend()
    figure.savefig(path)


def plot_coverage(scores: Mapping[str, StageScore], path: Path) -> None:
    figure = Figure((6.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for name, score in scores.items():
        right = np.cumsum(score.right[np.argsort(-score.confidences, kind="stable")])
        axes.plot(right / max(score.wanted, 1), right / np.arange(1, len(right) + 1), label=name)
    axes.set(xlabel="Coverage: the share of all that are rightly given", ylabel="Precision")
    axes.set(
        xlim=(0, 1), ylim=(max(axes.get_ylim()[0], 0.5), 1.005), title="As the threshold falls"
    )
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    figure.savefig(path)


def plot_confusions(counts: Array, path: Path) -> None:
    figure = Figure((5.5, 5.5), layout="constrained")
    axes, labels = figure.subplots(), [*"0123456789", "none"]
    wrong = counts * (1 - np.eye(len(counts)))
    axes.imshow(wrong, "Oranges", vmax=1.5 * max(wrong.max(), 1))
    for row, column in np.argwhere(counts):
        axes.text(column, row, counts[row, column], ha="center", va="center", size=9)
    axes.set_xticks(range(len(labels)), labels)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Read as", ylabel="True digit")
    figure.savefig(path)


def plot_failures(failures: Sequence[tuple[Failure, Image]], path: Path) -> None:
    """What was missed is outlined in green, and what was given wrongly in red."""
    columns = min(len(failures), _SHEET_COLUMNS)
    rows = math.ceil(len(failures) / columns)
    figure = Figure((4 * columns, 3.2 * rows), layout="constrained")
    for place, (failure, image) in enumerate(failures, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(image[..., ::-1])
        title = f"{printable(failure.path.name)[-40:]}\n{failure.caption[:50]}"
        axes.set_title(title, size=10, parse_math=False)
        axes.set_axis_off()
        for boxes, colour in ((failure.true_boxes, "lime"), (failure.false_boxes, "red")):
            for left, top, right, bottom in boxes:
                axes.add_patch(
                    Rectangle((left, top), right - left, bottom - top, fill=False, color=colour)
                )
    figure.savefig(path)
