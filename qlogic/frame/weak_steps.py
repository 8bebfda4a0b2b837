"""Weak steps: along h*, and along h*;a;h* for each visible a, where h is any hidden relation."""

from collections.abc import Iterator, Sequence

import numpy as np

from qlogic.frame.matrices import matrix_of, product, strong_components
from qlogic.frame.neighborhoods import Adjacency, Block, check_members
from qlogic.frame.terms import Sets, TermSets
from qlogic.logic import Composition, Converse, Relation, Scope, Star, Term, Union
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints, differences, run_bounds

__all__ = ["silently_equal", "weak_blocks"]

# A visible relation is shared if that makes it this many times smaller.
SHARING_GAIN = 4
_WHAT = "weak steps"


def weak_blocks(
    model: KripkeModel, hidden: Sequence[str], *, backward: bool, may_share: bool
) -> Iterator[Block]:
    """The weak relations, or their converses. All visible ones are found together."""
    silent = Star(Union.of_all(hidden))
    closure = TermSets(model, silent).along(silent, backward)
    assert closure.row_of is not None  # which is the identity if no row is shared

    def oriented(term: Term) -> Relation:
        return Converse(term) if backward else term

    def weakly(name: str | None) -> Relation:
        step = Scope.ANY_EDGE if name is None else name
        return oriented(Composition(silent, step, silent))

    yield closure.block(oriented(silent))

    rows = _visible_steps(model, hidden, closure, backward)
    names, size = model.relations, len(model.worlds)
    runs = run_bounds(rows.offsets, rows.relations)
    relation, length = rows.relations[runs[:-1]], differences(runs)
    sharers = np.bincount(closure.row_of)[rows.offsets.searchsorted(runs[:-1], side="right") - 1]
    as_own = np.bincount(relation, length * sharers, minlength=len(names))
    as_shared = np.bincount(relation, length, minlength=len(names)) + size
    is_shared = (as_own > SHARING_GAIN * as_shared) & may_share
    for number in is_shared.nonzero()[0]:
        alone = rows.where(np.flatnonzero(rows.relations == number))
        yield Block([weakly(names[number])], Adjacency.of(*alone[:2]), closure.row_of)
    is_own = (as_own > 0) & ~is_shared
    check_members(as_own[is_own].sum(), _WHAT)
    if is_shared.any():
        rows = rows.where(is_own[rows.relations].nonzero()[0])
    rows = Adjacency.of(*rows[:2], (is_own.cumsum(dtype=np.int32) - 1)[rows.relations])
    own = [weakly(names[number]) for number in is_own.nonzero()[0]]
    yield Block(own, rows if rows.size == size else rows.rows(closure.row_of))


def _visible_steps(
    model: KripkeModel, hidden: Sequence[str], closure: Sets, backward: bool
) -> Adjacency:
    """For each row of the closure h*, where a;h* leads from it, in each visible relation a."""
    edges, size, visible = model.adjacency, len(model.worlds), ~_is_hidden(model, hidden)
    sources, targets = edges.sources(), edges.targets
    sources, targets = (targets, sources) if backward else (sources, targets)
    component, count = closure.rows(), closure.matrix.size  # of hidden steps: each has a row
    # An arrival is a visible relation, with a component in which a step along it ends.
    keys = edges.relations[visible].astype(np.int64) << 32 | component[targets[visible]]
    arrivals, arrival = np.unique(keys, return_inverse=True)
    relations, ends = (arrivals >> 32).astype(np.int32), arrivals.astype(np.int32)
    rows = product(closure.matrix, matrix_of(sources[visible], arrival, size), len(arrivals), _WHAT)
    rows = matrix_of(rows.sources(), rows.targets, rows.size)  # sorted by relation
    # Hidden steps between components are followed from each row's arrivals in each relation.
    runs = run_bounds(rows.offsets, relations[rows.targets])
    between = matrix_of(component[sources[~visible]], component[targets[~visible]], count)
    after = product(Adjacency.of(runs, ends[rows.targets]), between, count, _WHAT, star=True)
    if count < size:
        after = product(after, matrix_of(component, np.arange(size), count), size, _WHAT)
    of_members = relations[rows.targets[runs[:-1]]].repeat(after.lengths())
    return Adjacency.of(after.offsets[runs.searchsorted(rows.offsets)], after.targets, of_members)


def silently_equal(model: KripkeModel, hidden: Sequence[str]) -> Ints:
    """Classes of worlds that are plainly weakly bisimilar, found in linear time.

    Two equally labeled worlds are, if hidden steps among such worlds lead from each to the other,
    or if the first can do nothing but take a hidden step to the second.
    """
    edges, labels = model.adjacency, model.labels.ids
    sources, targets = edges.sources(), edges.targets
    inert = _is_hidden(model, hidden) & (labels[sources] == labels[targets])
    forced = inert & (np.diff(edges.offsets) == 1)[sources]
    tails = np.concatenate([sources[inert], targets[forced]])
    heads = np.concatenate([targets[inert], sources[forced]])
    return strong_components(matrix_of(tails, heads, len(labels)))[1]


def _is_hidden(model: KripkeModel, hidden: Sequence[str]) -> Ints:
    """For each edge."""
    by_relation = np.array([name in hidden for name in model.relations], dtype=bool)
    return by_relation[model.adjacency.relations]
