"""qlogic classify"""

from typing import Annotated, Any

import typer

from qlogic.cli.learn.data import (
    DataOptions,
    Logics,
    Metric,
    MinGraphs,
    Positive,
    SplitPath,
    reads_data,
)
from qlogic.cli.learn.nodes import (
    NodeTable,
    NodeTarget,
    Predictions,
    Undirected,
    classify_nodes,
    is_node_task,
)
from qlogic.cli.learn.scoring import Folds, Repeats, Save, score_and_save
from qlogic.cli.options import Jobs, Json, Scheduler, Seed
from qlogic.errors import ArgumentError

__all__ = ["classify"]


@reads_data
def classify(
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="A TU zip, folder or name; a table of SMILES or an SDF; OGB's folder or zip; "
            "or, for worlds, a graph file or .npz.",
        ),
    ],
    logic: Logics = None,
    depth: Annotated[
        int | None,
        typer.Option(
            metavar="D",
            min=0,
            help="Count types up to this depth. By default 1 to 4; 4 for worlds.",
        ),
    ] = None,
    split: SplitPath = None,
    save: Save = None,
    metric: Metric = None,
    positive: Positive = None,
    folds: Folds = 10,
    repeats: Repeats = 1,
    trees: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="The size of the forest. By default 500; 100 for worlds."
        ),
    ] = None,
    min_graphs: MinGraphs = 2,
    node_target: NodeTarget = None,
    nodes: NodeTable = None,
    undirected: Undirected = False,
    predictions: Predictions = None,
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
    With --node-target, or an .npz file, it classifies the worlds of one graph instead.
    """
    shared: dict[str, Any] = {
        "split": split, "save": save, "metric": metric, "positive": positive, "folds": folds,
        "repeats": repeats, "seed": seed, "jobs": jobs, "scheduler": scheduler, "as_json": as_json,
        "options": options, "logic": logic, "depth": depth, "trees": trees,
        "min_graphs": min_graphs,
    }  # fmt: skip
    if is_node_task(data, node_target):
        shared |= {"nodes": nodes, "undirected": undirected, "predictions": predictions}
        return classify_nodes(data, node_target, **shared)
    if nodes or undirected or predictions:
        raise ArgumentError("--nodes, --undirected and --predictions need --node-target")
    return score_and_save(data, measured=False, **shared)
