"""Reads answers, in the several ways that a student may write each kind."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import networkx as nx

from qlogic.errors import ArgumentError, ModelError
from qlogic.logic import Quantifier
from qlogic.logic.parser import as_quantifier
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.kripke import Attribute, pointed

__all__ = [
    "graph",
    "graph_pair",
    "items",
    "names_among",
    "point_or_graph",
    "point_pair",
    "quantifier",
    "world",
    "world_names",
    "world_pairs",
    "worlds",
]


def quantifier(answer: Any) -> Quantifier:
    """A quantifier, from itself, its text, a function or a condition, with or without braces."""
    is_bare_condition = isinstance(answer, str) and "{" not in answer and set(answer) & set("<=>")
    if isinstance(answer, Quantifier | str) and not is_bare_condition:
        return as_quantifier(answer)
    return Quantifier("yours", answer)


def items(answer: Any) -> list[Any]:
    # Python reads {} as a dict. The keys of any other dict are only half of what it says.
    is_dict = isinstance(answer, Mapping) and len(answer) > 0
    if is_dict or isinstance(answer, str) or not isinstance(answer, Iterable):
        raise ArgumentError(f"expected a list, a tuple or a set, not {answer!r:.80}")
    return list(answer)


def world_names(answer: Any, spaced: bool = False) -> list[Any]:
    """Names, from a collection or from text such as "a, b", "{a b}" or "['a', 'b']".

    If names may be `spaced`, only commas part them.
    """
    if not isinstance(answer, str):
        return items(answer)
    words = re.split(r"""[,{}()[\]'"]""" if spaced else r"""[\s,{}()[\]'"]""", answer)
    return list(filter(None, map(str.strip, words)))


def world(model: KripkeModel, name: Any) -> World:
    """The world of this name. In text, "0" also stands for the world 0."""
    if name is None:
        raise ArgumentError("expected the name of a world, not None")
    if isinstance(name, str) and name not in model.worlds:
        name = next((w for w in model.worlds if str(w) == name), name)
    return model.at(name).world


def worlds(model: KripkeModel, answer: Any) -> list[World]:
    """Worlds of the model, from their `world_names` or from one name alone."""
    return [world(model, name) for name in names_among(list(map(str, model.worlds)), answer)]


def names_among(known: Sequence[str], answer: Any) -> list[Any]:
    """`world_names`, where an answer that is one of the known names stands for itself."""
    if type(answer) in (str, int) and str(answer) in known:
        return [str(answer)]
    return world_names(answer, any(" " in name for name in known))


def world_pairs(first: KripkeModel, second: KripkeModel, answer: Any) -> list[tuple[World, World]]:
    """Pairs of a world of each model, from a collection of pairs or a dict of partners."""
    if isinstance(answer, Mapping):
        each = {w: v if isinstance(v, list | set | frozenset) else [v] for w, v in answer.items()}
        answer = [(w, v) for w, partners in each.items() for v in partners]
    pairs = []
    for pair in items(answer):
        if isinstance(pair, set | frozenset) or len(names := world_names(pair)) != 2:
            raise ArgumentError(f"a pair is written (w, v), not {pair!r:.80}")
        pairs.append((world(first, names[0]), world(second, names[1])))
    return pairs


def graph(answer: object, label: Attribute = None) -> KripkeModel:
    """A model. With `label=False`, the attributes of a networkx graph are left out."""
    if isinstance(answer, nx.Graph):
        try:
            answer = KripkeModel.from_networkx(answer, label, label)
        except ModelError as error:
            raise ModelError(f"{error}. Pass the graph through KripkeModel.from_networkx") from None
    if not isinstance(answer, KripkeModel):
        raise ArgumentError(f"expected a model or a networkx graph, not {answer!r:.80}")
    if not answer.worlds:
        raise ArgumentError("a graph needs at least one world")
    return answer


def point_or_graph(answer: object) -> Pointed | KripkeModel:
    """A pointed model, or a whole graph if it has no start."""
    if isinstance(answer, Pointed):
        return answer
    model = graph(answer)
    return model if model.start is None else model.at()


def point_pair(answer: Any) -> tuple[Pointed, Pointed]:
    first, second = map(pointed, _two(answer))
    return first, second


def graph_pair(answer: Any, label: Attribute = None) -> tuple[KripkeModel, KripkeModel]:
    """Two whole graphs, without their starts."""
    models = (item.model if isinstance(item, Pointed) else item for item in _two(answer))
    first, second = (graph(model, label).with_start(None) for model in models)
    return first, second


def _two(answer: Any) -> list[Any]:
    if isinstance(answer, nx.Graph | KripkeModel | Pointed) or len(both := items(answer)) != 2:
        raise ArgumentError("expected exactly two models")
    return both
