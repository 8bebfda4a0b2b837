"""A formula's truth on finitely many worlds, as a circuit over their edges and propositions.

This is the semantics, with literals in the place of truth values. The search for a model leaves
both edges and propositions open, and validity on a frame only the propositions.
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from qlogic.lab.circuits import OFF, ON, Circuit, Literal, check_size
from qlogic.lab.thresholds import quantify
from qlogic.logic import (
    WORLD,
    And,
    AnnouncedBox,
    Announcement,
    Box,
    Composition,
    Constant,
    Converse,
    Edge,
    Equal,
    Fixpoint,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Nu,
    Or,
    Other,
    Predicate,
    Prop,
    Relation,
    Scope,
    SetVariable,
    Star,
    Union,
    Variable,
)
from qlogic.progress import checkpoint
from qlogic.recursion import drive

__all__ = ["Row", "Translation"]

# The worlds that may be in a set, each with the literal that says whether it is.
Row = dict[int, Literal]


class _Context(NamedTuple):
    """What a subformula's truth depends on, besides the world at hand. Sets go by number."""

    remaining: int  # the set of worlds that announcements have left
    variables: tuple[tuple[str, int], ...] = ()
    set_variables: tuple[tuple[str, int], ...] = ()

    def seen_by(self, formula: Formula) -> "_Context":
        """Without what the formula does not mention, so that it is translated once for all that."""
        if not self.variables and not self.set_variables:
            return self
        return _Context(
            self.remaining,
            tuple(pair for pair in self.variables if pair[0] in formula.free_variables),
            tuple(pair for pair in self.set_variables if pair[0] in formula.free_set_variables),
        )


_Question = tuple[Formula, int, _Context]
# Yields the subformulas that it needs, is sent their literals, and returns its own.
_Steps = Generator[_Question, Literal, Literal]


