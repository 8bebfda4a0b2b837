"""Finds the graphs that are labeled so unlike the training data that no type can match."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qlogic.errors import listing, option
from qlogic.learn.featurization import FeaturizedGraphs
from qlogic.learn.tabulator import Tabulator
from qlogic.model.arrays import offsets_of

__all__ = ["mismatches"]


def mismatches(vectorizer: Tabulator, graphs: FeaturizedGraphs) -> dict[int, str]:
    """By row, why a graph seems to be read otherwise than in training. Each is judged alone.

    It has no known type of depth 0, has edges of the other kind, or lacks the measurements. A
    molecule that is read as in training is no mismatch, however new its atoms are.
    """
    vocabulary, read = vectorizer.vocabulary_, graphs.featurization
    if read.atom_features and replace(read, real_valued=()) == vectorizer.featurization_:
        return {}
    union, offsets, problems = graphs.union, graphs.offsets, {}
    if fault := _edge_fault(vocabulary.relations, union.relations):
        edges = np.diff(union.adjacency.offsets[offsets])
        problems = dict.fromkeys(np.flatnonzero(edges).tolist(), fault)
    for row in np.flatnonzero(vectorizer.thresholds_.lacking(graphs)).tolist():
        problems[row] = (
            f"every training graph had values of {listing(vectorizer.thresholds_.names, 4)} on its "
            "nodes, and this one has none"
        )
    trained, (ids, labels) = set(vocabulary.labels), union.labels
    is_known = np.array([label in trained for label in labels], dtype=bool)
    known_worlds = np.diff(offsets_of(is_known[ids])[offsets])
    for row in np.flatnonzero((known_worlds == 0) & (graphs.sizes > 0)).tolist():
        own = [labels[i] for i in set(ids[offsets[row] : offsets[row + 1]].tolist())]
        problems[row] = _label_fault(vocabulary.labels, own)
    return problems


def _label_fault(trained: Sequence[frozenset[str]], given: Sequence[frozenset[str]]) -> str:
    advice = (
        f"Label the nodes as in training ({option('node_label')})"
        if any(trained)
        else f"Ignore its labels with {option('unlabeled', in_python='node_label=False')}"
    )
    return (
        "no world is labeled like any in training, so a prediction would rest on nothing. "
        f"Training had {_described(trained)}, and this data has {_described(given)}. {advice}"
    )


def _edge_fault(trained: Sequence[str | None], given: Sequence[str | None]) -> str | None:
    merge = option("merge_relations", in_python="merge_relations=True")
    if None in trained and given and None not in given:
        return f"training had unnamed edges, and these are named. Drop the names with {merge}"
    if None in given and trained and None not in trained:
        return (
            f"training had named edges ({listing(trained)}), and these are unnamed. Name them as "
            f"in training ({option('edge_label')}), or train again with classify {merge}"
        )
    return None


def _described(labels: Sequence[frozenset[str]]) -> str:
    names = sorted(" & ".join(sorted(label)) for label in labels)
    return f"the node labels {listing(names, 4)}" if any(labels) else "no node labels"
