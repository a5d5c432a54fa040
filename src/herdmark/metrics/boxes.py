"""Scoring boxes as COCO does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.arrays import Array
from herdmark.core.boxes import overlaps

OVERLAPS = np.linspace(0.5, 0.95, 10)
_RECALLS = np.linspace(0, 1, 101)
_MOST_IN_A_PICTURE = 100


@dataclass(frozen=True, eq=False)
class Matched:
    """One picture's found boxes, surest first, set against its true ones."""

    boxes: Array
    confidences: Array
    classes: Array
    hits: Array
    """Boxes by `OVERLAPS`: whether it has a true box to itself."""
    true_classes: Array


@dataclass(frozen=True)
class BoxScore:
    precision: float
    recall: float
    """Both at the confidence with the best F1, at an overlap of a half."""
    confidence: float
    map50: float
    map50_95: float


def match(
    boxes: Array, confidences: Array, classes: Array, truth: Array, true_classes: Array
) -> Matched:
    order = np.argsort(-confidences, kind="stable")[:_MOST_IN_A_PICTURE]
    boxes, confidences, classes = boxes[order], confidences[order], classes[order]
    hits = np.zeros((len(boxes), len(OVERLAPS)), bool)
    if len(truth):
        free, steps = np.ones((len(OVERLAPS), len(truth)), bool), np.arange(len(OVERLAPS))
        for hit, row in zip(
            hits, overlaps(boxes, truth) * (classes[:, None] == true_classes), strict=True
        ):
            best = (row * free).argmax(1)
            hit[:] = free[steps, best] & (row[best] >= OVERLAPS)
            free[steps[hit], best[hit]] = False
    return Matched(boxes, confidences, classes, hits, true_classes)


def ranked(pictures: Sequence[Matched]) -> tuple[Array, Array, Array, Array]:
    """All the confidences, classes and hits, surest first; and all the true classes."""
    confidences, classes, hits, truth = (
        np.concatenate([getattr(picture, name) for picture in pictures])
        for name in ("confidences", "classes", "hits", "true_classes")
    )
    order = np.argsort(-confidences, kind="stable")
    return confidences[order], classes[order], hits[order], truth


def score_boxes(pictures: Sequence[Matched]) -> BoxScore:
    confidences, classes, hits, truth = ranked(pictures)
    if not len(confidences) or not len(truth):
        return BoxScore(0.0, 0.0, 0.0, 0.0, 0.0)
    precisions = np.array(
        [
            [
                _average_precision(column, (truth == kind).sum())
                for column in hits[classes == kind].T
            ]
            for kind in np.unique(truth)
        ]
    )
    right, given = np.cumsum(hits[:, 0]), np.arange(1, len(hits) + 1)
    best = int(np.argmax(right / (given + len(truth))))
    rates = right[best] / given[best], right[best] / len(truth), confidences[best]
    return BoxScore(*map(float, (*rates, precisions[:, 0].mean(), precisions.mean())))


def _average_precision(hits: Array, true_boxes: int) -> float:
    right = np.cumsum(hits)
    envelope = np.maximum.accumulate((right / np.arange(1, len(hits) + 1))[::-1])[::-1]
    return float(np.r_[envelope, 0][np.searchsorted(right / true_boxes, _RECALLS)].mean())
