"""Running one stage of a pipeline on labelled pictures, and scoring it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, TypeVar

import cv2
import numpy as np

from herdmark.core.arrays import Array, Image
from herdmark.core.boxes import overlaps
from herdmark.core.datasets import Labelled, Stage
from herdmark.core.scores import Failure, StageScore
from herdmark.core.tags import READ_CONFIDENCE, Spot, TagPose
from herdmark.identity.roster import Roster
from herdmark.metrics.boxes import match, ranked, score_boxes
from herdmark.metrics.digits import NO_DIGIT, aligned, edits
from herdmark.networks.yolo import Found, Yolo
from herdmark.sources.files import frames
from herdmark.synth.lighting import Change
from herdmark.tags.verdict import likeliest, weigh
from herdmark.tags.yolo import spelled_out
from herdmark.workflows.deciding import Judge
from herdmark.workflows.footage import Seen
from herdmark.workflows.pipeline import Pipeline
from herdmark.workflows.read import decided
from herdmark.workflows.side_by_side import side_by_side

T = TypeVar("T")
Task = Stage | Literal["ids"]
_FAINTEST = 0.01
_UPRIGHT_DEGREES = 15
_WRONG_NAME = 4
"""In a score's merit, a wrong number that would be given costs this many right ones."""


def picture_of(one: Labelled) -> Image:
    return next(frames(one.path)).image


def whole_picture(grey: Image) -> Spot:
    """For a picture that is a tag's box."""
    return Spot.in_box((0, 0, *grey.shape[::-1]), 0.99)


def crop_poses(pipeline: Pipeline, grey: Image) -> list[TagPose]:
    """Of the tag that fills a picture, likeliest first."""
    whole = whole_picture(grey)
    own = [] if _yolo(pipeline.finder) or _yolo(pipeline.aligner) else pipeline.finder.find(grey)
    poses = pipeline.aligner.align(grey, [whole, *(s for s in own if s.size > whole.size / 2)])
    return sorted(poses, key=lambda pose: -pose.spot.confidence)


