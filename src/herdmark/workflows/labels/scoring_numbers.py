"""Scoring the numbers that are read: digit by digit, and whole."""

import math
from functools import partial

import numpy as np

from herdmark.core.arrays import Image
from herdmark.core.scores import Failure, StageScore
from herdmark.core.tags import READ_CONFIDENCE
from herdmark.identity.roster import Roster
from herdmark.metrics.digits import NO_DIGIT, edits, tally
from herdmark.tags.verdict import best_number
from herdmark.tags.yolo import spelled_out
from herdmark.workflows.frames.deciding import Judge
from herdmark.workflows.frames.footage import Seen
from herdmark.workflows.frames.read import decided
from herdmark.workflows.labels.bench import Bench, whole_picture, yolo_of
from herdmark.workflows.labels.scoring_boxes import score_yolo_boxes, with_boxes

_WRONG_NAME = 4
"""In a score's merit, a wrong number that would be given costs this many right ones."""


def score_digits(bench: Bench) -> StageScore:
    """Every tag gets its likeliest number, however unsure."""
    pipeline, model = bench.pipeline, yolo_of(bench.pipeline.reader)
    crops = any(len(one.boxes) for one in bench.labelled)

    def look(_: Image, grey: Image) -> list[tuple[str, float]]:
        if model and crops:
            return [spelled_out(model.detect(grey))]
        tags = pipeline.tags(grey, [*pipeline.finder.find(grey), *[whole_picture(grey)] * crops])
        return [best_number(readings, -math.inf) for _, readings in tags]

    confusions, answers, failures, merit = np.zeros((NO_DIGIT + 1,) * 2, int), [], [], 0.0
    for one, _, reads in bench.each(look):
        # Of one tag it is the surest read that counts. Of several, each takes the likest.
        reads = sorted(reads, key=lambda read: -read[1])[: None if len(one.numbers) > 1 else 1]
        for true in one.numbers:
            read, confidence = min(reads, key=lambda r, t=true: edits(t, r[0]), default=("", 0))  # type: ignore[misc]
            reads = [other for other in reads if other != (read, confidence)]
            tally(confusions, true, read)
            answers.append((confidence, read == true))
            merit += confidence if read == true else -_WRONG_NAME * (confidence >= READ_CONFIDENCE)
            failures.append(
                Failure(
                    one.path,
                    (read != true) * (1 + confidence),
                    _misread(true, read, confidence),
                )
            )
    confidences, right = np.reshape(answers, (-1, 2)).T
    wrong_digits = confusions.sum() - confusions.trace()
    figures = {
        "Digit accuracy": max(1 - wrong_digits / max(confusions[:NO_DIGIT].sum(), 1), 0),
        "Whole numbers right": right.sum() / max(len(right), 1),
    }
    merit /= max(len(right), 1)
    score = StageScore(figures, merit, confidences, right > 0, len(right), failures, confusions)
    return with_boxes(score_yolo_boxes(bench, pipeline.reader), score)


def score_ids(bench: Bench) -> StageScore:
    """As `read` gives them. The paper's Table 3."""
    looked = bench.each(lambda image, _: bench.pipeline.look(image))
    evidence = (Seen(str(one.path), 0, 0.0, found) for one, _, found in looked)
    confusions, answers, failures = np.zeros((NO_DIGIT + 1,) * 2, int), [], []
    for one, seen in zip(bench.labelled, decided(evidence, Judge(Roster(), 0), None), strict=True):
        unread, wrong = list(one.numbers), []
        for read in (read for read in seen.found[1] if read.number):
            number, given = read.number or "", read.confidence >= READ_CONFIDENCE
            answers.append((read.confidence, number in unread))
            if given and unread:
                true = min(unread, key=partial(edits, number))
                tally(confusions, true, number)
            if given:
                unread.remove(number) if number in unread else wrong.append(read)
        caption = ", ".join(
            [*(f"gave {r.number}" for r in wrong), *(f"missed {n}" for n in unread)]
        )
        boxes = np.reshape([read.evidence.pose.spot.box for read in wrong], (-1, 4))
        failures.append(
            Failure(one.path, _WRONG_NAME * len(wrong) + len(unread), caption, false_boxes=boxes)
        )
    confidences, right = np.reshape(answers, (-1, 2)).T
    given, total = (
        right[confidences >= READ_CONFIDENCE],
        sum(len(one.numbers) for one in bench.labelled),
    )
    hits, false = int(given.sum()), int(len(given) - given.sum())
    figures = {
        "IDs": total, "Right": hits, "Wrong": false, "Not read": total - hits,
        "Precision": hits / len(given) if len(given) else math.nan,
        "Recall": hits / max(total, 1),
    }  # fmt: skip
    merit = (hits - _WRONG_NAME * false) / max(total, 1)
    return StageScore(figures, merit, confidences, right > 0, total, failures, confusions)


def _misread(true: str, read: str, confidence: float) -> str:
    return f"{true} read as {read} at {confidence:.2f}" if read else f"{true} not found"
