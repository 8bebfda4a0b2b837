"""Lists formulas by size, keeping only the smallest for each extension.

Putting an equivalent part in the place of another changes nothing, so if no listed formula of a
size fits the examples, then none of that size does.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from qlogic.errors import LimitError
from qlogic.lab.quotient import Operator, Quotient, Truth
from qlogic.logic import And, Formula, Not, Or
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["FormulaPool"]

MAX_FORMULAS = 1_000_000
MAX_VALUES = 100_000_000  # truth values that are kept
BATCH_VALUES = 200_000  # and that are computed in one step

_Maker = Callable[..., Formula] | Operator
# One operator, the numbers of its operands in each of many formulas, and their extensions.
_Batch = tuple[_Maker, Sequence[Ints], Truth]


class FormulaPool:
    """The first `count` rows of `extensions`, `sizes` and `depths` describe formulas, by size.

    If the depth `is_bounded`, by the quotient's radius, a larger but shallower formula is kept too.
    """

    def __init__(self, quotient: Quotient, is_bounded: bool) -> None:
        self._quotient, self._is_bounded = quotient, is_bounded
        capacity = min(MAX_FORMULAS, MAX_VALUES // quotient.size)
        self.count = 0
        self.extensions: Truth = np.empty((capacity, quotient.size), dtype=bool)
        self.sizes, self.depths = np.empty((2, capacity), dtype=np.int32)
        self._makers: list[_Maker] = []
        self._operands: list[tuple[int, ...]] = []
        self._least_depth: dict[bytes, int] = {}
        self._of_size: dict[int, range] = {}
        self._narrow: dict[object, list[Operator]] = {}  # those of width 1, by relation
        self._wide: list[Operator] = []

    def grow(self, size: int) -> Iterator[Formula | None]:
        """Add the formulas of the next size, step by step. Each step yields one that fits, or None.

        It raises `LimitError` when the pool is full, and what is listed stays usable.
        """
        quotient, start = self._quotient, self.count
        if size == 2:
            self._choose_operators()
        for batch in self._batches(size):
            checkpoint()
            known = self.count
            self._add(size, *batch)
            new = self.extensions[known : self.count]
            fits = new[:, quotient.positives].all(axis=1) & ~new[:, quotient.negatives].any(axis=1)
            yield self.formula(known + int(fits.argmax())) if fits.any() else None
        self._of_size[size] = range(start, self.count)

    def formula(self, number: int) -> Formula:
        needed = [number]
        for part in needed:
            needed += self._operands[part]
        built: dict[int, Formula] = {}
        for part in sorted(needed):
            built[part] = self._makers[part](*(built[i] for i in self._operands[part]))
        return built[number]

    def _choose_operators(self) -> None:
        """Of modalities that have the same answers at all these worlds, the first will do."""
        quotient, tables = self._quotient, set()
        operators = list(quotient.operators())
        if sum(quotient.counter(each.relation).table_size for each in operators) > MAX_VALUES:
            raise LimitError(f"the modalities are past the limit of {MAX_VALUES:,} answers")
        for operator in operators:
            checkpoint()
            if operator.quantifier.width > 1:
                self._wide.append(operator)
                continue
            table = quotient.counter(operator.relation).table(operator)
            if (key := (operator.relation, table.tobytes())) not in tables:
                tables.add(key)
                self._narrow.setdefault(operator.relation, []).append(operator)

    def _batches(self, size: int) -> Iterator[_Batch]:
        quotient, known = self._quotient, self.extensions
        if size == 1:
            for atom, worlds in quotient.atoms.items():
                yield (lambda atom=atom: atom), [], quotient.truth(worlds)[None]
        for operators in self._narrow.values():
            counter = quotient.counter(operators[0].relation)
            for [part] in self._tuples([size - 1], counter.edge_count):
                places = counter.places + counter.count(known[part])
                yield from ((each, [part], counter.table(each)[places]) for each in operators)
        for [part] in self._tuples([size - 1]):
            yield Not, [part], ~known[part]
        for smaller in range(1, (size + 1) // 2):
            for left, right in self._tuples([smaller, size - 1 - smaller]):
                yield And, [left, right], known[left] & known[right]
                yield Or, [left, right], known[left] | known[right]
        for operator in self._wide:
            counter, width = quotient.counter(operator.relation), operator.quantifier.width
            for cuts in itertools.combinations(range(1, size - 1), width - 1):
                sizes = np.diff([0, *cuts, size - 1]).tolist()
                for parts in self._tuples(sizes, (quotient.size + counter.edge_count) << width):
                    yield operator, parts, counter.apply(operator, [known[i] for i in parts])

    def _tuples(self, sizes: list[int], cost: int = 0) -> Iterator[list[Ints]]:
        """All ways to pick a formula of each size, in batches. One takes `cost` more values."""
        levels = [self._of_size.get(size, range(0)) for size in sizes]
        shape = [len(level) for level in levels]
        total, step = math.prod(shape), 1 + BATCH_VALUES // (16 + self._quotient.size + cost)
        for start in range(0, total, step):
            picks = np.unravel_index(np.arange(start, min(start + step, total)), shape)
            yield [level.start + pick for level, pick in zip(levels, picks, strict=True)]

    def _add(self, size: int, maker: _Maker, parts: Sequence[Ints], extensions: Truth) -> None:
        depths = np.max([self.depths[part] for part in parts], axis=0) if parts else np.array([0])
        depths += isinstance(maker, Operator)
        packed = np.ascontiguousarray(np.packbits(extensions, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        least, too_deep, new = self._least_depth, self._quotient.radius + 1, []
        for row, (key, depth) in enumerate(zip(keys, depths.tolist(), strict=True)):
            if depth < least.get(key, too_deep):
                least[key] = depth if self._is_bounded else 0
                new.append(row)
        if (end := self.count + len(new)) > len(self.sizes):
            raise LimitError(f"the pool is past the limit of {len(self.sizes):,} formulas")
        rows = slice(self.count, end)
        self.extensions[rows], self.depths[rows] = extensions[new], depths[new]
        self.sizes[rows], self.count = size, end
        self._makers += [maker] * len(new)
        operands = zip(*(part[new].tolist() for part in parts), strict=True)
        self._operands += operands if parts else [()] * len(new)
