"""Evaluates a formula at all worlds at once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.errors import ArgumentError, ModelError, listing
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
    Prop,
    Quantifier,
    Relation,
    Scope,
    fold,
    parse,
)
from qlogic.model import GraphCollection, KripkeModel, World
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint

__all__ = ["Evaluator", "Mask", "check_relations", "extension", "truth_values"]

Mask = NDArray[np.bool_]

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


class _Neighborhoods(NamedTuple):
    """Set i of successors is `targets[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    targets: Ints
    degrees: Ints
    table_rows: Ints  # where each set's degree starts in a table of all (n, k) that could occur
    table: Ints


class Evaluator:
    """`truth_values` for many formulas on one model. Results are shared, so do not change them."""

    def __init__(self, model: KripkeModel | GraphCollection) -> None:
        if isinstance(model, GraphCollection):
            self._model, self._graph_offsets = model.union, model.offsets
        elif isinstance(model, KripkeModel):
            self._model, self._graph_offsets = model, offsets_of([len(model.worlds)])
        else:
            raise ArgumentError(f"expected a KripkeModel, not a {type(model).__name__}")
        self._prepared: dict[Relation, _Neighborhoods] = {}
        self._recent: dict[Formula, Mask] = {}

    def __call__(self, formula: Formula) -> Mask:
        if formula in self._recent:
            return self._recent[formula]
        check_relations(self._model, formula.relations)
        return fold(formula, self._step)

    def _step(self, node: Formula, operands: list[Mask]) -> Mask:
        checkpoint()
        match node:
            case Constant():
                return np.full(len(self._model.worlds), node.value)
            case Prop():
                ids, sets = self._model.labels
                return np.array([node.name in label for label in sets], dtype=bool).take(ids)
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
        assert isinstance(node, Modality)
        if node not in self._recent:
            if len(self._recent) * (len(self._model.worlds) + 200) > REMEMBERED_BYTES:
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
            self._prepared[node.relation] = _prepare(*self._successors(node.relation))
        answers = _quantify(node.quantifier, self._prepared[node.relation], operands)
        if node.relation is Scope.ALL_WORLDS:
            return np.repeat(answers, np.diff(self._graph_offsets))
        return answers

    def _successors(self, relation: Relation) -> tuple[Ints, Ints]:
        model = self._model
        if relation is Scope.ALL_WORLDS:
            return self._graph_offsets, np.arange(len(model.worlds))
        if model.relations == (relation,):
            return model.adjacency[:2]
        if relation is Scope.ANY_EDGE:
            return model.merge_relations().adjacency[:2]
        edges = np.flatnonzero(model.adjacency.relations == model.relation_ids.get(relation, -1))
        return _running_count(edges, model), model.adjacency.targets[edges]


def _running_count(edges: Ints, model: KripkeModel) -> Ints:
    """The offsets of the model's worlds into a sorted subset of its edges."""
    sources = np.searchsorted(model.adjacency.offsets, edges, side="right") - 1
    return offsets_of(np.bincount(sources, minlength=len(model.worlds)))


def _prepare(offsets: Ints, targets: Ints) -> _Neighborhoods:
    degrees = np.diff(offsets)
    distinct = np.flatnonzero(np.bincount(degrees))
    starts = np.zeros(distinct.max(initial=0) + 1, dtype=np.int64)
    starts[distinct] = offsets_of(distinct + 1)[:-1]
    n = np.repeat(distinct, distinct + 1)
    k = np.arange(len(n)) - starts[n]
    return _Neighborhoods(offsets, targets, degrees, starts[degrees], np.column_stack([n - k, k]))


def _quantify(quantifier: Quantifier, sets: _Neighborhoods, operands: list[Mask]) -> Mask:
    """The quantifier's answer for each set. It is asked once about each diagram that occurs."""

    def count(mask: Mask) -> Ints:
        running = np.zeros(len(sets.targets) + 1, dtype=np.int32)
        np.cumsum(mask.take(sets.targets), out=running[1:])
        return np.diff(running.take(sets.offsets))

    if quantifier.width == 1:
        rows = sets.table_rows + count(operands[0])
        answers = np.zeros(len(sets.table), dtype=bool)
        answers[rows] = True
        answers[answers] = quantifier.holds_for_each(sets.table[answers])
        return answers.take(rows)
    cell_of = sum(operand.astype(np.int32) << i for i, operand in enumerate(operands))
    cells = [count(np.equal(cell_of, cell)) for cell in range(2**quantifier.width)]
    rows = np.zeros(len(sets.degrees), dtype=np.int64)
    for sizes in cells:
        _, first, rows = np.unique(rows << 32 | sizes, return_index=True, return_inverse=True)
    return quantifier.holds_for_each(np.column_stack([c[first] for c in cells])).take(rows)
