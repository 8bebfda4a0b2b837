"""Labels as a saved classifier of version 1 knows them, so that its predictions stay the same.

There 1.0 is not 1, a vector is the set of its values, a real number is a proposition, and how a
node is drawn says nothing.
"""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from qlogic.formats.tables import is_number
from qlogic.model import KripkeModel
from qlogic.model.arrays import pack_edges, pack_labels
from qlogic.model.attributes import is_absent
from qlogic.model.drawn import ACCEPTING
from qlogic.model.kripke import Attribute

__all__ = ["Names", "respelled", "with_numbers_as_text"]

_VECTOR = re.compile(r"-?[0-9]+(?:,-?[0-9]+)+")
_DRAWN = re.compile(
    rf"{ACCEPTING}|(?:shape\w*|sides|image|style|cluster|xlabel|fill|\w*color|penwidth)=.*", re.I
)
_TRUTHS = {"0": "False", "1": "True"}


class Names(NamedTuple):
    """What a classifier was trained on."""

    propositions: frozenset[str]
    relations: frozenset[str | None]


def respelled(model: KripkeModel, known: Names) -> KripkeModel:
    """The model, with each proposition and relation that is not `known` spelled as in version 1."""
    (ids, sets), edges = model.labels, model.adjacency
    spelled = [frozenset(p for n in each for p in _parts(n, known.propositions)) for each in sets]
    if (names := [_spelling(name, known.relations) for name in edges.names]) != list(edges.names):
        edges = pack_edges(len(ids), edges.sources(), edges.targets, edges.relations, names)
    return KripkeModel.from_packed(model.worlds, pack_labels(ids, spelled), edges, model.start)


def _spelling(name: Any, known: Collection[Any]) -> Any:
    return f"{name}.0" if name not in known and f"{name}.0" in known else name


def _parts(name: str, known: Collection[str]) -> list[str]:
    """The propositions that version 1 has for this one: none for a look, several for a vector."""
    if name not in known and _DRAWN.fullmatch(name):
        return []
    if name in known or not _VECTOR.fullmatch(name):
        return [_spelling(name, known)]
    if (text := f"[{name.replace(',', ', ')}]") in known:
        return [text]
    return [_TRUTHS[v] if _TRUTHS.get(v) in known else _spelling(v, known) for v in name.split(",")]


def with_numbers_as_text(graph: Any, node_label: Attribute) -> Any:
    """A networkx graph whose node labels are lists of names, so that no real number is refused."""
    if node_label is False or not hasattr(graph, "adj"):
        return graph
    graph, wanted = graph.copy(), (node_label or "props").casefold()
    for attributes in graph.nodes.values():
        for name, value in attributes.items():
            if str(name).casefold() == wanted:
                attributes[name] = _names(value)
    return graph


def _names(value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(str, value))
    is_real = isinstance(value, float | np.floating) and not is_absent(value)
    return [str(value)] if is_real or (isinstance(value, str) and is_number(value)) else value
