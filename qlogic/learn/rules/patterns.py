"""Patterns, the formulas that rules count, and their truth on types in place of worlds.

A formula of the logic, of depth at most d, has one truth value on each type of depth d. So one
world stands for each type, and a search can try hundreds of formulas in one matrix product.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from qlogic.frame import Adjacency, Frame, frame_of
from qlogic.learn.rules.operators import Operators
from qlogic.learn.rules.products import by_count
from qlogic.logic import Formula, Logic, Prop, Relation, conjunction
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.wl import Vocabulary, count_table

__all__ = ["Batch", "Literal", "Pattern", "PatternSpace", "depth_of"]

MAX_ATOMS = 300
PROPOSITION = -1

Mask = NDArray[np.bool_]


class Literal(NamedTuple):
    """Operator `test` along a relation, applied to a body.

    If the relation is PROPOSITION, this is proposition `test // 2`, negated if `test` is odd.
    """

    relation: int
    test: int
    body: "Pattern" = ()


# A conjunction of literals, sorted.
Pattern: TypeAlias = tuple[Literal, ...]


class Batch(NamedTuple):
    """Pattern i is `make(i)`. It holds at `types[j]` iff `truth[j, i]`, and at no other type."""

    make: Callable[[int], Pattern]
    types: Ints
    truth: Mask


def depth_of(pattern: Pattern) -> int:
    return max((1 + depth_of(x.body) for x in pattern if x.relation != PROPOSITION), default=0)


class PatternSpace:
    """The patterns of a logic up to a depth, over the types of some graphs."""

    def __init__(self, graphs: GraphCollection, logic: Logic, depth: int) -> None:
        model, frame = graphs.union, frame_of(graphs, logic, uniform=True)
        vocabulary, colors = Vocabulary.learn(graphs, logic, depth)
        self.depth, self._sizes, self._relations = depth, vocabulary.sizes, frame.relations
        self.table = count_table(graphs.offsets, colors[-1:], self._sizes[-1:])
        examples = [np.unique(color, return_index=True)[1] for color in colors]
        self._labels = [model.labels.ids[worlds] for worlds in examples]
        self._names = sorted(frozenset().union(*model.labels.sets))
        self._has = [np.array([p in label for label in model.labels.sets]) for p in self._names]
        self._successors = {
            (d, number): _successor_counts(frame, relation, examples[d], colors[d - 1])
            for d in range(1, depth + 1)
            for number, relation in enumerate(self._relations)
        }
        degrees = {key: np.ravel(s.sum(axis=1)).astype(int) for key, s in self._successors.items()}
        self._operators = Operators(logic, np.unique(np.concatenate([[0], *degrees.values()])))
        self._starts = {
            key: self._operators.starts[n].astype(np.intp) for key, n in degrees.items()
        }
        self._known: dict[tuple[Literal, int], Mask] = {}
        self._places = lru_cache(maxsize=8)(self._places_of)  # operators are tried in a row
        self._atoms = [self._common_atoms(d, np.bincount(colors[d])) for d in range(depth + 1)]

    @property
    def choices(self) -> int:
        """How many ways there are to start a literal."""
        return 2 * len(self._names) + len(self._relations) * len(self._operators.operators)

    def length(self, pattern: Pattern) -> int:
        """The number of literals, where an exact count is the two that it is short for."""
        defined = self._operators.defined
        doubled = sum(x.relation != PROPOSITION and x.test in defined for x in pattern)
        return doubled + sum(1 + self.length(literal.body) for literal in pattern)

    def formula(self, pattern: Pattern) -> Formula:
        return conjunction(map(self._formula_of, pattern))

    def neighbors(self, pattern: Pattern) -> Iterator[Batch]:
        """The patterns with one literal more, less or changed, and those that lead to this one."""
        yield from self._extended(pattern, self.depth)
        others = list(dict.fromkeys([pattern, *self._edited(pattern)]))
        if depth_of(pattern) < self.depth:
            others += [(literal,) for literal in self._leading_to(pattern)]
        truth = np.column_stack([self._truth(other, self.depth) for other in others])
        types = np.flatnonzero(truth.any(axis=1))
        yield Batch(others.__getitem__, types, truth[types])
        self._known.clear()

    def _formula_of(self, literal: Literal) -> Formula:
        if literal.relation == PROPOSITION:
            proposition = Prop(self._names[literal.test // 2])
            return ~proposition if literal.test % 2 else proposition
        operator = self._operators.operators[literal.test]
        return operator.formula(self.formula(literal.body), self._relations[literal.relation])

    def _truth(self, pattern: Pattern, depth: int) -> Mask:
        truth = np.ones(self._sizes[depth], dtype=bool)
        for literal in pattern:
            if (literal, depth) not in self._known:
                self._known[literal, depth] = self._truth_of(literal, depth)
            truth &= self._known[literal, depth]
        return truth

    def _truth_of(self, literal: Literal, depth: int) -> Mask:
        relation, test, body = literal
        if relation == PROPOSITION:
            of_label: Mask = self._has[test // 2] ^ bool(test % 2)
            return of_label[self._labels[depth]]
        return self._operators.answers[test][self._places(depth, relation, body)]

    def _places_of(self, depth: int, relation: int, body: Pattern) -> Ints:
        """Where each type's answer is, among those of any operator that is applied to the body."""
        counts = self._successors[depth, relation] @ self._truth(body, depth - 1)
        places: Ints = self._starts[depth, relation] + counts
        return places

    def _leading_to(self, body: Pattern) -> list[Literal]:
        operators = range(len(self._operators.operators))
        return [Literal(r, test, body) for r in range(len(self._relations)) for test in operators]

    def _common_atoms(self, depth: int, worlds: Ints) -> tuple[list[Literal], Mask]:
        """The literals that a search adds: p, <Q>true, <Q>p and negations, if they part worlds."""
        atoms = [Literal(PROPOSITION, test) for test in range(2 * len(self._names))]
        if depth:
            bodies = [(), *((atom,) for atom in self._atoms_by_balance(atoms[::2], depth, worlds))]
            atoms += [literal for body in bodies for literal in self._leading_to(body)]
        atoms = self._atoms_by_balance(atoms, depth, worlds)
        truth = np.array([self._truth_of(atom, depth) for atom in atoms], dtype=bool)
        return atoms, np.ascontiguousarray(truth.reshape(len(atoms), self._sizes[depth]).T)

    def _atoms_by_balance(self, atoms: list[Literal], depth: int, worlds: Ints) -> list[Literal]:
        """Of literals with distinct truth values, those that part the worlds most evenly."""
        distinct: dict[bytes, tuple[int, Literal]] = {}
        total = int(worlds.sum())
        for atom in atoms:
            truth = self._truth_of(atom, depth)
            if 0 < (count := int(worlds @ truth)) < total:
                distinct.setdefault(np.packbits(truth).tobytes(), (min(count, total - count), atom))
        kept = {atom for _, atom in sorted(distinct.values(), reverse=True)[:MAX_ATOMS]}
        return [atom for atom in atoms if atom in kept]

    def _extended(self, pattern: Pattern, depth: int) -> Iterator[Batch]:
        """A batch for each conjunction in the pattern, with each atom added to it.

        A box is added with its body in one step, since with an empty body it says nothing.
        """
        atoms, truth = self._atoms[depth]
        types = np.flatnonzero(self._truth(pattern, depth))
        yield Batch(lambda i: _joined(pattern, atoms[i]), types, truth[types])
        if depth and self._operators.operators:
            bodies, of_bodies = self._atoms[depth - 1]
            alone = Batch(lambda i: (bodies[i],), np.arange(len(of_bodies)), of_bodies)
            for relation in range(len(self._relations)):
                box = Literal(relation, self._operators.first_negated)
                yield self._around(alone, box, pattern, depth)
        for literal in pattern:
            if literal.relation != PROPOSITION:
                for inner in self._extended(literal.body, depth - 1):
                    yield self._around(inner, literal, _without(pattern, literal), depth)

    def _around(self, inner: Batch, literal: Literal, rest: Pattern, depth: int) -> Batch:
        """The patterns `rest & literal`, with each of the inner patterns as the literal's body."""
        types, key = np.flatnonzero(self._truth(rest, depth)), (depth, literal.relation)
        answers, starts = self._operators.answers[literal.test], self._starts[key][types]
        truth = by_count(self._successors[key], types, inner.types, inner.truth, answers, starts)
        return Batch(lambda i: _joined(rest, literal._replace(body=inner.make(i))), types, truth)

    def _edited(self, pattern: Pattern) -> Iterator[Pattern]:
        for literal in pattern:
            yield (rest := _without(pattern, literal))
            if literal.relation != PROPOSITION:
                yield from (_joined(rest, other) for other in self._leading_to(literal.body))
                for body in self._edited(literal.body):
                    yield _joined(rest, literal._replace(body=body))


def _joined(pattern: Pattern, literal: Literal) -> Pattern:
    return tuple(sorted({*pattern, literal}))


def _without(pattern: Pattern, literal: Literal) -> Pattern:
    return tuple(other for other in pattern if other != literal)


def _successor_counts(frame: Frame, relation: Relation, worlds: Ints, colors: Ints) -> Any:
    """How many members of each color these worlds have in their neighborhoods of one relation."""
    offsets, members, shared = frame.neighborhoods(relation)
    entries = Adjacency.of(offsets, members).sources(), colors[members]
    ones, shape = np.ones(len(members), dtype=np.int32), (len(offsets) - 1, colors.max() + 1)
    counts = scipy.sparse.csr_matrix((ones, entries), shape=shape)
    return counts[worlds if shared is None else shared[worlds]]
