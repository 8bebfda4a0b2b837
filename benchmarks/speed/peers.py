"""The peers' side of each benchmark, each starting from its own in-memory form."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed import inputs
from qlogic import KripkeModel


def grakel_features(name: str) -> Callable[[], Any]:
    """GraKeL's WL subtree features, with no Gram matrix. It reads node labels only."""
    from grakel import Graph, VertexHistogram, WeisfeilerLehman

    graphs = []
    for model, labels in _labeled_graphs(name):
        edges: dict[Any, dict[Any, float]] = {world: {} for world in model.worlds}
        for source, target, _ in model.triples():
            edges[source][target] = 1.0
        graphs.append(Graph(edges, node_labels=labels, graph_format="dictionary"))

    def work() -> int:
        kernel = WeisfeilerLehman(n_iter=3, base_graph_kernel=VertexHistogram).fit(graphs)
        return sum(histogram.X.shape[1] for histogram in kernel.X.values())

    return work


def networkx_hashes(name: str) -> Callable[[], Any]:
    import networkx as nx

    graphs = []
    for model, labels in _labeled_graphs(name):
        graphs.append(graph := nx.Graph(edge[:2] for edge in model.triples()))
        graph.add_nodes_from((world, {"label": label}) for world, label in labels.items())
    hashes = nx.weisfeiler_lehman_subgraph_hashes
    return lambda: len([hashes(graph, node_attr="label", iterations=3) for graph in graphs])


def morgan_counts() -> Callable[[], Any]:
    """RDKit's sparse Morgan counts of radius 3, for molhiv."""
    import pandas as pd
    from rdkit import Chem, RDLogger
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    assert inputs.DATA is not None
    RDLogger.DisableLog("rdApp.*")
    smiles = pd.read_csv(inputs.DATA / inputs.DATA_SETS["molhiv"] / "mapping/mol.csv.gz").smiles
    molecules = [m for text in smiles if (m := Chem.MolFromSmiles(text)) is not None]
    generator = GetMorganGenerator(radius=3)
    return lambda: len([generator.GetSparseCountFingerprint(m) for m in molecules])


def storm_classes(shape: str, n: int, by_signatures: bool) -> Callable[[], Any]:
    """Storm's strong bisimulation on an MDP with one choice per edge.

    Storm allows no dead end, so one gets a loop and a label that says so.
    """
    import stormpy
    from stormpy import datastructures, models, transformations

    model = inputs.SHAPES[shape](n)
    builder, row = datastructures.SparseMatrixBuilder(has_custom_row_grouping=True), 0
    members: dict[str, list[int]] = {"init": [0]}
    for world in range(len(model.worlds)):
        builder.new_row_group(row)
        successors = model.successors_at(world, None)
        for target in successors or [world]:
            builder.add_next_value(row, target, 1.0)
            row += 1
        label = f"l{model.labels.ids[world]}{'' if successors else '_dead'}"
        members.setdefault(label, []).append(world)
    labeling = models.StateLabeling(len(model.worlds))
    for label, worlds in members.items():
        labeling.add_label(label)
        labeling.set_states(label, datastructures.BitVector(len(model.worlds), worlds))
    components = models.SparseModelComponents(builder.build(), labeling)
    mdp = models.SparseMdp(components)
    kept = ";".join(f'Pmax=? [F "{label}"]' for label in members if label != "init")
    properties = stormpy.parse_properties(kept)
    options = transformations.BisimulationOptions()
    options.prefer_signature_refinement = by_signatures
    return lambda: transformations.perform_bisimulation(mdp, properties, options=options).nr_states


def bispy_classes(shape: str, n: int) -> Callable[[], Any]:
    """BisPy's Paige-Tarjan algorithm."""
    import bispy
    import networkx as nx

    model, graph = inputs.SHAPES[shape](n), nx.DiGraph()
    graph.add_nodes_from(model.worlds)
    graph.add_edges_from(model.edges)
    ids = model.labels.ids
    blocks = [tuple(np.flatnonzero(ids == i).tolist()) for i in range(len(model.labels.sets))]
    return lambda: len(bispy.compute_maximum_bisimulation(graph, blocks))


def numpy_extension(n: int, as_set: bool) -> Callable[[], Any]:
    """`ours.DEPTH_3_FORMULA`, written by hand for a model that has no dead end."""
    model = inputs.random_digraph(n)
    labels, (offsets, targets, *_) = model.labels.ids, model.adjacency

    def count(mask: Any) -> Any:
        return np.add.reduceat(mask.take(targets), offsets[:-1], dtype=np.int32)

    def work() -> int:
        majority = 2 * count(labels != 2) > np.diff(offsets)
        truth = count((labels == 0) & (count((labels == 1) | majority) >= 2)) >= 1
        return len(set(np.flatnonzero(truth).tolist())) if as_set else int(np.count_nonzero(truth))

    return work


def read_csv(folder: str, lines: int) -> Callable[[], Any]:
    import pandas as pd

    return lambda: len(pd.read_csv(Path(folder, f"{lines}.csv")))


def _labeled_graphs(name: str) -> list[tuple[KripkeModel, dict[int, int]]]:
    graphs = inputs.data_set(name)
    labels = np.split(graphs.union.labels.ids, graphs.offsets[1:-1])
    return [
        (model, dict(enumerate(ids.tolist())))
        for model, ids in zip(graphs, labels, strict=True)
        if len(ids)
    ]
