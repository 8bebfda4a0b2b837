"""qlogic classify"""

import math
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.learn.data import (
    Data,
    DataOptions,
    Logics,
    Metric,
    MinGraphs,
    Positive,
    SplitPath,
    reads_data,
)
from qlogic.cli.options import Jobs, Json, Scheduler, Seed
from qlogic.cli.output import note, say, say_json

if TYPE_CHECKING:
    from qlogic.learn import Evaluation

__all__ = ["classify"]


@reads_data
def classify(
    data: Data,
    logic: Logics = None,
    depth: Annotated[
        int | None,
        typer.Option(metavar="D", min=0, help="Count types up to this depth. By default 1 to 4."),
    ] = None,
    split: SplitPath = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Then train on all labeled rows, and store the result."),
    ] = None,
    metric: Metric = None,
    positive: Positive = None,
    folds: Annotated[int, typer.Option(metavar="K", min=2, help="Folds, without a split.")] = 10,
    repeats: Annotated[int, typer.Option(metavar="N", min=1, help="Run with N seeds.")] = 1,
    trees: Annotated[int, typer.Option(metavar="N", min=1, help="The size of the forest.")] = 500,
    min_graphs: MinGraphs = 2,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Score a random forest on the table of Q-WL types.

    It uses the data's own split, or else stratified cross-validation. The depth, and the logic if
    several are given, are chosen on the training graphs alone. The default logic is graded.
    """
    from qlogic.learn import QWLClassifier, evaluate
    from qlogic.learn.batches import check_frames
    from qlogic.learn.candidates import candidate_logics
    from qlogic.learn.metrics import check_metric

    start, logics = time.perf_counter(), candidate_logics(logic or "graded")
    classifier = QWLClassifier(logics, depth, min_graphs, trees=trees, random_state=seed)
    metric = metric and check_metric(metric)
    dataset = options.load(data, split)
    if save is not None:
        check_frames(dataset.graphs[dataset.usable], logics)
    result = evaluate(
        dataset,
        classifier,
        metric=metric,
        positive=positive,
        folds=folds,
        seed=seed,
        repeats=repeats,
        jobs=jobs,
        scheduler=scheduler,
    )
    for text in result.notes:
        note(f"note: {text}")
    if as_json:
        summary = _summary(result, time.perf_counter() - start)
        say_json(summary | {"graphs": len(dataset), "problems": dict(dataset.problems)})
    else:
        _print(result)
    if save is not None:
        rows = dataset.usable
        classifier.fit(dataset.graphs[rows], dataset.labels(rows)).save(save)
        chosen = f"{classifier.logic_} at depth {classifier.depth_}"
        note(f"saved {save}: {chosen}, trained on all {len(rows):,} labeled graphs")


def _means(scores: list[dict[str, float]]) -> dict[str, float]:
    """The mean of each metric over the runs in which it is defined."""
    defined = {m: [s[m] for s in scores if not math.isnan(s[m])] for s0 in scores[:1] for m in s0}
    return {metric: fmean(values) for metric, values in defined.items() if values}


def _parts(result: "Evaluation") -> dict[str, dict[str, float]]:
    return {
        "test": _means([run.test for run in result.runs]),
        "validation": _means([run.validation for run in result.runs if run.validation]),
    }


def _summary(result: "Evaluation", seconds: float) -> dict[str, Any]:
    runs = [
        {
            "seed": run.seed,
            "logic": run.logic,
            "depth": run.depth,
            "score": _means([run.test]).get(result.metric),
        }
        for run in result.runs
    ]
    headline = {"metric": result.metric, "score": result.score, "std": result.std}
    return headline | {
        "seconds": seconds,
        "protocol": result.protocol,
        "positive": result.positive,
        **_parts(result),
        "tested": sum(run.tested for run in result.runs),
        "twins": result.twins,
        "score_without_twins": result.score_without_twins,
        "runs": runs,
    }


def _print(result: "Evaluation") -> None:
    say(result)
    for part, means in _parts(result).items():
        if means:
            say(f"{part}: " + ", ".join(f"{metric} {mean:.3f}" for metric, mean in means.items()))
    choices = Counter(f"{run.logic} at depth {run.depth}" for run in result.runs)
    counted = (f"{choice} ({n} of {len(result.runs)})" for choice, n in choices.most_common())
    say("table: " + "; ".join(counted if len(choices) > 1 else choices))
    if result.positive is not None:
        say(f"positive class: {result.positive}")
    if result.twins:
        tested, rest = sum(run.tested for run in result.runs), result.score_without_twins
        without = (
            "too few others to score"
            if rest is None
            else f"{result.metric} {rest:.3f} without them"
        )
        say(f"twins: {result.twins:,} of {tested:,} test graphs have one in training; {without}")
