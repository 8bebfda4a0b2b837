"""Evaluates a formula at all worlds at once."""

from collections.abc import Iterable

import numpy as np

from qlogic.errors import ModelError, listing
from qlogic.logic import (
    And,
    Box,
    Constant,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Relation,
    fold,
    parse,
)
from qlogic.model import GraphCollection, KripkeModel, World
from qlogic.progress import checkpoint
from qlogic.semantics.counting import Neighborhoods
from qlogic.semantics.graphs import Graphs, as_structure
from qlogic.semantics.structure import Mask, Structure

__all__ = ["Evaluator", "Mask", "check_relations", "extension", "truth_values"]

REMEMBERED_BYTES = 64_000_000


def extension(model: KripkeModel, formula: Formula | str) -> set[World]:
    """The set of worlds at which a formula holds.

    >>> extension(KripkeModel(["w", "v"], [("w", "v")]), "[]false")
    {'v'}
    """
    indices = np.flatnonzero(truth_values(model, formula)).tolist()
    if model.worlds == range(len(model.worlds)):
        return set(indices)
    return set(map(model.worlds.__getitem__, indices))


def truth_values(model: KripkeModel | GraphCollection, formula: Formula | str) -> Mask:
    """A formula's truth value at each world, in order. In a collection, @* sees one graph."""
    return Evaluator(model)(parse(formula))


def check_relations(model: KripkeModel, relations: Iterable[Relation]) -> None:
    """Refuse a modality without @ where it would silently see no edges."""
    if model.has_named_edges and None in relations:
        raise ModelError(
            "this model's edges are named, so a modality must say which it follows: "
            f"<@_> for any edge, or <@name> for one of {listing(model.relations)}"
        )


class Evaluator:
    """`truth_values` for many formulas on one model. Results are shared, so do not change them."""

    def __init__(self, model: KripkeModel | GraphCollection | Structure) -> None:
        self._structure = as_structure(model)
        self._prepared: dict[Relation, Neighborhoods] = {}
        self._recent: dict[Formula, Mask] = {}

    def __call__(self, formula: Formula) -> Mask:
        if formula in self._recent:
            return self._recent[formula]
        if isinstance(self._structure, Graphs):
            check_relations(self._structure.model, formula.relations)
        return fold(formula, self._step)

    def _step(self, node: Formula, operands: list[Mask]) -> Mask:
        checkpoint()
        match node:
            case Constant():
                return np.full(self._structure.size, node.value)
            case Not():
                return ~operands[0]
            case And():
                return operands[0] & operands[1]
            case Or():
                return operands[0] | operands[1]
            case Implies():
                return ~operands[0] | operands[1]
            case Iff():
                return ~(operands[0] ^ operands[1])
        if not isinstance(node, Modality):
            return self._structure.atom_everywhere(node)
        if node not in self._recent:
            if len(self._recent) * (self._structure.size + 200) > REMEMBERED_BYTES:
                self._recent.clear()
            if isinstance(node, Box):
                self._recent[node] = ~self._diamond(node, [~operands[0]])
            else:
                self._recent[node] = self._diamond(node, operands)
        return self._recent[node]

    def _diamond(self, node: Modality, operands: list[Mask]) -> Mask:
        if node.relation not in self._prepared:
            if len(self._prepared) >= 16:  # a formula may use thousands of relations
                self._prepared.clear()
            sets = self._structure.neighborhoods(node.relation)
            self._prepared[node.relation] = Neighborhoods(*sets)
        return self._prepared[node.relation].quantify(node.quantifier, operands)
