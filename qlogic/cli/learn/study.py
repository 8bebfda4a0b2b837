"""qlogic study"""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.learn.data import (
    Data,
    DataOptions,
    Logics,
    MinGraphs,
    Positive,
    SplitPath,
    reads_data,
)
from qlogic.cli.learn.scoring import Depth, Folds, Repeats
from qlogic.cli.options import Jobs, Json, Scheduler, Seed
from qlogic.cli.output import note, say, say_json
from qlogic.errors import ArgumentError

if TYPE_CHECKING:
    from qlogic.learn.studies import Study

__all__ = ["study"]


@reads_data
def study(
    data: Data,
    logic: Logics = None,
    depth: Depth = None,
    split: SplitPath = None,
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Use folds, and not the data's own split.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a chart: .png, .svg or .pdf.")
    ] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of classify's, or of regress's.")
    ] = None,
    positive: Positive = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    trees: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="By default as in classify or regress.")
    ] = None,
    min_graphs: MinGraphs = 2,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Score several logics on the same folds, and test their differences.

    Each pair gets the corrected resampled t-test or, on a fixed split, a jackknife over the test
    graphs; then Holm's correction. The default logics are basic, majority, ratio and graded.
    """
    from qlogic.learn.auditing import LOGICS
    from qlogic.learn.candidates import candidate_logics
    from qlogic.learn.evaluation import estimator_for
    from qlogic.learn.metrics import MEASURED_METRICS
    from qlogic.learn.studies import study as compare

    if cross_validate and (split or options.split_column):
        raise ArgumentError("--cross-validate sets a split aside, so give it none")
    logics = candidate_logics(logic or LOGICS)
    if plot is not None:
        from qlogic.view import plots

        plots.check_plot_name(plot)
    dataset = options.load(data, split, measured=metric in MEASURED_METRICS or None, jobs=jobs)
    settings = {"depth": depth, "min_graphs": min_graphs, **({"trees": trees} if trees else {})}
    result = compare(
        replace(dataset, split=None, split_by=None) if cross_validate else dataset,
        logics,
        estimator_for(dataset, **settings),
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
        say_json(_summary(result))
    else:
        say(result)
    if plot is not None:
        plots.plot(result).save(plot)
        note(f"wrote {plot}")


def _summary(result: "Study") -> dict[str, Any]:
    logics = [
        {
            "logic": logic,
            "score": evaluation.score,
            "std": evaluation.std,
            "seconds": evaluation.seconds,
            "ceiling": ceiling[4],
            "targets": {name: _number(score) for name, score in targets.items()},
            "runs": [
                {"seed": run.seed, "depth": run.depth, "score": _number(run.test[result.metric])}
                for run in evaluation.runs
            ],
        }
        for logic, evaluation, ceiling, targets in result.scores
    ]
    pairs = [each._asdict() | {"significant": each.is_significant} for each in result.differences]
    facts = {"metric": result.metric, "protocol": result.protocol, "test": result.test}
    return facts | {"logics": logics, "differences": pairs, "notes": result.notes}


def _number(score: float) -> float | None:
    return None if math.isnan(score) else score
