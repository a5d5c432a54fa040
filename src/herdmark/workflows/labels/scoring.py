"""Each stage's scorer."""

from collections.abc import Callable, Mapping
from typing import Literal

from herdmark.core.datasets import Stage
from herdmark.core.scores import StageScore
from herdmark.workflows.labels.bench import Bench
from herdmark.workflows.labels.scoring_boxes import score_pigs, score_tags
from herdmark.workflows.labels.scoring_numbers import score_digits, score_ids
from herdmark.workflows.labels.scoring_pins import score_pins

Task = Stage | Literal["ids"]
SCORERS: Mapping[Task, Callable[[Bench], StageScore]] = {
    "pigs": score_pigs, "tags": score_tags, "pins": score_pins, "digits": score_digits,
    "ids": score_ids,
}  # fmt: skip
