"""Refuses a data set that is labeled so unlike the training data that no type can match."""

from collections.abc import Sequence

from qlogic.errors import ArgumentError, listing
from qlogic.model import KripkeModel
from qlogic.wl import Vocabulary

__all__ = ["check_labeled_alike"]


def check_labeled_alike(vocabulary: Vocabulary, union: KripkeModel) -> None:
    """Refuse data without any known type of depth 0, or with edges of the other kind."""
    labels = vocabulary.labels
    if union.worlds and set(labels).isdisjoint(union.labels.sets):
        advice = "Label the nodes as in training (--node-label)"
        raise ArgumentError(
            "no world of this data is labeled like any in training, so every graph would get the "
            f"same prediction. Training had {_described(labels)}, and this data has "
            f"{_described(union.labels.sets)}. "
            + (advice if any(labels) else "Ignore its labels with --unlabeled")
        )
    if vocabulary.relations == (None,) and union.has_named_edges:
        raise ArgumentError(
            f"training had unnamed edges, and this data has named ones: {listing(union.relations)}"
            ". Drop the names with --merge-relations"
        )
    if union.relations == (None,) and vocabulary.relations not in ((), (None,)):
        raise ArgumentError(
            f"training had named edges ({listing(vocabulary.relations)}), and this data has "
            "unnamed ones. Name them as in training (--edge-label), or train again with "
            "classify --merge-relations"
        )


def _described(labels: Sequence[frozenset[str]]) -> str:
    names = [" & ".join(sorted(label)) for label in labels]
    return f"the node labels {listing(names, 4)}" if any(labels) else "no node labels"
