"""Scoring the stages that give boxes: the tag paper's Table 2."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.boxes import overlaps
from herdmark.core.scores import Failure, StageScore
from herdmark.metrics.boxes import match, ranked, score_boxes
from herdmark.networks.yolo import Found
from herdmark.workflows.labels.bench import Bench, yolo_of

_FAINTEST = 0.01


def score_pigs(bench: Bench) -> StageScore:
    def look(image: Image, _: Image) -> Found:
        pigs = bench.pipeline.pigs.detect(image, _FAINTEST)
        return _found([(pig.box, pig.confidence) for pig in pigs])

    return _scored(bench, look)


def score_tags(bench: Bench) -> StageScore:
    def look(_: Image, grey: Image) -> Found:
        tags = bench.pipeline.tags(grey, bench.pipeline.finder.find(grey))
        return _found([(pose.spot.box, pose.spot.confidence) for pose, _ in tags])

    return score_yolo_boxes(bench, bench.pipeline.finder) or _scored(bench, look)


def score_yolo_boxes(bench: Bench, stage: object) -> StageScore | None:
    if (model := yolo_of(stage)) and any(len(one.boxes) for one in bench.labelled):
        return _scored(bench, lambda _, grey: model.detect(grey, _FAINTEST))
    return None


def _scored(bench: Bench, look: Callable[[Image, Image], Found]) -> StageScore:
    seen = [
        (one, truth, match(*found, truth, np.array(one.classes, int)))
        for one, truth, found in bench.each(look)
    ]
    matched = [own for *_, own in seen]
    score, (confidences, _, hits, true) = score_boxes(matched), ranked(matched)
    failures = []
    for one, truth, own in seen:
        given = own.confidences >= score.confidence
        false = own.boxes[given & ~own.hits[:, 0]]
        missed = truth[overlaps(truth, own.boxes[given & own.hits[:, 0]]).max(1, initial=0) < 0.5]
        caption = f"{len(missed)} missed, {len(false)} false"
        failures.append(Failure(one.path, len(missed) + len(false), caption, missed, false))
    figures = {
        "Precision": score.precision, "Recall": score.recall,
        "mAP50": score.map50, "mAP50-95": score.map50_95,
    }  # fmt: skip
    merit = (2 * score.map50 + score.map50_95) / 3
    return StageScore(figures, merit, confidences, hits[:, 0], len(true), failures)


def _found(things: Sequence[tuple[Sequence[float], float]]) -> Found:
    boxes = np.reshape([box for box, _ in things], (-1, 4))
    return Found(boxes, np.array([sure for _, sure in things]), np.zeros(len(things), int))


def with_boxes(boxes: StageScore | None, score: StageScore) -> StageScore:
    return replace(score, figures={**boxes.figures, **score.figures}) if boxes else score
