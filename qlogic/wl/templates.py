"""Writes the formulas of many parts, where each is a conjunction of one of few shapes.

No formula is built but one of each shape, over stand-ins for the parts that it mentions. Its text
is a template for all the others. A formula that is too large to be written out in full gets a
`let` for itself and for each part within it that is not tiny.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qlogic.logic import TRUE, And, Equal, Formula, Not, Prop, printing
from qlogic.model.arrays import Ints, offsets_of, ranges
from qlogic.progress import checkpoint
from qlogic.wl.rows import Ragged, Rows, add_rows
from qlogic.wl.tally import first_with_each

if TYPE_CHECKING:
    from scipy.sparse import csr_array

__all__ = ["Batch", "Shape", "Texts", "distinct_rows"]

# From the formulas of the parts that a part mentions, to its conjuncts.
Shape = Callable[[Sequence[Formula]], list[Formula]]

BLOCK = 2_000_000  # definitions that are gathered at a time

# All that a text's surroundings depend on: whether it is `true`, and whether it needs parentheses
# under a modality, as a conjunction or an equation does.
_TRUE, _TIGHT, _LOOSE = range(3)
_MARK = "\0"  # no formula's text has one


class Batch(NamedTuple):
    """`parts[i]` has the shape `shape(shapes[i])`, over the parts in row i of `mentions`."""

    parts: Ints
    shapes: Ints
    mentions: Ragged
    shape: Callable[[int], Shape]

    def rows(self, chosen: np.ndarray) -> "Batch":
        starts, lengths = self.mentions.starts[:-1][chosen], np.diff(self.mentions.starts)[chosen]
        mentions = Ragged(offsets_of(lengths), self.mentions.data[ranges(starts, lengths)])
        return Batch(self.parts[chosen], self.shapes[chosen], mentions, self.shape)


class _StandIn(Prop):
    __slots__ = ()


class _Template(NamedTuple):
    text: str  # for `str.format`
    form: int
    size: int  # without the mentioned parts
    uses: list[int]  # of each of those


class _Spelling(NamedTuple):
    """How each part is written where another mentions it."""

    texts: np.ndarray
    forms: Ints

    @classmethod
    def empty(cls, count: int) -> "_Spelling":
        return cls(np.empty(count, dtype=object), np.full(count, _TIGHT, dtype=np.int8))


class Texts:
    """Of the `wanted` ones among so many parts. Part n has the name `stem` followed by n.

    A part mentions only parts with lower numbers, which are in earlier batches.
    """

    def __init__(self, batches: Sequence[Batch], wanted: Ints, count: int, stem: str) -> None:
        self._wanted, self._stem, self._printer = wanted, stem, printing.Printer()
        self._templates: dict[tuple[Shape, bytes], _Template] = {}
        self._stand_ins: list[tuple[Formula, Formula, Formula]] = []
        self._sizes = np.zeros(count, dtype=np.int64)  # counted up to where they are too large
        self._in_full = _Spelling.empty(count)
        for batch in batches:
            self._write_in_full(batch)
        self._is_large = self._sizes > printing.PLAIN_SIZE
        self._is_named = (self._sizes >= printing.SHARED_SIZE) | self._is_large
        self._definitions = np.empty(count, dtype=object)
        self._at_most = np.zeros(count, dtype=np.int64)  # so many definitions does each need
        self._named_in = self._define(batches)

    def __iter__(self) -> Iterator[str]:
        costs = np.cumsum(self._at_most[self._wanted]) // BLOCK
        for parts in np.split(self._wanted, np.flatnonzero(np.diff(costs)) + 1):
            is_large = self._is_large[parts]
            with_lets = self._with_lets(parts[is_large])
            for large, text in zip(is_large.tolist(), self._in_full.texts[parts], strict=True):
                yield next(with_lets) if large else text

    def _write_in_full(self, batch: Batch) -> None:
        """Find the sizes, and write the parts that are small enough."""
        templates, numbers = self._templates_of(batch, self._in_full)
        first_use = offsets_of([len(template.uses) for template in templates])
        uses = np.fromiter(itertools.chain.from_iterable(t.uses for t in templates), np.int64)
        starts, mentioned = batch.mentions
        uses = uses[ranges(first_use[numbers], np.diff(starts))]
        sizes = np.array([template.size for template in templates], dtype=np.int64)[numbers]
        sizes += np.diff(offsets_of(uses * self._sizes[mentioned])[starts])
        self._sizes[batch.parts] = np.minimum(sizes, printing.PLAIN_SIZE + 1)
        self._in_full.forms[batch.parts] = np.array([t.form for t in templates], np.int8)[numbers]
        is_small = sizes <= printing.PLAIN_SIZE
        texts = _filled(templates, numbers[is_small], batch.rows(is_small), self._in_full)
        self._in_full.texts[batch.parts[is_small]] = texts

    def _define(self, batches: Sequence[Batch]) -> "csr_array":
        """Write the definitions that the large parts need, and return which names are in each."""
        from scipy.sparse import csr_array

        count, is_needed, needed = len(self._sizes), np.zeros_like(self._is_large), list[Batch]()
        is_needed[self._wanted] = self._is_large[self._wanted]
        for batch in reversed(batches):
            needed.append(batch.rows(is_needed[batch.parts] & self._is_named[batch.parts]))
            is_needed[needed[-1].mentions.data] = True
        spelling, nothing = _Spelling(*map(np.copy, self._in_full)), np.zeros(0, dtype=np.int32)
        users, used = [nothing], [nothing]
        for batch in reversed(needed):
            names = [f"{self._stem}{part}" for part in batch.parts.tolist()]
            texts = _filled(*self._templates_of(batch, spelling), batch, spelling)
            self._definitions[batch.parts] = list(map("let {} = {} in ".format, names, texts))
            spelling.texts[batch.parts], spelling.forms[batch.parts] = names, _TIGHT
            starts, mentioned = batch.mentions
            below = np.diff(offsets_of(self._at_most[mentioned])[starts])
            self._at_most[batch.parts] = np.minimum(1 + below, count)
            users.append(np.repeat(batch.parts, np.diff(starts))[self._is_named[mentioned]])
            used.append(mentioned[self._is_named[mentioned]])
        pairs = np.concatenate(users, dtype=np.int32), np.concatenate(used, dtype=np.int32)
        return csr_array((np.ones(len(pairs[0]), dtype=bool), pairs), shape=(count, count))

    def _with_lets(self, parts: Ints) -> Iterator[str]:
        needs = further = self._named_in[parts]
        while (further := further @ self._named_in).nnz:
            needs = needs + further
        needs.sort_indices()
        definitions, starts = self._definitions[needs.indices].tolist(), needs.indptr.tolist()
        for part, (start, end) in zip(parts.tolist(), itertools.pairwise(starts), strict=True):
            yield "".join([*definitions[start:end], self._definitions[part], f"{self._stem}{part}"])

    def _templates_of(self, batch: Batch, spelling: _Spelling) -> tuple[list[_Template], Ints]:
        """The distinct templates of a batch, and which one each part has."""
        starts, forms = batch.mentions.starts, spelling.forms[batch.mentions.data]
        keys = np.insert(forms.astype(np.int64), starts[:-1], batch.shapes)
        numbers, firsts = distinct_rows(Ragged(starts + np.arange(len(starts)), keys))
        templates = []
        for first in firsts.tolist():
            key = (
                batch.shape(batch.shapes[first]),
                forms[starts[first] : starts[first + 1]].tobytes(),
            )
            templates.append(self._templates.get(key) or self._template(*key))
        return templates, numbers

    def _template(self, shape: Shape, forms: bytes) -> _Template:
        checkpoint()
        for place in range(len(self._stand_ins), len(forms)):
            tight = _StandIn(str(place))
            self._stand_ins.append((TRUE, tight, tight & tight))
            self._printer.texts |= dict.fromkeys([tight, tight & tight], f"{_MARK}{place}{_MARK}")
        mentioned = [self._stand_ins[place][form] for place, form in enumerate(forms)]
        conjuncts = shape(mentioned) or [TRUE]
        text = self._printer.conjunction_text(conjuncts).replace("{", "{{").replace("}", "}}")
        pieces, uses = text.split(_MARK), [0] * len(forms)
        size = sum(conjunct.size + 1 for conjunct in conjuncts) - 1
        for place in map(int, pieces[1::2]):
            uses[place] += 1
            size -= mentioned[place].size
        pieces[1::2] = map("{{{}}}".format, pieces[1::2])
        first = conjuncts[0].children[0] if isinstance(conjuncts[0], Not) else conjuncts[0]
        is_loose = len(conjuncts) > 1 or isinstance(conjuncts[0], And) or isinstance(first, Equal)
        form = _LOOSE if is_loose else _TRUE if conjuncts[0] is TRUE else _TIGHT
        self._templates[shape, forms] = _Template("".join(pieces), form, size, uses)
        return self._templates[shape, forms]


def distinct_rows(rows: Ragged) -> tuple[Ints, Ints]:
    """Numbers the rows as they first occur, and gives the first with each number."""
    numbers = add_rows(Rows.empty(rows.size, len(rows.data)), rows)
    return numbers, first_with_each(numbers)


def _filled(
    templates: Sequence[_Template], numbers: Ints, batch: Batch, spelling: _Spelling
) -> list[str]:
    checkpoint()
    fills, texts = [t.text.format for t in templates], spelling.texts[batch.mentions.data].tolist()
    spans = itertools.pairwise(batch.mentions.starts.tolist())
    return [fills[n](*texts[a:b]) for n, (a, b) in zip(numbers.tolist(), spans, strict=True)]
