"""Whether a newly trained model beats the present one, on pictures that it has not learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herdmark.core.datasets import Labelled, Stage
from herdmark.core.tags import READ_CONFIDENCE
from herdmark.formats.text_table import figures_text
from herdmark.synth.lighting import CHANGES
from herdmark.workflows.labels.bench import Bench
from herdmark.workflows.labels.scoring import SCORERS
from herdmark.workflows.pipeline import Pipeline

_SLACK = 0.02
"""By how much a model that is better on the whole may be worse as given, or read fewer numbers."""


@dataclass(frozen=True)
class Showing:
    figures: dict[str, float]
    as_given: float
    merit: float
    """Under all the changes of lighting, since a few pictures as given tell too little."""
    reads: int
    """Boxes cannot show that finding or turning tags has been learned at reading's cost."""


@dataclass(frozen=True)
class Trial:
    present: Showing
    new: Showing

    @property
    def better(self) -> bool:
        present, new = self.present, self.new
        return (
            new.merit > present.merit
            and new.as_given > present.as_given - _SLACK
            and new.reads >= present.reads * (1 - _SLACK)
        )

    def __str__(self) -> str:
        table = figures_text({"Present": self.present.figures, "New": self.new.figures})
        verdict = "better, and is installed" if self.better else "no better, and is not installed"
        return f"{table}\nIt is {verdict}."


def try_out(stage: Stage, held: Sequence[Labelled], present: Pipeline, new: Pipeline) -> Trial:
    return Trial(_showing(stage, held, present), _showing(stage, held, new))


def _showing(stage: Stage, held: Sequence[Labelled], pipeline: Pipeline) -> Showing:
    benches = [Bench(pipeline, held, change) for change in CHANGES.values()]
    scores = [SCORERS[stage](bench) for bench in benches]
    merit, reads = float(np.mean([score.merit for score in scores])), 0
    figures = {**scores[0].figures, "Merit": merit}
    if stage in ("tags", "pins"):
        sure = (SCORERS["ids"](bench).confidences >= READ_CONFIDENCE for bench in benches)
        figures["Numbers read"] = reads = int(sum(own.sum() for own in sure))
    return Showing(figures, scores[0].merit, merit, reads)
