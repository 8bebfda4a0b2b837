"""Generated data sets whose right answers are known."""

import itertools
import random
import zipfile

import numpy as np

from qlogic import KripkeModel, parse
from tests import oracle


def random_graph(rng, size=12, relations=(None,)):
    n = rng.randint(size // 2, size)
    worlds = {w: [rng.choice("pqr")] for w in range(n)}
    edges = [(*rng.sample(range(n), 2), rng.choice(relations)) for _ in range(n + n // 4)]
    return KripkeModel(worlds, edges, directed=False)


def holds_somewhere(graph, formula):
    return bool(oracle.extension(graph, parse(formula)))


def planted(formula, count=60, seed=0, **shape):
    """Random graphs, and whether the formula holds in each."""
    rng = random.Random(seed)
    graphs = [random_graph(rng, **shape) for _ in range(count)]
    return graphs, np.array([int(holds_somewhere(graph, formula)) for graph in graphs])


def molecules():
    """SMILES, and whether each has a C=O bond."""
    chains = ["C", "CC", "CCC", "CC(C)", "c1ccccc1", "ClC"]
    groups = {"C=O": 1, "CO": 0, "C(=O)N": 1, "CN": 0, "C(=O)O": 1, "C=C": 0}
    return [(chain + group, groups[group]) for chain, group in itertools.product(chains, groups)]


def write_table(path, header, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [header, *rows]))
    return path


def write_tu(path, graphs, y=None):
    """A TU zip of graphs that have one proposition at each world."""
    parts, first = {"A": [], "graph_indicator": [], "node_labels": []}, 1
    for number, graph in enumerate(graphs, 1):
        parts["A"] += [f"{s + first}, {t + first}" for s, t, _ in graph.triples()]
        parts["graph_indicator"] += [number] * len(graph.worlds)
        parts["node_labels"] += [min(graph.propositions(w)) for w in graph.worlds]
        first += len(graph.worlds)
    if y is not None:
        parts["graph_labels"] = list(y)
    with zipfile.ZipFile(path, "w") as archive:
        for part, lines in parts.items():
            archive.writestr(f"{path.stem}/{path.stem}_{part}.txt", "\n".join(map(str, lines)))
    return path
