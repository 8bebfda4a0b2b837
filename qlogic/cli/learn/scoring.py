"""What classify and regress share: their options, and scoring, reporting and saving a model."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.learn.data import DataOptions, SplitPath
from qlogic.cli.output import note, say, say_json

if TYPE_CHECKING:
    from qlogic.learn import Evaluation

__all__ = ["Depth", "Folds", "Repeats", "Save", "report", "score_and_save"]

Depth = Annotated[
    int | None,
    typer.Option(metavar="D", min=0, help="Count types up to this depth. By default 1 to 4."),
]
Folds = Annotated[int, typer.Option(metavar="K", min=2, help="Folds, without a split.")]
Repeats = Annotated[int, typer.Option(metavar="N", min=1, help="Run with N seeds.")]
Save = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Then train on all labeled rows, and store the result."),
]


def score_and_save(
    data: str,
    *,
    measured: bool,
    logic: list[str] | None,
    depth: int | None,
    min_graphs: int,
    trees: int | None,
    split: SplitPath,
    options: DataOptions,
    save: Path | None,
    as_json: bool,
    metric: str | None,
    **protocol: Any,
) -> None:
    """`protocol` has the other arguments of `evaluate`."""
    from qlogic.learn.batches import check_frames
    from qlogic.learn.candidates import candidate_logics
    from qlogic.learn.evaluation import estimator_for, evaluate
    from qlogic.learn.labeled import trained
    from qlogic.learn.metrics import check_metric

    start, logics = time.perf_counter(), candidate_logics(logic or "graded")
    metric = metric and check_metric(metric, measured)
    dataset = options.load(data, split, measured=measured, jobs=protocol["jobs"])
    if save is not None:
        check_frames(dataset.graphs[dataset.usable], logics)
    settings = {"logic": logics, "depth": depth, "min_graphs": min_graphs}
    settings |= {"random_state": protocol["seed"], **({"trees": trees} if trees else {})}
    estimator = estimator_for(dataset, **settings)
    result = evaluate(dataset, estimator, metric=metric, **protocol)
    report(result, as_json, start, len(dataset), dataset.problems)
    if save is not None:
        rows = dataset.usable
        trained(estimator, dataset, rows).save(save)
        chosen = f"{estimator.logic_} at depth {estimator.depth_}"
        note(f"saved {save}: {chosen}, trained on all {len(rows):,} labeled graphs")


def report(
    result: "Evaluation", as_json: bool, start: float, graphs: int, problems: Mapping[int, str]
) -> None:
    """The notes and the scores, of a command that began when `perf_counter` was at `start`."""
    for text in result.notes:
        note(f"note: {text}")
    if as_json:
        summary = _summary(result, time.perf_counter() - start)
        say_json(summary | {"graphs": graphs, "problems": dict(problems)})
    else:
        _print(result)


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
    from qlogic.learn.metrics import figure

    say(result)
    for part, means in _parts(result).items():
        if means:
            say(
                f"{part}: "
                + ", ".join(f"{metric} {figure(mean, metric)}" for metric, mean in means.items())
            )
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
            else f"{result.metric} {figure(rest, result.metric)} without them"
        )
        say(f"twins: {result.twins:,} of {tested:,} test graphs have one in training; {without}")