class Scorer:
    def __init__(self, pipeline: Pipeline, labelled: Sequence[Labelled], change: Change) -> None:
        self._pipeline, self._labelled, self._change = pipeline, labelled, change

    def score(self, task: Task) -> StageScore:
        tasks = self._pigs, self._tags, self._pins, self._digits, self._ids
        return tasks[("pigs", "tags", "pins", "digits", "ids").index(task)]()

    def _each(self, look: Callable[[Image, Image], T]) -> Iterator[tuple[Labelled, Array, T]]:
        """Each picture, its true boxes in pixels, and what `look` makes of it and its grey."""

        def work(numbered: tuple[int, Labelled]) -> tuple[Array, T]:
            place, one = numbered
            boxes = one.boxes_in(image := picture_of(one))
            px = np.median((boxes[:, 2:] - boxes[:, :2]).prod(1)) ** 0.5 if len(boxes) else 0
            image = self._change(np.random.default_rng(place), image, px)
            return boxes, look(image, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))

        for (_, one), (boxes, found) in side_by_side(work, enumerate(self._labelled)):
            yield one, boxes, found

    def _pigs(self) -> StageScore:
        def look(image: Image, _: Image) -> Found:
            pigs = self._pipeline.pigs.detect(image, _FAINTEST)
            return _found([(pig.box, pig.confidence) for pig in pigs])

        return self._boxes(look)

    def _tags(self) -> StageScore:
        def look(_: Image, grey: Image) -> Found:
            tags = self._pipeline.tags(grey, self._pipeline.finder.find(grey))
            return _found([(pose.spot.box, pose.spot.confidence) for pose, _ in tags])

        return self._yolo_boxes(self._pipeline.finder) or self._boxes(look)

    def _yolo_boxes(self, stage: object) -> StageScore | None:
        if (model := _yolo(stage)) and any(len(one.boxes) for one in self._labelled):
            return self._boxes(lambda _, grey: model.detect(grey, _FAINTEST))
        return None

    def _boxes(self, look: Callable[[Image, Image], Found]) -> StageScore:
        seen = [
            (one, truth, match(*found, truth, np.array(one.classes, int)))
            for one, truth, found in self._each(look)
        ]
        matched = [own for *_, own in seen]
        score, (confidences, _, hits, true) = score_boxes(matched), ranked(matched)
        failures = []
        for one, truth, own in seen:
            given = own.confidences >= score.confidence
            false = own.boxes[given & ~own.hits[:, 0]]
            missed = truth[
                overlaps(truth, own.boxes[given & own.hits[:, 0]]).max(1, initial=0) < 0.5
            ]
            caption = f"{len(missed)} missed, {len(false)} false"
            failures.append(Failure(one.path, len(missed) + len(false), caption, missed, false))
        figures = {
            "Precision": score.precision, "Recall": score.recall,
            "mAP50": score.map50, "mAP50-95": score.map50_95,
        }  # fmt: skip
        merit = (2 * score.map50 + score.map50_95) / 3
        return StageScore(figures, merit, confidences, hits[:, 0], len(true), failures)

    def _pins(self) -> StageScore:
        """The angle is from the picture's centre to the pin, by which the paper turns a tag."""

        def look(_: Image, grey: Image) -> tuple[Array, TagPose | None]:
            return np.array(grey.shape[::-1]) / 2, next(
                iter(crop_poses(self._pipeline, grey)), None
            )

        errors, confidences, failures = [], [], []
        for one, truth, (centre, pose) in self._each(look):
            if not len(truth):
                continue
            error = 180.0
            if pose:
                x, y = -pose.line[:, 1] if pose.pin is None else pose.pin - centre
                true_x, true_y = (truth[0, :2] + truth[0, 2:]) / 2 - centre
                error = abs(
                    math.degrees(math.atan2(x * true_y - y * true_x, x * true_x + y * true_y))
                )
                errors.append(error)
                confidences.append(pose.upright)
            caption = f"{error:.0f} degrees out" if pose else "no tag found"
            failures.append(Failure(one.path, error * (error > _UPRIGHT_DEGREES), caption, truth))
        angles, count = np.array(errors), len(failures) or 1
        figures = {
            "Found": len(angles) / count,
            "Median error, degrees": float(np.median(angles)) if errors else math.nan,
            f"Within {_UPRIGHT_DEGREES} degrees": (angles <= _UPRIGHT_DEGREES).sum() / count,
            "Upside down": (angles > 90).sum() / count,
        }
        merit = float((1 - angles / 45).clip(0).sum() / count)
        score = StageScore(
            figures, merit, np.array(confidences), angles <= _UPRIGHT_DEGREES, count, failures
        )
        return _with(self._yolo_boxes(self._pipeline.aligner), score)

    def _digits(self) -> StageScore:
        """Every tag gets its likeliest number, however unsure."""
        pipeline, model = self._pipeline, _yolo(self._pipeline.reader)
        crops = any(len(one.boxes) for one in self._labelled)

        def look(_: Image, grey: Image) -> list[tuple[str, float]]:
            if model and crops:
                return [spelled_out(model.detect(grey))]
            tags = pipeline.tags(
                grey, [*pipeline.finder.find(grey), *[whole_picture(grey)] * crops]
            )
            return [likeliest(weigh(readings, -math.inf)[0]) for _, readings in tags]

        confusions, answers, failures, merit = np.zeros((NO_DIGIT + 1,) * 2, int), [], [], 0.0
        for one, _, reads in self._each(look):
            # Of one tag it is the surest read that counts. Of several, each takes the likest.
            reads = sorted(reads, key=lambda read: -read[1])[: None if len(one.numbers) > 1 else 1]
            for true in one.numbers:
                read, confidence = min(reads, key=lambda r, t=true: edits(t, r[0]), default=("", 0))  # type: ignore[misc]
                reads = [other for other in reads if other != (read, confidence)]
                np.add.at(confusions, tuple(np.transpose(list(aligned(true, read)))), 1)
                answers.append((confidence, read == true))
                merit += (
                    confidence if read == true else -_WRONG_NAME * (confidence >= READ_CONFIDENCE)
                )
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
        return _with(self._yolo_boxes(pipeline.reader), score)

    def _ids(self) -> StageScore:
        """As `read` gives them. The paper's Table 3."""
        looked = self._each(lambda image, _: self._pipeline.look(image))
        evidence = (Seen(str(one.path), 0, 0.0, found) for one, _, found in looked)
        confusions, answers, failures = np.zeros((NO_DIGIT + 1,) * 2, int), [], []
        for one, seen in zip(
            self._labelled, decided(evidence, Judge(Roster(), 0), None), strict=True
        ):
            unread, wrong = list(one.numbers), []
            for read in (read for read in seen.found[1] if read.number):
                number, given = read.number or "", read.confidence >= READ_CONFIDENCE
                answers.append((read.confidence, number in unread))
                if given and unread:
                    true = min(unread, key=partial(edits, number))
                    np.add.at(confusions, tuple(np.transpose(list(aligned(true, number)))), 1)
                if given:
                    unread.remove(number) if number in unread else wrong.append(read)
            caption = ", ".join(
                [*(f"gave {r.number}" for r in wrong), *(f"missed {n}" for n in unread)]
            )
            boxes = np.reshape([read.evidence.pose.spot.box for read in wrong], (-1, 4))
            failures.append(
                Failure(
                    one.path, _WRONG_NAME * len(wrong) + len(unread), caption, false_boxes=boxes
                )
            )
        confidences, right = np.reshape(answers, (-1, 2)).T
        given, total = (
            right[confidences >= READ_CONFIDENCE],
            sum(len(one.numbers) for one in self._labelled),
        )
        hits, false = int(given.sum()), int(len(given) - given.sum())
        figures = {
            "IDs": total, "Right": hits, "Wrong": false, "Not read": total - hits,
            "Precision": hits / len(given) if len(given) else math.nan,
            "Recall": hits / max(total, 1),
        }  # fmt: skip
        merit = (hits - _WRONG_NAME * false) / max(total, 1)
        return StageScore(figures, merit, confidences, right > 0, total, failures, confusions)


def _yolo(stage: object) -> Yolo | None:
    return model if isinstance(model := getattr(stage, "model", None), Yolo) else None


def _found(things: Sequence[tuple[Sequence[float], float]]) -> Found:
    boxes = np.reshape([box for box, _ in things], (-1, 4))
    return Found(boxes, np.array([sure for _, sure in things]), np.zeros(len(things), int))


def _with(boxes: StageScore | None, score: StageScore) -> StageScore:
    return replace(score, figures={**boxes.figures, **score.figures}) if boxes else score


def _misread(true: str, read: str, confidence: float) -> str:
    return f"{true} read as {read} at {confidence:.2f}" if read else f"{true} not found"
