"""What an estimator takes as graphs: a collection, models, networkx graphs, molecules
or data objects."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from qlogic.errors import ArgumentError, ModelError
from qlogic.learn.data_objects import is_data_object, read_data_objects
from qlogic.learn.featurization import Featurization, FeaturizedGraphs, FeaturizedModel
from qlogic.learn.molecules import is_rdkit_molecule, read_molecules
from qlogic.learn.real_valued import with_real_valued
from qlogic.learn.targets import is_missing
from qlogic.learn.version_1 import with_numbers_as_text
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.measurements import Measurements, joined, measurements_of, setting_aside
from qlogic.model.networkx_graphs import nodes_of

__all__ = ["listed", "read_graphs"]


def read_graphs(graphs: Any, asked: Featurization, *, fitted: bool = False) -> FeaturizedGraphs:
    """The graphs as one collection. Once `fitted`, what is `asked` is how training was read."""
    if isinstance(graphs, FeaturizedGraphs):
        asked.check_same_features(graphs.featurization)
        return _combined(graphs.featurization, asked).finish(graphs)
    if isinstance(graphs, GraphCollection):
        return asked.finish(graphs)
    items = listed(graphs)
    if _are_molecules(items):
        return read_graphs(_molecules(items, asked, fitted), asked)
    if items and is_data_object(items[0]):
        return read_data_objects(items, asked)
    if asked.is_undecided and (nodes := [nodes_of(g) for g in items if _is_networkx(g)]):
        asked = with_real_valued(asked, nodes)
    read = [_model(item, i, asked) for i, item in enumerate(items)]
    models = [model for model, _ in read]
    measurements = joined([each for _, each in read], [len(model.worlds) for model in models])
    return _shared(models, asked).finish(GraphCollection.of(models), measurements=measurements)


def listed(graphs: Any) -> list[Any]:
    if len(shape := getattr(graphs, "shape", ())) > 1:
        if shape[1:] != (1,) or not hasattr(graphs, "__array__"):
            raise ArgumentError("expected a list of graphs, not a table; pass one column of it")
        return list(np.asarray(graphs)[:, 0])
    if isinstance(graphs, Iterable):
        items = None if isinstance(graphs, str | dict) or _is_networkx(graphs) else list(graphs)
    else:  # OGB's data sets can only be indexed
        is_indexed = hasattr(graphs, "__getitem__") and hasattr(graphs, "__len__")
        items = [graphs[i] for i in range(len(graphs))] if is_indexed else None
    # A data set of PyG has the fields of a graph too, but does not iterate over them.
    if items is None or (items and not is_data_object(items[0]) and is_data_object(graphs)):
        raise ArgumentError(f"expected a list of graphs, not one {type(graphs).__name__}")
    return items


def _is_networkx(item: object) -> bool:
    return hasattr(item, "adj") and hasattr(item, "nodes")


def _combined(read: Featurization, asked: Featurization) -> Featurization:
    """Graphs that are already read can still lose their labels, but not get other ones."""
    return Featurization(
        read.atom_features,
        False if asked.node_label is False else read.node_label,
        False if asked.edge_label is False else read.edge_label,
        read.merge_relations or asked.merge_relations,
        tuple(dict.fromkeys(read.hide + asked.hide)),
        asked.version_1_names,
        read.real_valued if asked.real_valued is None else asked.real_valued,
        read.width,
    )


def _shared(models: list[KripkeModel], asked: Featurization) -> Featurization:
    """The featurization of single graphs, if all were taken from collections that had the same."""
    found = {m.featurization if isinstance(m, FeaturizedModel) else None for m in models}
    known = [each for each in found if each is not None]
    if len(atoms := {", ".join(each.atom_features) for each in known if each.atom_features}) > 1:
        raise ArgumentError(
            f"these molecules were read with different atom features: {'; '.join(sorted(atoms))}"
        )
    for each in known:
        asked.check_same_features(each)
    return _combined(known[0], asked) if len(found) == len(known) == 1 else asked


def _are_molecules(items: list[Any]) -> bool:
    others = [item for item in items if not (isinstance(item, str) or is_rdkit_molecule(item))]
    return len(others) < len(items) and bool(is_missing(np.fromiter(others, object)).all())


def _molecules(smiles: list[Any], asked: Featurization, fitted: bool) -> FeaturizedGraphs:
    if fitted and asked.atom_features is None:
        raise ArgumentError(
            "training was on graphs that do not say which atom features they have, so SMILES "
            "cannot be read like them. Pass graphs that are made as those were, or train on "
            "SMILES or on the graphs from read_smiles or load_dataset"
        )
    graphs, problems = read_molecules(smiles, asked)
    if problems:
        row = min(problems)
        text = "" if is_rdkit_molecule(smiles[row]) else f", {str(smiles[row])[:60]!r}"
        raise ModelError(f"molecule {row}{text}: {problems[row]}")
    return graphs


def _model(
    graph: Any, index: int, featurization: Featurization
) -> tuple[KripkeModel, Measurements]:
    if isinstance(graph, KripkeModel):
        return graph, getattr(graph, "measurements", {})
    if featurization.is_version_1:
        graph = with_numbers_as_text(graph, featurization.node_label)
    try:
        with setting_aside(names := featurization.real_valued or ()) as nodes:
            model = KripkeModel.from_networkx(
                graph, featurization.node_label, featurization.edge_label
            )
        return model, measurements_of(nodes, names)
    except ModelError as error:
        raise ModelError(f"graph {index}: {error}") from None
