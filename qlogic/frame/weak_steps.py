"""Weak steps: along h*, and along h*;a;h* for each visible a, where h is any hidden relation."""

from collections.abc import Iterator, Sequence

import numpy as np

from qlogic.frame.neighborhoods import Adjacency, Block, check_members
from qlogic.frame.terms import TermSets, matrix_of, strong_components
from qlogic.logic import Composition, Converse, Relation, Scope, Star, Term, Union, relation_text
from qlogic.model import KripkeModel
from qlogic.model.arrays import Ints

__all__ = ["silently_equal", "weak_blocks"]

# A visible relation is shared if that makes it this many times smaller.
SHARING_GAIN = 4


def weak_blocks(
    model: KripkeModel, hidden: Sequence[str], *, backward: bool, may_share: bool
) -> Iterator[Block]:
    """The weak relations, or their converses. All visible ones take one product of matrices."""
    size = len(model.worlds)
    silent = Star(Union.of_all(hidden))
    terms = TermSets(model, silent)
    closure = terms.along(silent, backward)
    assert closure.row_of is not None

    def oriented(term: Term) -> Relation:
        return Converse(term) if backward else term

    def weakly(name: str | None) -> Relation:
        step = Scope.ANY_EDGE if name is None else name
        return oriented(Composition(silent, step, silent))

    yield closure.block(oriented(silent))

    edges = model.adjacency
    visible = ~_is_hidden(model, hidden)
    sources, targets = edges.sources()[visible], edges.targets[visible]
    sources, targets = (targets, sources) if backward else (sources, targets)
    # After the step a, the closure of its target. A column is a pair of a relation and a world.
    keys = edges.relations[visible].astype(np.int64) << 32 | closure.row_of[targets]
    arrivals, arrival_of_edge = np.unique(keys, return_inverse=True)
    sets = closure.block(silent).rows
    check_members(sets.lengths()[arrivals & 0xFFFFFFFF].sum(), f"@{relation_text(silent)}")
    after = sets.rows(arrivals & 0xFFFFFFFF)
    arrival = after.sources()
    columns, column = np.unique(arrivals[arrival] >> 32 << 32 | after.targets, return_inverse=True)
    steps = matrix_of(sources, arrival_of_edge, (size, len(arrivals)))
    onward = matrix_of(arrival, column, (len(arrivals), len(columns)))
    saturated = terms.product(terms.product(closure.matrix, steps), onward)
    saturated = saturated.tocsc().tocsr()  # sorts each row, so that a relation's entries adjoin
    entries = columns[saturated.indices]
    rows = Adjacency.of(saturated.indptr, entries & 0xFFFFFFFF, entries >> 32)

    count = len(edges.names)
    worlds_in_row = np.bincount(closure.row_of, minlength=rows.size)
    as_own = np.bincount(rows.relations, worlds_in_row[rows.sources()], minlength=count)
    as_shared = np.bincount(rows.relations, minlength=count) + size
    is_shared = (as_own > SHARING_GAIN * as_shared) & may_share
    for number in np.flatnonzero(is_shared):
        alone = rows.where(np.flatnonzero(rows.relations == number))
        yield Block([weakly(edges.names[number])], Adjacency.of(*alone[:2]), closure.row_of)
    is_own = (as_own > 0) & ~is_shared
    check_members(as_own[is_own].sum(), "weak steps")
    offsets, targets, numbers = rows.where(np.flatnonzero(is_own[rows.relations]))
    renumbered = Adjacency.of(offsets, targets, (np.cumsum(is_own) - 1)[numbers])
    own = [weakly(edges.names[number]) for number in np.flatnonzero(is_own)]
    yield Block(own, renumbered.rows(closure.row_of))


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
    return strong_components(matrix_of(tails, heads, (len(labels), len(labels))))[1]


def _is_hidden(model: KripkeModel, hidden: Sequence[str]) -> Ints:
    """For each edge."""
    by_relation = np.array([name in hidden for name in model.relations], dtype=bool)
    return by_relation[model.adjacency.relations]
