"""How a type is put into words, given the formulas of the types of its neighbors."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from qlogic.frame import assigned_in
from qlogic.frame.atomic_types import atom_of
from qlogic.logic import (
    TRUE,
    Edge,
    Equal,
    Formula,
    Logic,
    Not,
    Other,
    Predicate,
    Prop,
    Relation,
    Scope,
    conjunction,
    variable_names,
)
from qlogic.wl.descriptions import Describer

__all__ = ["Denied", "Kinds", "Language", "Wording"]

MANY_DENIED = 100  # propositions

# From a world's propositions to others that its formula denies, unless they are among the first.
Denied = Callable[[frozenset[str]], Iterable[str]]
# A neighborhood: the formula of each kind of member, and how many there are of each.
Kinds = tuple[Sequence[Formula], Sequence[int]]


class Language(NamedTuple):
    """What a formula must speak of, to exclude all other worlds."""

    denied: Denied
    relations: Sequence[str | None]
    # Whether edges of relations with still other names are to be excluded too.
    is_open: bool = False


class Wording(Describer):
    """For the points of a frame that have their `own` neighborhoods in these relations."""

    def __init__(self, logic: Logic, language: Language, own: Sequence[Relation]) -> None:
        super().__init__(logic)
        self._language, self._own = language, own
        self._variables = variable_names(logic.modalities.variables)
        self._denies_other_edges = (
            language.is_open
            and logic.is_plain
            and self.sees_dead_ends
            and any(name is not None for name in language.relations)
        )
        self._denial = functools.cache(lambda names: conjunction(Not(Prop(p)) for p in names))

    def conjuncts(
        self, label: Formula, own: Mapping[Relation, Kinds], shared: Iterable[Formula]
    ) -> list[Formula]:
        """Of a point with this label, these own neighborhoods and otherwise empty ones, and shared
        neighborhoods with these formulas. Those stay whole, since many points have each."""
        conjuncts = [label]
        for relation, (kinds, counts) in own.items():
            conjuncts += self.describe(relation, kinds, counts)
        for relation in [_any_other(tuple(own))] if self._denies_other_edges else self._own:
            if relation not in own:
                conjuncts += self.describe(relation, (), ())
        return [conjunct for conjunct in (*conjuncts, *shared) if conjunct is not TRUE]

    def literals(self, label: frozenset[str]) -> list[Formula]:
        """The conjuncts for a frame's label."""
        return list(self._of_assignment(label) if self._variables else self._of_world(label))

    def _of_world(self, label: frozenset[str]) -> Iterator[Formula]:
        yield from map(Prop, sorted(label))
        denied = list(self._language.denied(label))
        # Of many, labels have nearly all in common. So they share them in blocks.
        step = math.isqrt(len(denied)) if len(denied) > MANY_DENIED else 1
        for i in range(0, len(denied), step):
            if names := tuple(p for p in denied[i : i + step] if p not in label):
                yield self._denial(names)

    def _of_assignment(self, label: frozenset[str]) -> Iterator[Formula]:
        """Variable by variable, so that labels begin alike. Of a repeated value, `=` says all."""
        true, has_value = set(map(atom_of, label)), assigned_in(label, self._variables)
        steps = [Scope.ANY_EDGE if name is None else name for name in self._language.relations]
        earlier: list[str] = []
        for y in filter(has_value.__contains__, self._variables):
            atoms: list[Formula] = [Equal(x, y) for x in earlier]
            if equal := true.intersection(atoms):
                yield from equal
                continue
            own = frozenset(f.name for f in true if isinstance(f, Predicate) and f.variable == y)
            atoms += (Predicate(p, y) for p in sorted({*own, *self._language.denied(own)}))
            pairs = [(y, y), *(pair for x in earlier for pair in ((x, y), (y, x)))]
            atoms += (Edge(step, *pair) for pair in pairs for step in steps)
            earlier.append(y)
            yield from (atom if atom in true else Not(atom) for atom in atoms)


@functools.lru_cache(maxsize=1024)
def _any_other(relations: tuple[Relation, ...]) -> Relation:
    return Other(map(str, relations)) if relations else Scope.ANY_EDGE
