"""`herdmark evaluate pigs|tags|pins|digits|ids`: the tag paper's Tables 2, 3 and 5."""

import logging
from dataclasses import dataclass
from pathlib import Path

from herdmark.core.datasets import Labelled
from herdmark.core.scores import StageScore
from herdmark.formats.settings_file import load_settings
from herdmark.formats.text_table import figures_text
from herdmark.metrics.digits import NO_DIGIT
from herdmark.synth.lighting import CHANGES
from herdmark.workflows.labels.bench import Bench, picture_of
from herdmark.workflows.labels.datasets import for_testing, load_dataset
from herdmark.workflows.labels.scoring import SCORERS, Task
from herdmark.workflows.models import barn_pipeline
from herdmark.workflows.watching import PathLike

log = logging.getLogger(__name__)
_WORST = 12


@dataclass(frozen=True)
class Evaluation:
    pictures: int
    part: str
    """Which of the data set was used."""
    weights: str
    scores: dict[str, StageScore]
    """By lighting."""

    def __str__(self) -> str:
        table = figures_text({name: score.figures for name, score in self.scores.items()})
        return f"{self.pictures} pictures, {self.part}; weights {self.weights}\n{table}"


def evaluate(
    stage: Task,
    dataset: PathLike,
    *,
    lighting: bool = False,
    barn: PathLike | None = None,
    out: PathLike | None = None,
) -> Evaluation:
    """Score a stage of the shipped models, or of a barn's. `out` is a folder for the plots."""
    pipeline = barn_pipeline(barn)
    animals = load_settings(Path(barn, "barn.toml")).models.animals if barn else ()
    labelled, part = for_testing(
        load_dataset(Path(dataset), "digits" if stage == "ids" else stage, animals)
    )
    scores = {}
    for name, change in list(CHANGES.items())[: None if lighting else 1]:
        log.info("scoring %d pictures: %s", len(labelled), name.lower())
        scores[name] = SCORERS[stage](Bench(pipeline, labelled, change))
    confusions, numbers = (
        scores["As given"].confusions,
        (n for one in labelled for n in one.numbers),
    )
    if confusions is not None and confusions[NO_DIGIT, 0] > 1 and all(n[0] != "0" for n in numbers):
        log.warning("zeros are read that no label has; a spreadsheet may have dropped leading ones")
    evaluation = Evaluation(len(labelled), part, pipeline.weights(), scores)
    if out is not None:
        _plot(evaluation, Path(out), stage)
    return evaluation


def _plot(evaluation: Evaluation, out: Path, stage: Task) -> None:
    from herdmark.formats import plots  # Matplotlib is slow to import

    out.mkdir(parents=True, exist_ok=True)
    coverage, confusions, sheet = (
        out / f"{stage}-{n}.png" for n in ("coverage", "confusions", "failures")
    )
    plots.plot_coverage(evaluation.scores, coverage)
    plain = next(iter(evaluation.scores.values()))
    if plain.confusions is not None:
        plots.plot_confusions(plain.confusions, confusions)
    worst = sorted((f for f in plain.failures if f.badness), key=lambda f: -f.badness)[:_WORST]
    if worst:
        plots.plot_failures(
            [(failure, picture_of(Labelled(failure.path))) for failure in worst], sheet
        )
    else:
        sheet.unlink(missing_ok=True)
