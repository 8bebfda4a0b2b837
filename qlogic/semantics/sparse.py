"""Quantifiers over two variables on a large graph, without a table of all pairs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qlogic.errors import LimitError
from qlogic.logic import FALSE, Box, Edge, Equal, Formula, Modality, Prop, simplify
from qlogic.model.arrays import Ints, distinct_pairs, owners
from qlogic.semantics.counting import answers_for, venn_cells
from qlogic.semantics.graphs import Graphs
from qlogic.semantics.structure import CONNECTIVES, Mask

__all__ = ["TwoVariables", "atom_under", "pairs_of"]

MAX_TYPE_PAIRS = 50_000_000


def pairs_of(graphs: Graphs, atom: Formula, first: str) -> tuple[Ints, Ints]:
    """The values of its two variables that satisfy an atom, beginning with those of `first`."""
    if not isinstance(atom, Edge):
        return np.arange(graphs.size), np.arange(graphs.size)
    sources, targets = graphs.edges(atom.relation)
    return (sources, targets) if atom.source == first else (targets, sources)


def atom_under(graphs: Graphs, atom: Formula, assignment: Mapping[str, int | Ints]) -> Mask:
    """An atom with two variables, under assignments that broadcast. It makes no table of pairs."""
    u, v = atom.free_variables
    first, second = pairs_of(graphs, atom, u)
    asked = np.isin(first, assignment[u]) & np.isin(second, assignment[v])
    n = np.int64(graphs.size)
    return np.isin(assignment[u] * n + assignment[v], first[asked] * n + second[asked])


class TwoVariables(NamedTuple):
    """A quantifier over two variables, on one graph, in time that is linear in its edges.

    At nearly all pairs of worlds, no atom r(x, y) or x = y holds. There the arguments depend only
    on the *types* of the two worlds: on which of the parts with one variable hold at each. So count
    by types as if that were so at all pairs, and then put right the pairs where it is not.
    """

    node: Modality
    free: str
    order: list[Formula]  # the arguments' subformulas, down to the atoms and the unary parts
    unary: list[Formula]

    @classmethod
    def of(cls, node: Modality, bound: str) -> "TwoVariables | None":
        if len(node.depends_on) != 1 or not any(bound in c.depends_on for c in node.children):
            return None
        order = node.subformulas(
            lambda f: f is node or (type(f) in CONNECTIVES and len(f.depends_on) == 2)
        )[:-1]
        binary = [f for f in order if len(f.depends_on) == 2]
        if not all(type(f) in CONNECTIVES or isinstance(f, Edge | Equal) for f in binary):
            return None
        unary = [f for f in order if len(f.depends_on) < 2]
        return cls(node, min(node.depends_on), order, unary)

    def quantify(self, graphs: Graphs, unary_values: list[Mask]) -> Mask:
        """The answer for each value of the free variable, given the values of the unary parts."""
        n = graphs.size
        values = {f: np.broadcast_to(v, n) for f, v in zip(self.unary, unary_values, strict=True)}
        atoms = [f for f in self.order if not f.children and f not in values]
        nowhere = dict.fromkeys(atoms, np.zeros(1, dtype=bool))

        def cells(xs: Ints, ys: Ints, binary: Mapping[Formula, Mask]) -> list[Mask]:
            at = dict(binary)
            for f in self.order:
                if f in values:
                    at[f] = values[f].take(xs if self.free in f.depends_on else ys)
                elif f.children:
                    at[f] = CONNECTIVES[type(f)](*(at[child] for child in f.children))
            shape = np.broadcast_shapes(xs.shape, ys.shape)
            arguments = [np.broadcast_to(at[child], shape) for child in self.node.children]
            return venn_cells([~arguments[0]] if isinstance(self.node, Box) else arguments)

        apart = self._parts_that_matter_apart()
        (xs, type_of), (ys, y_types) = (
            _types(n, [values[f] for f in apart if (self.free in f.depends_on) == side])
            for side in (True, False)
        )
        if len(xs) * len(ys) > MAX_TYPE_PAIRS:
            raise LimitError(
                f"a quantifier that no edge guards tells {len(xs) * len(ys):,} kinds of pairs "
                f"apart, and the limit is {MAX_TYPE_PAIRS:,}"
            )
        counts = [
            (cell @ np.bincount(y_types))[type_of] for cell in cells(xs[:, None], ys, nowhere)
        ]
        xs, ys, true = _near_pairs(graphs, atoms, self.free)
        for count, real, assumed in zip(
            counts, cells(xs, ys, true), cells(xs, ys, nowhere), strict=True
        ):
            count += np.bincount(xs[real], minlength=n) - np.bincount(xs[assumed], minlength=n)
        answers = answers_for(self.node.quantifier, counts)
        return ~answers if isinstance(self.node, Box) else answers

    def _parts_that_matter_apart(self) -> list[Formula]:
        """The unary parts that are left once the binary atoms are false. A guard leaves none."""
        shapes: dict[Formula, Formula] = {f: Prop(str(i)) for i, f in enumerate(self.unary)}
        for f in self.order:
            if f not in shapes:
                shapes[f] = f.with_children(shapes[c] for c in f.children) if f.children else FALSE
        left = {name for c in self.node.children for name in simplify(shapes[c]).propositions}
        return [self.unary[int(name)] for name in left]


def _types(n: int, properties: list[Mask]) -> tuple[Ints, Ints]:
    """One world of each combination of the properties that occurs, and each world's combination."""
    examples, type_of = np.zeros(1, dtype=np.int64), np.zeros(n, dtype=np.int64)
    for holds in properties:
        _, examples, type_of = np.unique(
            2 * type_of + holds, return_index=True, return_inverse=True
        )
    return examples, type_of


def _near_pairs(
    graphs: Graphs, atoms: list[Formula], first: str
) -> tuple[Ints, Ints, dict[Formula, Mask]]:
    """The pairs at which one of these atoms holds, and which hold at each."""
    n, none = graphs.size, np.empty(0, dtype=np.int32)
    pairs = [pairs_of(graphs, atom, first) for atom in atoms]
    offsets, ys = distinct_pairs(
        n, *(np.concatenate([none, *(p[i] for p in pairs)]) for i in (0, 1))
    )
    xs = owners(offsets)
    true = {atom: np.full(len(xs), len(atoms) == 1) for atom in atoms}
    if len(atoms) > 1:
        keys = xs * np.int64(n) + ys
        for atom, (tails, heads) in zip(atoms, pairs, strict=True):
            true[atom][np.searchsorted(keys, np.sort(tails * np.int64(n) + heads))] = True
    return xs, ys, true