class Translation:
    """`edges[w][r]` is the row of w's successors in r. A proposition at a world is an input."""

    def __init__(self, circuit: Circuit, edges: Sequence[Mapping[str | None, Row]]) -> None:
        self._circuit, self._edges, self._worlds = circuit, edges, range(len(edges))
        self._propositions: dict[tuple[str, int], Literal] = {}
        self._known: dict[_Question, Literal] = {}
        self._sets: list[Sequence[Literal]] = [[ON] * len(edges)]
        self._rows: dict[tuple[Relation, int], list[Row]] = {}
        self._first_alike: dict[tuple[Relation, int], list[int]] = {}

    def holds(self, formula: Formula, world: int) -> Literal:
        """The literal that says that the formula is true at the world."""
        return drive(self._truth((formula, world, _Context(0))), self._truth, self._known)

    def labels(self, chosen: set[Literal]) -> list[frozenset[str]]:
        """The propositions of each world, when these inputs are the true ones."""
        labels: list[set[str]] = [set() for _ in self._worlds]
        for (name, world), literal in self._propositions.items():
            if literal in chosen:
                labels[world].add(name)
        return list(map(frozenset, labels))

    def _truth(self, question: _Question) -> _Steps:
        node, world, context = question
        if not node.children:
            return self._atom(node, world, context)
        match node:
            case Modality():
                return (yield from self._modality(node, world, context))
            case Fixpoint():
                return (yield from self._fixpoint(node, world, context))
            case Announcement():
                return (yield from self._announcement(node, world, context))
        left = yield node.children[0], world, context.seen_by(node.children[0])
        if isinstance(node, Not):
            return -left
        right = yield node.children[1], world, context.seen_by(node.children[1])
        match node:
            case And():
                return self._circuit.both(left, right)
            case Or():
                return self._circuit.any((left, right))
            case Implies():
                return self._circuit.any((-left, right))
        assert isinstance(node, Iff)
        return self._circuit.branch(left, right, -right)

    def _atom(self, node: Formula, world: int, context: _Context) -> Literal:
        value = {**dict(context.variables), WORLD: world}
        match node:
            case Prop():
                return self._proposition(node.name, world)
            case Predicate():
                return self._proposition(node.name, value[node.variable])
            case Edge():
                row = self._along(node.relation, 0)[value[node.source]]
                return row.get(value[node.target], OFF)
            case Equal():
                return ON if value[node.left] == value[node.right] else OFF
            case SetVariable():
                return self._sets[dict(context.set_variables)[node.name]][world]
        assert isinstance(node, Constant)
        return ON if node.value else OFF

    def _proposition(self, name: str, world: int) -> Literal:
        if (name, world) not in self._propositions:
            self._propositions[name, world] = self._circuit.input()
        return self._propositions[name, world]

    def _modality(self, node: Modality, world: int, context: _Context) -> _Steps:
        relation = node.relation
        row = self._along(relation, context.remaining)[world]
        if isinstance(relation, Variable) and relation.name != WORLD:
            places = [
                (world, context._replace(variables=_bound(context.variables, relation.name, v)))
                for v in row
            ]
        elif (first := self._first_with_row(relation, context.remaining, world)) != world:
            return (yield node, first, context)
        else:
            places = [(successor, context) for successor in row]
        check_size(len(self._known))
        sign = -1 if isinstance(node, Box) else 1
        arguments: list[list[Literal]] = [[] for _ in node.children]
        for child, literals in zip(node.children, arguments, strict=True):
            for at, inner in places:
                literals.append(sign * (yield child, at, inner.seen_by(child)))
        return sign * quantify(self._circuit, node.quantifier, list(row.values()), arguments)

    def _fixpoint(self, node: Fixpoint, world: int, context: _Context) -> _Steps:
        """Each round before the fixpoint adds or removes a world, so there are only so many."""
        stage: list[Literal] = [ON if isinstance(node, Nu) else OFF] * len(self._worlds)
        for _ in self._worlds:
            bound = _bound(context.set_variables, node.variable, self._numbered(stage))
            inner = context._replace(set_variables=bound)
            previous, stage = stage, (yield from self._everywhere(node.body, inner))
            if stage == previous:
                break
        self._known.update(((node, w, context), literal) for w, literal in enumerate(stage))
        return stage[world]

    def _announcement(self, node: Announcement, world: int, context: _Context) -> _Steps:
        news, claim = node.children
        true = yield from self._everywhere(news, context)
        left = list(map(self._circuit.both, self._sets[context.remaining], true))
        after = yield from self._everywhere(claim, context._replace(remaining=self._numbered(left)))
        vacuously = ON if isinstance(node, AnnouncedBox) else OFF
        for w in self._worlds:
            self._known[node, w, context] = self._circuit.branch(true[w], after[w], vacuously)
        return self._known[node, world, context]

    def _everywhere(
        self, node: Formula, context: _Context
    ) -> Generator[_Question, Literal, list[Literal]]:
        literals, context = [], context.seen_by(node)
        for world in self._worlds:
            literals.append((yield node, world, context))
        return literals

    def _numbered(self, worlds: Sequence[Literal]) -> int:
        self._sets.append(worlds)
        return len(self._sets) - 1

    def _first_with_row(self, relation: Relation, remaining: int, world: int) -> int:
        """Worlds that see the same worlds, as in a cluster, share the answer of the first."""
        if (relation, remaining) not in self._first_alike:
            rows = self._along(relation, remaining)
            contents = {id(row): row for row in rows}
            keys = {i: frozenset(row.items()) for i, row in contents.items()}
            first: dict[frozenset[tuple[int, Literal]], int] = {}
            alike = [first.setdefault(keys[id(row)], w) for w, row in enumerate(rows)]
            self._first_alike[relation, remaining] = alike
        return self._first_alike[relation, remaining][world]

    def _along(self, relation: Relation, remaining: int) -> list[Row]:
        """What the relation gives each world, among those that remain."""
        if (relation, remaining) not in self._rows:
            checkpoint()
            self._rows[relation, remaining] = self._term(relation, remaining)
        return self._rows[relation, remaining]

    def _term(self, term: Relation, remaining: int) -> list[Row]:
        match term:
            case Scope.ALL_WORLDS | Variable():
                return [dict(enumerate(self._sets[remaining]))] * len(self._worlds)
            case Scope.ANY_EDGE:
                return self._steps(lambda name: True, remaining)
            case Other():
                return self._steps(lambda name: name not in term.names, remaining)
            case Union():
                parts = [self._along(part, remaining) for part in term.parts]
                return list(map(self._union, zip(*parts, strict=True)))
            case Composition():
                return reduce(self._composed, (self._along(t, remaining) for t in term.parts))
            case Converse():
                rows: list[Row] = [{} for _ in self._worlds]
                for world, row in enumerate(self._along(term.of, remaining)):
                    for target, literal in row.items():
                        rows[target][world] = literal
                return rows
            case Star():
                return self._closure(self._along(term.of, remaining))
        return self._steps(lambda name: name == term, remaining)

    def _steps(self, follows: Callable[[str | None], bool], remaining: int) -> list[Row]:
        rows = [self._union(row for r, row in of.items() if follows(r)) for of in self._edges]
        if remaining == 0:
            return rows
        stays = self._sets[remaining]
        return [
            {v: self._circuit.all((edge, stays[w], stays[v])) for v, edge in row.items()}
            for w, row in enumerate(rows)
        ]

    def _composed(self, first: list[Row], second: list[Row]) -> list[Row]:
        rows, pairs = [], 0
        for row in first:
            rows.append(self._union(self._only_if(link, second[v]) for v, link in row.items()))
            check_size(pairs := pairs + len(rows[-1]))
        return rows

    def _closure(self, steps: list[Row]) -> list[Row]:
        """Warshall's algorithm: paths may pass through one more world each time."""
        check_size(len(steps) ** 2)
        rows = [{**row, world: ON} for world, row in enumerate(steps)]
        for via in self._worlds:
            for world, row in enumerate(rows):
                if via in row and via != world:
                    rows[world] = self._union([row, self._only_if(row[via], rows[via])])
        return rows

    def _only_if(self, link: Literal, row: Row) -> Row:
        return row if link == ON else {v: self._circuit.both(link, lit) for v, lit in row.items()}

    def _union(self, rows: Iterable[Row]) -> Row:
        checkpoint()
        united: Row = {}
        for row in rows:
            if not united:
                united = dict(row)
            for world, literal in row.items() - united.items():
                united[world] = self._circuit.any((united.get(world, OFF), literal))
        return united


def _bound(
    values: tuple[tuple[str, int], ...], name: str, value: int
) -> tuple[tuple[str, int], ...]:
    return tuple(sorted({**dict(values), name: value}.items()))
