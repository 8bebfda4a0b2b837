"""Shortens a fitting formula by local search: one part at a time is built anew.

A part matters only at some worlds. Any formula that agrees with it there can take its place, and
one is sought as a chain `a | (b & (c | ..))` of known formulas, each of which settles some worlds.
"""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from qlogic.lab.formula_pool import FormulaPool
from qlogic.lab.quotient import Operator, Quotient, Truth
from qlogic.logic import FALSE, TRUE, And, Formula, Modality, Not, Or, simplify
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import checkpoint

__all__ = ["Rewriter"]

TRIAL_VALUES = 1_000_000  # the most truth values of the pool that one trial looks at
OWN_PARTS = 200  # and the most parts of the formula itself
VARIED_PARTS = 3  # parts that one trial varies
PATIENCE = 150  # trials without gain, after which the search steps back to a larger formula


# From the top down, each node above a place in a formula, and which of its children leads there.
_Path = list[tuple[Formula, int]]


class _Stock(NamedTuple):
    """Candidates for a chain's links, a row for each. Only those that are chosen get built."""

    values: Truth
    sizes: Ints
    formula: Callable[[int], Formula]


def _put(new: Formula, path: _Path) -> Formula:
    for node, i in reversed(path):
        new = node.with_children([*node.children[:i], new, *node.children[i + 1 :]])
    return new


