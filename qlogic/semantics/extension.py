"""Evaluates a formula at all worlds at once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from types import GeneratorType
from typing import Any

import numpy as np

from qlogic.errors import ArgumentError, LimitError, ModelError, listing
from qlogic.logic import (
    WORLD,
    AnnouncedBox,
    Announcement,
    Box,
    Constant,
    Fixpoint,
    Formula,
    Modality,
    Mu,
    Relation,
    Term,
    check_constants,
    parse,
)
from qlogic.logic.formula import substitute
from qlogic.model import GraphCollection, KripkeModel, World
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint
from qlogic.recursion import Nested, dependencies, run
from qlogic.semantics.counting import Neighborhoods
from qlogic.semantics.fixpoints import Network
from qlogic.semantics.graphs import Given, Graphs, as_structure
from qlogic.semantics.recent import Recent
from qlogic.semantics.reductions import inputs_of
from qlogic.semantics.sparse import atom_under
from qlogic.semantics.structure import CONNECTIVES, Bits, Mask, Structure, pack, unpack
from qlogic.semantics.terms import in_single_steps, is_single_step
from qlogic.semantics.variables import Packed, Table, Tables, batches, is_first_order

__all__ = [
    "Evaluator",
    "Mask",
    "OutOfPasses",
    "check_closed",
    "check_names",
    "check_relations",
    "extension",
    "truth_values",
]

REMEMBERED_BYTES = 64_000_000
PREPARED_BYTES = 256_000_000
SMALL_TABLE = 2**20
SEARCHES_BEFORE_LISTING = 256

_Item = Formula | Packed
_COSTLY = Modality, Fixpoint, Announcement


def extension(model: KripkeModel, formula: Formula | str) -> set[World]:
    """The set of worlds at which a formula holds.

    >>> extension(KripkeModel(["w", "v"], [("w", "v")]), "[]false")
    {'v'}
    """
    indices = truth_values(model, formula).nonzero()[0].tolist()
    if model.worlds == range(len(model.worlds)):
        return set(indices)
    return set(map(model.worlds.__getitem__, indices))


def truth_values(model: KripkeModel | GraphCollection, formula: Formula | str) -> Mask:
    """A formula's truth value at each world, in order. In a collection, @* sees one graph."""
    evaluator, formula = Evaluator(model), parse(formula)
    check_names(evaluator.graphs.model, formula)
    return evaluator(formula)


def check_names(model: KripkeModel, formula: Formula) -> None:
    """Refuse `True` and the like, unless the model has a proposition of that name."""
    try:
        check_constants(formula)
    except ArgumentError:  # only now is it worth collecting the model's propositions
        check_constants(formula, model.propositions())


def check_closed(formula: Formula, assigned: Iterable[str] = (WORLD,)) -> None:
    """Refuse a formula with a free variable that has no value."""
    if formula.free_set_variables:
        raise ArgumentError(f"no mu or nu binds {min(formula.free_set_variables)}")
    if formula.free_variables and (free := formula.free_variables.difference(assigned)):
        raise ArgumentError(
            f"the variable {min(free)} is free, and only x has a value: the world at hand. "
            f"Bind it, as in <some {min(free)}>(..)"
        )


def check_relations(model: KripkeModel, relations: Iterable[Relation]) -> None:
    """Refuse a modality without @ where it would silently see no edges."""
    if model.has_named_edges and None in relations:
        raise ModelError(
            "this model's edges are named, so a modality must say which it follows: "
            f"<@_> for any edge, or <@name> for one of {listing(model.relations)}"
        )


class OutOfPasses(Exception):
    """An evaluator has gone through all edges more often than it was allowed to."""


