"""Reads answers, in the several ways that a student may write each kind."""

import re
from collections.abc import Iterable
from typing import Any

import networkx as nx

from qlogic.errors import ArgumentError
from qlogic.logic import Formula, Logic, Quantifier, Scope, parse, require_modal
from qlogic.logic.parser import as_quantifier
from qlogic.model import KripkeModel, Pointed
from qlogic.model.kripke import Attribute, pointed

__all__ = ["formula_in", "graph_pair", "items", "point_pair", "quantifier", "world_names"]


def formula_in(answer: Any, allowed: str) -> Formula:
    """A modal formula whose modalities have only these quantifiers, and one relation each."""
    formula = parse(answer)
    require_modal(formula, "this exercise")
    if others := formula.quantifiers - set(Logic(allowed).members):
        names = ", ".join(sorted(map(str, others)))
        raise ArgumentError(f"this exercise allows only {allowed}, and your formula uses {names}")
    if any(isinstance(relation, Scope) for relation in formula.relations):
        raise ArgumentError("this exercise is about successors, so it allows neither @_ nor @*")
    return formula


def quantifier(answer: Any) -> Quantifier:
    """A quantifier, from itself, its text, a function or a sympy condition."""
    if isinstance(answer, Quantifier | str):
        return as_quantifier(answer)
    return Quantifier("yours", answer)


def items(answer: Any) -> list[Any]:
    if isinstance(answer, str) or not isinstance(answer, Iterable):
        raise ArgumentError(f"expected a list, a tuple or a set, not {answer!r}")
    return list(answer)


def world_names(answer: Any) -> list[Any]:
    """Worlds, from a collection or from text such as "a, b", "{a b}" or "['a', 'b']"."""
    if isinstance(answer, str):
        return re.findall(r"""[^\s,{}()[\]'"]+""", answer)
    return items(answer)


def point_pair(answer: Any) -> tuple[Pointed, Pointed]:
    first, second = map(pointed, _two(answer))
    return first, second


def graph_pair(answer: Any, label: Attribute = None) -> tuple[KripkeModel, KripkeModel]:
    """Two whole graphs. With `label=False`, the attributes of networkx graphs are left out."""
    first, second = (_graph(item, label) for item in _two(answer))
    return first, second


def _two(answer: Any) -> list[Any]:
    if isinstance(answer, nx.Graph) or len(both := items(answer)) != 2:
        raise ArgumentError("expected exactly two models")
    return both


def _graph(item: object, label: Attribute) -> KripkeModel:
    if isinstance(item, nx.Graph):
        item = KripkeModel.from_networkx(item, label, label)
    if not isinstance(item, KripkeModel):
        raise ArgumentError(f"expected a model or a networkx graph, not a {type(item).__name__}")
    if not item.worlds:
        raise ArgumentError("a graph needs at least one world")
    return item
