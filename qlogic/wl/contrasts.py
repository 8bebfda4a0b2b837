"""What sets a type apart from its siblings, the other types that refine the same one.

This is for the types that a logic cannot describe, or not briefly. Sets of siblings are bits.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.logic import TRUE, Diamond, Formula, Logic, Not, Quantifier, Relation
from qlogic.model.arrays import Ints, offsets_of
from qlogic.wl.cuts import Counts, CutFinder
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.descriptions import argument_of
from qlogic.wl.templates import Shape
from qlogic.wl.type_table import TypeTable

__all__ = ["Contrasts"]

# In each relation where a type has neighbors, how many it has of each kind.
_Neighbors = Mapping[Relation, Mapping[int, int]]
# The Venn cell of each of some kinds, and last that of all other worlds.
_Cells = tuple[int, ...]
# A modal formula, with the kinds that it mentions.
_Question = tuple[Quantifier, Relation, tuple[int, ...], _Cells]
# One without its kinds, and with an answer.
_Statement = tuple[Quantifier, Relation, _Cells, bool]
# What tells two count vectors apart: the places of the kinds to mention, and the first's answer.
_Cut = tuple[Quantifier, list[int], _Cells, bool]

_NOBODY: Mapping[int, int] = {}


class Contrasts:
    """A type's formula is its parent's, and answers that each sibling differs from somewhere.

    So it holds at all worlds of the type, and in the training graphs at no others.
    """

    def __init__(self, logic: Logic, table: TypeTable) -> None:
        self._table, self._finder = table, CutFinder(logic, table.max_degree)
        self._relations = [*table.own_relations, *table.shared_relations]
        self._cut, self._siblings = functools.cache(self._find_cut), functools.cache(self._children)
        self._by_parent = functools.cache(self._sorted_by_parent)
        self._shape = functools.cache(functools.partial)

    def outline(self, depth: int, color: int) -> tuple[Shape, list[int]]:
        """The shape of the formula, and the types of one depth less that it mentions."""
        parent = self._table.examples[depth - 1].own.parent.item(color)
        mentions, statements, starts = [parent], [], self._by_parent(depth)[1]
        if starts[parent + 1] - starts[parent] == 1:
            return self._shape(_conjuncts, ()), mentions
        colors, siblings = self._siblings(depth, parent)
        for (quantifier, relation, kinds, cells), answer in siblings.answers(colors[color]):
            mentions += kinds
            statements.append((quantifier, relation, cells, answer))
        return self._shape(_conjuncts, tuple(statements)), mentions

    def _children(self, depth: int, parent: int) -> "tuple[dict[int, int], _Siblings]":
        """The types that refine one: the place of each, and all of them."""
        own, shared, links = self._table.examples[depth - 1]
        order, starts = self._by_parent(depth)
        colors = order[starts[parent] : starts[parent + 1]].tolist()
        neighbors = [own.neighbors(color, self._relations) for color in colors]
        of_shared = functools.cache(lambda row: shared.neighbors(row, self._relations))
        for each, rows in zip(neighbors, links[colors].tolist(), strict=True):
            for row in rows:
                each |= of_shared(row)
        return {color: i for i, color in enumerate(colors)}, _Siblings(neighbors, self._cut)

    def _sorted_by_parent(self, depth: int) -> tuple[Ints, list[int]]:
        parents = self._table.examples[depth - 1].own.parent
        return np.argsort(parents, kind="stable"), offsets_of(np.bincount(parents)).tolist()

    def _find_cut(self, first: Counts, second: Counts) -> _Cut | None:
        """The last count of each is that of all other kinds."""
        try:
            cut = next(self._finder.any_cuts(first, second), None)
        except DiagramTooLarge as error:
            raise error.at("a world of the training data") from None
        if cut is None:
            return None
        cells = [0] * len(first)
        for i, (inside, _) in enumerate(cut.arguments):
            for place in inside:
                cells[place] |= 1 << i
        places = [place for place, cell in enumerate(cells) if cell != cells[-1]]
        return cut.quantifier, places, tuple(cells[i] for i in [*places, -1]), cut.at_first


def _conjuncts(statements: Sequence[_Statement], mentioned: Sequence[Formula]) -> list[Formula]:
    kinds = iter(mentioned)
    conjuncts = [next(kinds)]
    for quantifier, relation, cells, answer in statements:
        own = list(itertools.islice(kinds, len(cells) - 1))
        arguments = [argument_of(own, [c >> i & 1 for c in cells]) for i in range(quantifier.width)]
        said = Diamond(quantifier, *arguments, relation=relation)
        conjuncts.append(said if answer else Not(said))
    return [conjunct for conjunct in conjuncts if conjunct is not TRUE]


class _Siblings:
    """`cut` finds how the logic tells two count vectors apart, if it does."""

    def __init__(
        self, neighbors: Sequence[_Neighbors], cut: Callable[[Counts, Counts], _Cut | None]
    ) -> None:
        self._neighbors, self._cut = neighbors, cut
        self._all = (1 << len(neighbors)) - 1
        self._with_kind = defaultdict[tuple[Relation, int], list[tuple[int, int]]](list)
        for sibling, of_sibling in enumerate(neighbors):
            for relation, counts in of_sibling.items():
                for kind, count in counts.items():
                    self._with_kind[relation, kind].append((sibling, count))
        self._by_degree = functools.cache(self._grouped_by_degree)
        self._saying_yes = functools.cache(self._ask_all)

    def answers(self, sibling: int) -> list[tuple[_Question, bool]]:
        """Questions with this sibling's answers. Every other one differs in some of them."""
        rivals, asked = self._all ^ 1 << sibling, []
        while rivals:
            rival = rivals.bit_length() - 1
            question, answer = self._question(self._neighbors[sibling], self._neighbors[rival])
            alike = self._saying_yes(question) if answer else ~self._saying_yes(question)
            if alike >> rival & 1 or not alike >> sibling & 1:
                raise SelfCheckError(f"{question[0]} does not tell two types apart")
            asked.append((question, answer, rivals, alike))
            rivals &= alike
        needed, left_by_later = [], self._all
        for question, answer, left_by_earlier, alike in reversed(asked):
            if left_by_earlier & left_by_later:
                needed.append((question, answer))
                left_by_later &= alike
        return needed[::-1]

    def _question(self, own: _Neighbors, other: _Neighbors) -> tuple[_Question, bool]:
        """If possible one about our own kinds alone, since few rivals have those."""
        for names_theirs, relation in itertools.product((False, True), {**own, **other}):
            ours, theirs = own.get(relation, _NOBODY), other.get(relation, _NOBODY)
            named = {**ours, **theirs} if names_theirs else ours
            # In order of their counts, so that the same cuts are asked for again and again.
            columns = sorted([(ours.get(kind, 0), theirs.get(kind, 0), kind) for kind in named])
            first, second, kinds = zip(*columns, strict=True) if columns else ((), (), ())
            if cut := self._cut((*first, 0), (*second, sum(theirs.values()) - sum(second))):
                quantifier, places, cells, answer = cut
                return (quantifier, relation, tuple([kinds[i] for i in places]), cells), answer
        raise SelfCheckError("two types differ, but no quantifier tells them apart")

    def _ask_all(self, question: _Question) -> int:
        """Those that say yes. The degree alone decides for one without any of the kinds."""
        quantifier, relation, kinds, (*cells, others) = question
        degrees, by_degree = self._by_degree(relation)
        plain = {n: [n * (c == others) for c in range(2**quantifier.width)] for n in by_degree}
        sizes: dict[int, list[int]] = {}
        for kind, cell in zip(kinds, cells, strict=True):
            for sibling, count in self._with_kind[relation, kind]:
                own = sizes.get(sibling) or sizes.setdefault(sibling, plain[degrees[sibling]][:])
                own[others], own[cell] = own[others] - count, own[cell] + count
        usual = {degree: quantifier.holds(own) for degree, own in plain.items()}
        unusual = (i for i, own in sizes.items() if quantifier.holds(own) != usual[degrees[i]])
        return sum(by_degree[n] for n in usual if usual[n]) ^ sum(1 << i for i in unusual)

    def _grouped_by_degree(self, relation: Relation) -> tuple[list[int], dict[int, int]]:
        """Each one's number of neighbors in a relation, and those with each number."""
        degrees = [sum(each.get(relation, _NOBODY).values()) for each in self._neighbors]
        groups = defaultdict[int, int](int)
        for sibling, degree in enumerate(degrees):
            groups[degree] |= 1 << sibling
        return degrees, groups