class Rewriter:
    """The search. It is random but seeded, and draws on the pool as that grows."""

    def __init__(self, quotient: Quotient, pool: FormulaPool) -> None:
        self._quotient, self._pool = quotient, pool
        self._rng, self._noise = Random(0), np.random.default_rng(0)
        self._extensions: dict[Formula, Truth] = {}

    def trials(self, formula: Formula) -> Iterator[Formula]:
        """After each trial, without end, the smallest fitting formula so far."""
        best, fruitless = formula, 0
        while True:
            self._evaluate(formula)
            # To leave a dead end, a part may now and then be replaced by a larger one.
            is_stuck = fruitless > PATIENCE
            for rewritten in self._descend(formula, is_stuck):
                fruitless += 1
                if rewritten is not None:
                    fruitless = 0 if is_stuck or rewritten.size < formula.size else fruitless
                    formula, best = rewritten, min(best, rewritten, key=lambda f: f.size)
                yield best
            if fruitless > PATIENCE and not is_stuck and formula.size > best.size:
                formula = best

    def _evaluate(self, formula: Formula) -> None:
        known, self._extensions = self._extensions, {}
        for node in formula.subformulas():
            checkpoint()
            if node not in known:
                known[node] = self._quotient.evaluate(node, [known[c] for c in node.children])
            self._extensions[node] = known[node]

    def _descend(self, formula: Formula, is_stuck: bool) -> Iterator[Formula | None]:
        """Try the parts on a random branch, from the top, up to the first that can be replaced."""
        quotient = self._quotient
        node, depth = formula, quotient.radius
        matters = quotient.truth(quotient.positives + quotient.negatives)
        path: _Path = []
        while True:
            checkpoint()
            new = self._rebuilt(node, matters, depth, is_stuck)
            if new is not None and new is not node:
                yield simplify(_put(new, path))
                return
            yield None
            if node.size <= 2:
                return
            i = self._branch(node)
            path.append((node, i))
            matters = self._where_child_matters(node, i, matters)
            node, depth = node.children[i], depth - isinstance(node, Modality)

    def _where_child_matters(self, node: Formula, i: int, matters: Truth) -> Truth:
        """Worlds such that, if the child keeps its values there, the node does where it matters."""
        quotient, operands = self._quotient, [self._extensions[c] for c in node.children]
        if not isinstance(node, Modality):
            operands[i] = ~operands[i]
            changes: Truth = quotient.evaluate(node, operands) != self._extensions[node]
            return matters & changes
        worlds = np.flatnonzero(matters).tolist()
        predecessors: dict[int, list[tuple[int, int]]] = {}
        for world in worlds:
            for successor, weight in quotient.successors(world, node.relation):
                predecessors.setdefault(successor, []).append((world, weight))
        if len(operands) > 1:
            return quotient.truth(list(predecessors))
        # Let successors go, for as long as no count that they could bring about changes an answer.
        slack, kept = self._slack(node, worlds), []
        for successor in self._rng.sample(list(predecessors), len(predecessors)):
            room = slack[operands[0].item(successor)]
            if all(weight <= room[world] for world, weight in predecessors[successor]):
                for world, weight in predecessors[successor]:
                    room[world] -= weight
            else:
                kept.append(successor)
        return quotient.truth(kept)

    def _slack(self, node: Modality, worlds: list[int]) -> list[dict[int, int]]:
        """How far each world's count can rise, and how far it can fall, with the same answer."""
        counter = self._quotient.counter(node.relation)
        table = counter.table(Operator.of(node))
        places = (counter.places + counter.count(self._extensions[node.children[0]]))[worlds]
        runs = np.flatnonzero(np.concatenate([[True], table[1:] != table[:-1], [True]]))
        run = np.searchsorted(runs, places, side="right")
        rise, fall = runs[run] - 1 - places, places - runs[run - 1]
        return [dict(zip(worlds, room.tolist(), strict=True)) for room in (rise, fall)]

    def _rebuilt(self, node: Formula, matters: Truth, depth: int, is_stuck: bool) -> Formula | None:
        """A formula within this depth that agrees with the node where it matters."""
        worlds = np.flatnonzero(matters)
        wanted = self._extensions[node][worlds]
        if wanted.all() or not wanted.any():
            return TRUE if wanted.all() else FALSE
        parts = [f for f in node.subformulas() if f.size < min(node.size, 2**40)]
        stocks = [self._listed(worlds, depth), self._own(worlds, depth, is_stuck)]
        for part in self._rng.sample(parts or [node], min(len(parts), VARIED_PARTS)):
            stocks.append(self._variants(part, worlds, depth))
        values = np.ascontiguousarray(np.concatenate([stock.values for stock in stocks]).T)
        sizes = np.concatenate([stock.sizes for stock in stocks])
        limit = node.size + (node.size // 2 + 2) * is_stuck
        if not (chain := self._chain(values, sizes, wanted, limit)):
            return None
        starts, links = offsets_of([len(stock.sizes) for stock in stocks]), []
        for column, settles in chain:
            i = int(np.searchsorted(starts, column, side="right")) - 1
            links.append((stocks[i].formula(column - int(starts[i])), settles))
        formula = links.pop()[0]
        for link, settles in reversed(links):
            formula = Or(link, formula) if settles else And(link, formula)
        return formula

    def _smallest(self, most: int, depth: int) -> Ints:
        """Some of the pool's first formulas. A short list gives other chains than a long one."""
        count = int(min(self._pool.count, most) ** self._rng.uniform(0.5, 1))
        return np.flatnonzero(self._pool.depths[:count] <= depth)

    def _listed(self, worlds: Ints, depth: int) -> _Stock:
        pool, rows = self._pool, self._smallest(TRIAL_VALUES // len(worlds), depth)
        values = pool.extensions[: rows.max(initial=0) + 1].take(worlds, axis=1)[rows]
        return _Stock(values, pool.sizes[rows], lambda i: pool.formula(int(rows[i])))

    def _own(self, worlds: Ints, depth: int, is_stuck: bool) -> _Stock:
        """Parts of the whole formula, and their negations."""
        own = [f for f in self._extensions if f.depth <= depth and f.size < 2**40]
        own = self._rng.sample(own, min(len(own), OWN_PARTS // 10 if is_stuck else OWN_PARTS))
        values = np.array([self._extensions[f][worlds] for f in own], bool).reshape(-1, len(worlds))
        own += [Not(f) for f in own]
        sizes = np.array([f.size for f in own], dtype=np.int64)
        return _Stock(np.concatenate([values, ~values]), sizes, own.__getitem__)

    def _variants(self, part: Formula, worlds: Ints, depth: int) -> _Stock:
        """The part, with each of the smallest formulas put in, or joined on, at one place."""
        pool, place = self._pool, part
        path: _Path = []
        while place.children and self._rng.random() > 1 / place.size:
            path.append((place, self._branch(place)))
            place = place.children[path[-1][1]]
        above = sum(isinstance(node, Modality) for node, _ in path)
        most = TRIAL_VALUES // (VARIED_PARTS * self._quotient.size * (1 + above))
        rows, join = self._smallest(most, depth - above), self._rng.choice([None, And, Or])
        values, sizes = pool.extensions[rows], pool.sizes[rows].astype(np.int64) + part.size
        if join is not None:
            path.append((join(place, TRUE), 1))
        for node, i in reversed(path):
            checkpoint()
            operands = [
                values if j == i else self._extensions[c] for j, c in enumerate(node.children)
            ]
            values = self._quotient.evaluate(node, operands)
        sizes += -place.size if join is None else 1
        return _Stock(values[:, worlds], sizes, lambda i: _put(pool.formula(int(rows[i])), path))

    def _branch(self, node: Formula) -> int:
        """A random child's place, by its share of the size."""
        shares = [child.size / node.size for child in node.children]
        return self._rng.choices(range(len(shares)), shares)[0]

    def _chain(
        self, values: Truth, sizes: Ints, wanted: Truth, limit: int
    ) -> list[tuple[int, bool]]:
        """Links of at most this total size, each with the truth value that it settles worlds to.

        `values` has a row for each world, and a column for each formula. One that is false at all
        open negative worlds settles the positives where it is true, and the other way round. The
        greedy choice is the one that settles most for its size, give or take some noise.
        """
        is_open = np.ones(len(wanted), dtype=bool)
        yes, no = (values[side].sum(axis=0, dtype=np.int32) for side in (wanted, ~wanted))
        open_yes, open_no = int(wanted.sum()), int((~wanted).sum())
        spread, thrift = self._rng.uniform(0, 0.6), self._rng.uniform(0.7, 2)
        worth = (1 + spread * self._noise.random(len(sizes))) / (sizes + 1.0) ** thrift
        chain: list[tuple[int, bool]] = []
        found, spent = chain[:], 0
        while True:
            checkpoint()
            left = min(limit - spent, 2**62)
            as_or, as_and = (no == 0) & (sizes <= left), (yes == open_yes) & (sizes <= left)
            if len(ends := np.flatnonzero(as_or & as_and)):
                last = int(ends[sizes[ends].argmin()])
                found, limit = [*chain, (last, True)], spent + int(sizes[last]) - 1
                continue
            gain = (as_or * yes / open_yes + as_and * (open_no - no) / open_no) * worth
            if not gain.any():
                return found
            link = int(gain.argmax())
            settles = bool(as_or[link])
            settled = is_open & (values[:, link] == settles)
            is_open &= ~settled
            lost = values[settled].sum(axis=0, dtype=np.int32)
            if settles:
                yes, open_yes = yes - lost, open_yes - int(settled.sum())
            else:
                no, open_no = no - lost, open_no - int(settled.sum())
            chain.append((link, settles))
            spent += int(sizes[link]) + 1