class Evaluator:
    """`truth_values` for many formulas on one model.

    It works on `Bits`, and keeps values in this `share` of the usual room.
    """

    def __init__(self, model: KripkeModel | GraphCollection | Structure, share: float = 1) -> None:
        self._structure = as_structure(model)
        self._is_model, self._size = isinstance(self._structure, Graphs), self._structure.size
        self._room = int(share * PREPARED_BYTES)
        self._prepared: Recent[Relation, Neighborhoods] = Recent(self._room)
        self.recent: Recent[_Item, Any] = Recent(int(share * REMEMBERED_BYTES))  # known values
        self.passes, self.most_passes = 0, math.inf  # over all edges
        self._searches: dict[Term, int] = defaultdict(int)
        self._listed: dict[Relation, Neighborhoods] = {}  # never dropped, as plans rely on them
        # For tables: the sizes of the last batches, and each one's evaluator and worlds.
        self._batches: tuple[list[int], list[tuple[Evaluator, Ints]]] = [], []

    @property
    def graphs(self) -> Graphs:
        """The model. Only a model gives terms, variables, fixpoints and announcements a meaning."""
        if not isinstance(self._structure, Graphs):
            raise ArgumentError(f"this needs a KripkeModel, not a {type(self._structure).__name__}")
        return self._structure

    def __call__(self, formula: Formula) -> Mask:
        self._check(formula, [WORLD])
        return run(self.evaluate(formula))

    def under(self, formula: Formula, assignment: Mapping[str, int | Ints]) -> Mask:
        """Its truth on one graph when variables stand for these world indices, which broadcast.

        >>> model = KripkeModel(range(3), [(0, 1), (0, 2)])
        >>> Evaluator(model).under(parse("_(y, z)"), {"y": 0, "z": np.arange(3)}).tolist()
        [False, True, True]
        """
        if missing := formula.depends_on.difference(assignment):
            raise ArgumentError(f"the assignment has no value for {min(missing)}")
        if len(self.graphs.offsets) != 2:
            raise ArgumentError("an assignment is to the worlds of one graph, not of a collection")
        self._check(formula, formula.free_variables)
        tables, n = self._tables, self.graphs.size

        def is_large(node: Formula) -> bool:
            """Whether to combine only the assignments asked about, in place of all there are."""
            return bool(n ** len(node.depends_on) > max(n, SMALL_TABLE))

        values: dict[Formula, Any] = {}
        for node in formula.subformulas(lambda f: type(f) in CONNECTIVES and is_large(f)):
            if type(node) in CONNECTIVES and is_large(node):
                values[node] = CONNECTIVES[type(node)](*(values[c] for c in node.children))
            elif not node.children and is_large(node):
                values[node] = atom_under(self.graphs, node, assignment)
            else:
                names, table = tables.table(node, self._unpacked(run(self.bits(node))))
                values[node] = table[(0, *(assignment[name] for name in names))]
        shape = np.broadcast_shapes(*map(np.shape, assignment.values()))
        return np.broadcast_to(values[formula], shape)

    def stages(self, fixpoint: Fixpoint) -> Ints:
        """How often the body is applied until each world enters `mu X`, or leaves `nu X`.

        It is 0 for a world that never does.

        >>> chain = KripkeModel({0: [], 1: [], 2: "p", 3: []}, [(0, 1), (1, 2), (2, 3)])
        >>> Evaluator(chain).stages(parse("mu X. p | <>X")).tolist()
        [3, 2, 1, 0]
        """
        self._check(fixpoint, [WORLD])
        inputs = {part: run(self.evaluate(part)) for part in inputs_of(fixpoint)}
        network = Network(fixpoint, inputs, self.graphs, self)
        if network.is_linear:
            run(network.solve())
            return network.stages()
        name, stages = fixpoint.variable, np.zeros(self.graphs.size, dtype=np.int64)
        current = np.full(len(stages), not isinstance(fixpoint, Mu))
        while True:
            following = self(substitute(fixpoint.body, name, Given(name, current, self.graphs)))
            if np.array_equal(following, current):
                return stages
            stages[following != current] = stages.max() + 1
            current = following

    def evaluate(self, formula: Formula) -> Nested[Mask]:
        """The computation behind a call, for `run`. It takes the formula to be well formed."""
        return unpack((yield from self.bits(formula)), self._size)

    def bits(self, formula: Formula) -> Nested[Bits]:
        """The same, packed. The result is shared, so do not change it."""
        plan, values = self._plan(formula, None)
        tables = None
        if self._is_model and any(_needs_tables(item) for item in plan if item not in values):
            if not self.graphs.size:
                return np.zeros(0, dtype=np.uint8)
            groups = list(batches(self.graphs, plan))  # type: ignore[arg-type]
            if len(groups[0]) < len(self.graphs.offsets) - 1:
                return pack((yield from self._in_batches(formula, groups)))
            tables = self._tables
            plan, values = self._plan(formula, tables)
        # A value is dropped after its last use, so a deep formula on a large model stays small.
        last_use = {part: item for item, parts in plan.items() for part in parts}
        for item, parts in plan.items():
            if item in values:
                continue
            checkpoint()
            operands = list(map(values.__getitem__, parts))
            if tables is not None and _needs_tables(item):
                value = tables.step(item, parts, list(map(self._unpacked, operands)))
                value = (yield value) if isinstance(value, GeneratorType) else value
                values[item] = value if isinstance(value, Table) else pack(value)
            else:
                value = self._step(item, parts, operands)  # type: ignore[arg-type]
                values[item] = pack((yield value)) if isinstance(value, GeneratorType) else value
            if isinstance(item, _COSTLY) or (type(item) is Packed and not item.formula.children):
                self.remember(item, values[item])
            for part in parts:
                if last_use[part] == item:
                    values.pop(part, None)
        result: Bits = values[formula]
        return result

    def neighborhoods(self, relation: Relation) -> Neighborhoods:
        if (sets := self._prepared.get(relation) or self._listed.get(relation)) is None:
            sets = Neighborhoods(*self._structure.neighborhoods(relation))
            self._prepared.keep(relation, sets, self._bytes_for(sets))
        return sets

    def _bytes_for(self, sets: Neighborhoods) -> int:
        """There may be thousands of relations. A few are kept, however large they are."""
        return min(100 * self._size + 8 * len(sets.members) + 1000, PREPARED_BYTES // 4)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.graphs, _evaluate_on)

    def _unpacked(self, value: Bits | Table) -> Mask | Table:
        return value if isinstance(value, Table) else unpack(value, self._size)

    def _check(self, formula: Formula, assigned: Iterable[str]) -> None:
        if self._is_model:
            check_closed(formula, assigned)
            if self.graphs.model.has_named_edges and formula not in self.recent:
                check_relations(self.graphs.model, formula.relations)

    def _plan(
        self, formula: Formula, tables: Tables | None
    ) -> tuple[dict[_Item, Sequence[_Item]], dict[_Item, Any]]:
        """What is to be computed from what, in order; and the values that are known already."""
        known: dict[_Item, Any] = {}

        def parts(item: _Item) -> Sequence[_Item]:
            if item in self.recent:
                known[item] = self.recent[item]
                return ()
            if tables is not None and _needs_tables(item):
                return tables.parts(item)
            assert isinstance(item, Formula)
            if not isinstance(item, _COSTLY):
                return item.children
            if isinstance(item, Fixpoint):
                return inputs_of(item)
            if isinstance(item, Announcement):
                return item.children[:1]
            if not isinstance(term := item.relation, Term) or term in self._listed:
                return item.children
            if self._is_model and not is_first_order(item):
                self._count_search(term)
                stepwise = in_single_steps(item)
                return item.children if stepwise is None else [stepwise]
            return item.children

        return dependencies(formula, parts), known

    def _count_search(self, term: Term) -> None:
        """A deep formula gains by listing a term's neighborhoods, as counts can be updated."""
        self._searches[term] += 1
        if self._searches[term] != SEARCHES_BEFORE_LISTING or is_single_step(term):
            return
        if sum(map(self._bytes_for, self._listed.values())) < self._room:
            with suppress(LimitError):
                self._listed[term] = Neighborhoods(*self.graphs.paths(term).few_neighborhoods())

    def _step(
        self, node: Formula, parts: Sequence[Formula], operands: list[Bits]
    ) -> Bits | Nested[Mask]:
        """The value of a formula from those of its parts, or a computation of it."""
        if (connective := CONNECTIVES.get(type(node))) is not None:
            value: Bits = connective(*operands)
            return value
        match node:
            case Modality():  # whose part may be the same in single steps
                return self._quantify(node, operands) if parts is node.children else operands[0]
            case Constant():
                return pack(np.full(self._size, node.value))
            case Fixpoint():
                inputs = {f: unpack(o, self._size) for f, o in zip(parts, operands, strict=True)}
                return Network(node, inputs, self.graphs, self).solve()
            case Announcement():
                return self._announce(node, unpack(operands[0], self._size))
        return pack(self._structure.atom_everywhere(node))

    def _quantify(self, node: Modality, values: list[Bits]) -> Bits:
        sets, is_box = self.neighborhoods(node.relation), isinstance(node, Box)
        before = sets.passes
        answers = sets.quantify(node.quantifier, [~values[0]] if is_box else values, self._size)
        self.passes += sets.passes - before
        if self.passes > self.most_passes:
            raise OutOfPasses
        return ~answers if is_box else answers

    def _announce(self, node: Announcement, news: Mask) -> Nested[Mask]:
        holds = np.full(len(news), isinstance(node, AnnouncedBox))
        after = self if news.all() else Evaluator(self.graphs.restricted(news))
        holds[news] = yield after.evaluate(node.children[1])
        return holds

    def _in_batches(self, formula: Formula, groups: list[Ints]) -> Nested[Mask]:
        if self._batches[0] != (sizes := list(map(len, groups))):
            parts = map(self.graphs.selected, groups)
            self._batches = sizes, [(Evaluator(g, g.size / self.graphs.size), w) for g, w in parts]
        holds = np.empty(self.graphs.size, dtype=bool)
        for evaluator, worlds in self._batches[1]:
            holds[worlds] = yield evaluator.evaluate(formula)
        return holds

    def remember(self, node: _Item, value: Bits | Table) -> None:
        size = (value.values if isinstance(value, Table) else value).nbytes
        self.recent.keep(node, value, size + 200)


def _needs_tables(item: _Item) -> bool:
    return isinstance(item, Packed) or is_first_order(item)


def _evaluate_on(graphs: Graphs, formula: Formula) -> Nested[Mask]:
    return Evaluator(graphs).evaluate(formula)
