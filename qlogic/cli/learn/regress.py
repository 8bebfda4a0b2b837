"""qlogic regress"""

from typing import Annotated

import typer

from qlogic.cli.learn.data import Data, DataOptions, Logics, MinGraphs, SplitPath, reads_data
from qlogic.cli.learn.scoring import Depth, Folds, Repeats, Save, score_and_save
from qlogic.cli.options import Jobs, Json, Scheduler, Seed

__all__ = ["regress"]


@reads_data
def regress(
    data: Data,
    logic: Logics = None,
    depth: Depth = None,
    split: SplitPath = None,
    save: Save = None,
    metric: Annotated[str | None, typer.Option(metavar="NAME", help="rmse, mae or r2.")] = None,
    positive: Annotated[str | None, typer.Option(hidden=True)] = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    trees: Annotated[int, typer.Option(metavar="N", min=1, help="The size of the forest.")] = 200,
    min_graphs: MinGraphs = 2,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Score a linear model plus a random forest that predict measurements.

    It uses the data's own split, or else cross-validation. The depth, and the logic if several are
    given, are chosen on the training graphs alone. The default logic is graded.
    """
    score_and_save(
        data, measured=True, logic=logic, depth=depth, min_graphs=min_graphs, trees=trees,
        split=split, options=options, save=save, as_json=as_json, metric=metric, positive=positive,
        folds=folds, seed=seed, repeats=repeats, jobs=jobs, scheduler=scheduler,
    )  # fmt: skip
