"""qlogic classify, for the worlds of one graph"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.learn.data import DataOptions, write_sheet
from qlogic.cli.learn.scoring import report
from qlogic.cli.output import note
from qlogic.errors import ArgumentError, counted, option

if TYPE_CHECKING:
    from qlogic.learn.nodes import NodeData, QWLNodeClassifier

__all__ = ["NodeTable", "NodeTarget", "Predictions", "Undirected", "classify_nodes", "is_node_task"]

NodeTarget = Annotated[
    str | None,
    typer.Option(metavar="ATTRIBUTE", help="Classify the worlds of one graph, by this attribute."),
]
NodeTable = Annotated[
    Path | None,
    typer.Option("--nodes", metavar="TABLE", help="For worlds: a CSV table of their attributes."),
]
Undirected = Annotated[
    bool, typer.Option("--undirected", help="For worlds: add the reverse of every edge.")
]
Predictions = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="For worlds: then train on all labels, and write the others' classes as CSV.",
    ),
]

_FOR_GRAPHS = (
    "smiles_column",
    "target",
    "as_classes",
    "atom_features",
    "split_column",
    "group_column",
    "no_attributes",
)


def is_node_task(data: str, node_target: str | None) -> bool:
    return node_target is not None or data.lower().endswith(".npz")


def classify_nodes(
    data: str,
    node_target: str | None,
    *,
    nodes: Path | None,
    undirected: bool,
    predictions: Path | None,
    as_json: bool,
    options: DataOptions,
    **protocol: Any,
) -> None:
    """Score `QWLNodeClassifier` on a file. `protocol` has the other arguments of `classify`."""
    from qlogic.learn.nodes import QWLNodeClassifier, evaluate_nodes, load_nodes

    start = time.perf_counter()
    unused = {name: protocol.pop(name) for name in ("logic", "split", "save")}
    unused["min_graphs"] = protocol.pop("min_graphs") != 2
    for name, value in (unused | {n: getattr(options, n, None) for n in _FOR_GRAPHS}).items():
        if value:
            hint = "; --predictions writes the worlds' classes" if name == "save" else ""
            raise ArgumentError(f"{option(name)} is for classifying graphs, not worlds{hint}")
    node_label, edge_label = options.attributes()
    labeled = load_nodes(
        data,
        node_target,
        node_label,
        False if options.merge_relations else edge_label,
        world_name=options.world_name,
        undirected=undirected,
        nodes=nodes,
        hide=options.hide,
        notify=lambda text: note(f"note: {text}"),
    )
    if predictions is not None and (labeled.codes >= 0).all():
        raise ArgumentError("every world has a label, so --predictions has none to predict")
    given = {name: protocol.pop(name) for name in ("depth", "trees")}
    classifier = QWLNodeClassifier(random_state=protocol["seed"])
    classifier.set_params(**{name: value for name, value in given.items() if value is not None})
    result = evaluate_nodes(labeled, classifier, **protocol)
    report(result, as_json, start, graphs=1, problems={})
    if predictions is not None:
        _write_predictions(labeled, classifier, predictions)


def _write_predictions(data: "NodeData", classifier: "QWLNodeClassifier", path: Path) -> None:
    from qlogic.learn.sheets import Sheet

    labels = data.labels()
    classifier.fit(data.graph, labels)
    worlds = [w for w, label in zip(classifier.worlds_, labels, strict=True) if label is None]
    probabilities = classifier.predict_proba(worlds=worlds)
    classes = classifier.classes_.tolist()
    header = ["world", "class", "probability", *(f"p({label})" for label in classes)]
    rows = (
        [world, classes[shares.argmax()], shares.max().item(), *shares.tolist()]
        for world, shares in zip(worlds, probabilities.round(6), strict=True)
    )
    write_sheet(Sheet(header, rows), path)
    note(f"wrote {path}: {counted(len(worlds), 'world')} without a label")
