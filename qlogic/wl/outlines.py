"""The formulas of all types in a table, in outline: as shapes, and the parts that they mention.

A part is a type, or a type of shared neighborhoods. Parts are numbered by depth, and within one
depth the neighborhoods come first.
"""

import bisect
import functools
import itertools
import re
from collections.abc import Sequence

import numpy as np

from qlogic.logic import Formula, Logic, Relation, conjunction
from qlogic.model.arrays import Ints, encode, offsets_of
from qlogic.recursion import dependencies
from qlogic.wl.contrasts import Contrasts
from qlogic.wl.layers import Layer
from qlogic.wl.rows import Ragged
from qlogic.wl.templates import Batch, Shape, Texts, distinct_rows
from qlogic.wl.type_table import TypeTable
from qlogic.wl.wording import Language, Wording

__all__ = ["Outlines"]

_Outline = tuple[Shape, list[int]]  # and the parts that it mentions
_Counts = tuple[tuple[Relation, tuple[int, ...]], ...]


class Outlines:
    """A type is described in full if the logic can do so, and else set apart from its siblings."""

    def __init__(self, table: TypeTable, logic: Logic, language: Language) -> None:
        self._table, self._relations = table, [*table.own_relations, *table.shared_relations]
        self._wording = Wording(logic, language, table.own_relations if self._relations else [None])
        self._formulas: dict[int, Formula] = {}
        self._bound = functools.cache(functools.partial)  # so that equal shapes are one object

        labels = np.arange(len(table.atoms))
        nothing = Ragged(np.zeros(len(labels) + 1, dtype=np.int64), labels[:0])
        # The parts in runs, as they would be described in full; and where that is possible.
        self._runs = [Batch(labels, labels, nothing, self._shape_of_label)]
        self._is_described = [np.ones(len(labels), dtype=bool)]
        self._first_part, self._first_type = [0, len(labels)], [0]  # by run; by depth
        self._contrasts = Contrasts(logic, table)
        for own, shared, links in table.examples:
            labels = labels[own.parent]
            own, shared = (x._replace(color=x.color + self._first_type[-1]) for x in (own, shared))
            self._add_run(shared, np.zeros((len(shared.parent), 0), dtype=np.int64))
            self._first_type.append(self._first_part[-1])
            self._add_run(own, np.column_stack([labels, links + self._first_part[-2]]))
            self._is_described[-1] &= self._is_described[-2][links].all(axis=1)

    def formula(self, depth: int, color: int) -> Formula:
        known, outline = self._formulas, functools.cache(self._outline)
        root = self._first_type[depth] + color
        for part in dependencies(root, lambda part: () if part in known else outline(part)[1]):
            if part not in known:
                shape, mentions = outline(part)
                known[part] = conjunction(shape([known[each] for each in mentions]))
        return known[root]

    def texts(self, depths: Ints, colors: Ints) -> Texts:
        """A text of each `formula`. One that needs no `let` is the same as its `str`."""
        wanted = np.array(self._first_type)[depths] + colors
        is_needed, batches = np.zeros(self._first_part[-1], dtype=bool), list[Batch]()
        is_needed[wanted] = True
        for run, is_described in zip(self._runs[::-1], self._is_described[::-1], strict=True):
            needed = is_needed[run.parts]
            others = self._one_by_one(run.parts[needed & ~is_described])
            for batch in (run.rows(needed & is_described), others):
                is_needed[batch.mentions.data] = True
                batches += [batch] * bool(len(batch.parts))
        return Texts(batches[::-1], wanted, len(is_needed), self._stem())

    def _add_run(self, examples: Layer, wholes: Ints) -> None:
        """Parts with these neighbors. A type first mentions its label and shared neighborhoods."""
        count, width = wholes.shape
        heads = np.zeros(count, dtype=np.int64) if width else examples.parent
        uncolored = examples._replace(parent=heads, color=np.zeros_like(examples.color))
        shapes, firsts = distinct_rows(uncolored.tallies())

        @functools.cache
        def shape(number: int) -> Shape:
            neighbors = examples.neighbors(firsts[number], self._relations)
            counts = tuple((relation, tuple(n.values())) for relation, n in neighbors.items())
            if width:
                return self._bound(self._of_type, counts)
            relation = self._relations[heads[firsts[number]]]
            return self._bound(self._of_shared, relation, dict(counts).get(relation, ()))

        mentioned = np.insert(examples.color, examples.offsets[:-1].repeat(width), wholes.ravel())
        mentions = Ragged(examples.offsets + width * np.arange(count + 1), mentioned)
        self._runs.append(Batch(self._first_part[-1] + np.arange(count), shapes, mentions, shape))
        self._first_part.append(self._first_part[-1] + count)
        self._is_described.append(examples.has_at_most(self._wording.most_kinds))

    def _outline(self, part: int) -> _Outline:
        number = bisect.bisect(self._first_part, part) - 1
        run, row = self._runs[number], part - self._first_part[number]
        if self._is_described[number][row]:
            starts, mentioned = run.mentions
            return run.shape(run.shapes[row]), mentioned[starts[row] : starts[row + 1]].tolist()
        shape, types = self._contrasts.outline(depth := number // 2, row)
        return shape, [self._first_type[depth - 1] + each for each in types]

    def _one_by_one(self, parts: Ints) -> Batch:
        outlines = list(map(self._outline, parts.tolist()))
        numbers, shapes = encode(shape for shape, _ in outlines)
        mentioned = np.fromiter((part for _, each in outlines for part in each), dtype=np.int64)
        mentions = Ragged(offsets_of([len(each) for _, each in outlines]), mentioned)
        return Batch(parts, numbers, mentions, shapes.__getitem__)

    def _shape_of_label(self, label: int) -> Shape:
        return lambda _: self._wording.literals(self._table.atoms[label])

    def _of_type(self, counts: _Counts, mentioned: Sequence[Formula]) -> list[Formula]:
        label, *shared = mentioned[: 1 + len(self._table.shared_relations)]
        kinds = iter(mentioned[1 + len(shared) :])
        own = {relation: (list(itertools.islice(kinds, len(n))), n) for relation, n in counts}
        return self._wording.conjuncts(label, own, shared)

    def _of_shared(
        self, relation: Relation, counts: Sequence[int], kinds: Sequence[Formula]
    ) -> list[Formula]:
        return self._wording.describe(relation, kinds, counts)

    def _stem(self) -> str:
        """For the names of parts, which must not be those of propositions."""
        names = frozenset().union(*self._table.labels)
        taken = {found[1] for name in names if (found := re.fullmatch(r"(t+)\d+", name))}
        return next(stem for n in itertools.count(1) if (stem := "t" * n) not in taken)
