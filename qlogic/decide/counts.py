"""A model given by its counts: kinds of worlds, and how many of each kind a world sees."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from qlogic.errors import UndecidedError, counted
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
    Other,
    Prop,
    Relation,
    Scope,
    Union,
    relation_text,
)
from qlogic.logic.syntax import written_name
from qlogic.model import KripkeModel
from qlogic.model.arrays import encode, pack_edges, pack_labels
from qlogic.recursion import drive

__all__ = ["Counts", "Kind"]

_Question = tuple[Formula, int]


class Kind(NamedTuple):
    """Some `copies` of one world. Along r, each sees `sees[r][j]` worlds of kind j.

    Those are the first copies of j. Of its own kind, a world sees itself and the next ones, in a
    circle.
    """

    propositions: frozenset[str]
    copies: int
    sees: Mapping[str | None, Mapping[int, int]]


@dataclass(frozen=True)
class Counts:
    """A model as kinds of worlds. The start is the first world of kind 0.

    >>> many = Kind(frozenset("p"), 10**9, {})
    >>> print(Counts((Kind(frozenset(), 1, {None: {1: 10**9}}), many)))
    kind 0 (the start): 1 world with no proposition; sees 1,000,000,000 of kind 1
    kind 1: 1,000,000,000 worlds with p; each sees nothing
    """

    kinds: tuple[Kind, ...]

    @property
    def world_count(self) -> int:
        return sum(kind.copies for kind in self.kinds)

    @property
    def edge_count(self) -> int:
        return sum(k.copies * sum(seen.values()) for k in self.kinds for seen in k.sees.values())

    def model(self) -> KripkeModel:
        """The model written out, with the worlds w0, w1, .. and the start w0."""
        first = [0, *accumulate(kind.copies for kind in self.kinds)]
        sources: list[int] = []
        targets: list[int] = []
        relations: list[str | None] = []
        for i, kind in enumerate(self.kinds):
            for relation, seen in kind.sees.items():
                others = [first[j] + c for j, size in seen.items() if j != i for c in range(size)]
                for copy in range(kind.copies):
                    targets += others
                    targets += [first[i] + (copy + c) % kind.copies for c in range(seen.get(i, 0))]
                    sources += [first[i] + copy] * (len(targets) - len(sources))
                relations += [relation] * (len(targets) - len(relations))
        labels = encode(kind.propositions for kind in self.kinds for _ in range(kind.copies))
        tails, heads = np.array([sources, targets], dtype=np.int64)
        edges = pack_edges(first[-1], tails, heads, *encode(relations))
        names = tuple(f"w{i}" for i in range(first[-1]))
        return KripkeModel.from_packed(names, pack_labels(*labels), edges, "w0")

    def shrunk(self) -> "Counts":
        """The same kinds in few copies. It meets the same frame conditions.

        Those can tell one world from several, and otherwise only which of two sizes is larger.
        """
        sizes = [{1, 2, kind.copies} for kind in self.kinds]
        for kind in self.kinds:
            for seen in kind.sees.values():
                for j, size in seen.items():
                    sizes[j].add(size)
        rank = [{size: i for i, size in enumerate(sorted(used), 1)} for used in sizes]

        def ranked(seen: Mapping[int, int]) -> dict[int, int]:
            return {j: rank[j][size] for j, size in seen.items()}

        return Counts(
            tuple(
                Kind(propositions, rank[i][copies], {r: ranked(seen) for r, seen in sees.items()})
                for i, (propositions, copies, sees) in enumerate(self.kinds)
            )
        )

    def satisfies(self, formula: Formula) -> bool:
        """Whether the formula holds at the start, worked out from the counts alone.

        Copies of a world agree on modalities that go one step forward or are global. For any other
        this raises `UndecidedError`.
        """
        return drive(self._evaluate((formula, 0)), self._evaluate, {})

    def _evaluate(self, question: _Question) -> Generator[_Question, bool, bool]:
        node, place = question
        match node:
            case Constant():
                return node.value
            case Prop():
                return node.name in self.kinds[place].propositions
            case Modality():
                negated, cells = isinstance(node, Box), [0] * 2 ** len(node.children)
                for kind, size in self._successors(place, node.relation).items():
                    cell = 0
                    for i, argument in enumerate(node.children):
                        cell |= ((yield argument, kind) != negated) << i
                    cells[cell] += size
                return node.quantifier.holds(cells) != negated
            case Not():
                return not (yield node.children[0], place)
            case And():
                return (yield node.children[0], place) and (yield node.children[1], place)
            case Or():
                return (yield node.children[0], place) or (yield node.children[1], place)
            case Implies():
                return not (yield node.children[0], place) or (yield node.children[1], place)
            case Iff():
                return (yield node.children[0], place) == (yield node.children[1], place)
        raise self._unchecked()

    def _successors(self, place: int, relation: Relation) -> Mapping[int, int]:
        sees = self.kinds[place].sees
        parts: list[Relation]
        match relation:
            case None | str():
                return sees.get(relation, {})
            case Scope.ALL_WORLDS:
                return {i: kind.copies for i, kind in enumerate(self.kinds)}
            case Scope.ANY_EDGE:
                parts = list(sees)
            case Other():
                parts = [name for name in sees if name not in relation.names]
            case Union():
                parts = list(relation.parts)
            case _:
                raise self._unchecked()
        union: dict[int, int] = {}
        for part in parts:
            for kind, size in self._successors(place, part).items():
                union[kind] = max(size, union.get(kind, 0))
        return union

    def _unchecked(self) -> UndecidedError:
        return UndecidedError(
            f"unknown: a likely model has {counted(self.world_count, 'world')}, too many to write "
            "out, and this formula cannot be checked on its counts"
        )

    def to_json(self) -> list[dict[str, Any]]:
        """Each kind, with its propositions, its number of worlds, and what each of them sees."""
        return [
            {
                "propositions": sorted(kind.propositions),
                "worlds": kind.copies,
                "sees": [
                    {"relation": relation, "kind": j, "count": size}
                    for relation, seen in kind.sees.items()
                    for j, size in sorted(seen.items())
                ],
            }
            for kind in self.kinds
        ]

    def __str__(self) -> str:
        return "\n".join(_described(i, kind) for i, kind in enumerate(self.kinds))


def _described(place: int, kind: Kind) -> str:
    def group(j: int, size: int) -> str:
        if j != place:
            return f"{size:,} of kind {j}"
        return "itself" if size == 1 else f"itself and {size - 1:,} more of kind {j}"

    seen = [
        ", ".join(group(*pair) for pair in sorted(groups.items()))
        + ("" if relation is None else f" along {relation_text(relation)}")
        for relation, groups in kind.sees.items()
        if groups
    ]
    names = ", ".join(map(written_name, sorted(kind.propositions))) or "no proposition"
    return (
        f"kind {place}{'' if place else ' (the start)'}: {counted(kind.copies, 'world')} with "
        f"{names}; {'each ' * (kind.copies > 1)}sees {'; '.join(seen) or 'nothing'}"
    )
