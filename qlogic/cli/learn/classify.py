"""qlogic classify"""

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
from qlogic.cli.learn.scoring import Depth, Folds, Repeats, Save, Trees, score_and_save
from qlogic.cli.options import Jobs, Json, Scheduler, Seed

__all__ = ["classify"]


@reads_data
def classify(
    data: Data,
    logic: Logics = None,
    depth: Depth = None,
    split: SplitPath = None,
    save: Save = None,
    metric: Metric = None,
    positive: Positive = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    trees: Trees = 500,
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
    from qlogic.learn import QWLClassifier

    estimator = QWLClassifier(logic or "graded", depth, min_graphs, trees=trees, random_state=seed)
    score_and_save(
        estimator,
        data,
        split,
        options,
        save=save,
        as_json=as_json,
        metric=metric,
        positive=positive,
        folds=folds,
        seed=seed,
        repeats=repeats,
        jobs=jobs,
        scheduler=scheduler,
    )
