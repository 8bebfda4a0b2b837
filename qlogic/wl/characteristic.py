"""Characteristic formulas: each holds at exactly the equivalents of one world, in any model."""

import functools
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.errors import ArgumentError, LimitError, SelfCheckError, listing, whole_number
from qlogic.frame import Frame
from qlogic.logic import (
    TRUE,
    Edge,
    Equal,
    Formula,
    Logic,
    LogicLike,
    Not,
    Other,
    Predicate,
    Prop,
    Relation,
    Scope,
    conjunction,
)
from qlogic.model import GraphCollection, KripkeModel, Pointed
from qlogic.model.kripke import pointed
from qlogic.progress import task, time_limit
from qlogic.recursion import drive
from qlogic.semantics import Checker
from qlogic.wl.descriptions import MAX_CHOICES, Describer
from qlogic.wl.history import History
from qlogic.wl.splitting import Splitter, frame_to_refine

__all__ = ["Characteristics", "Denied", "Language", "characteristic_formula"]

MAX_CONJUNCTS = 2_000_000  # about the neighbors of all types that one formula needs
MAX_NESTING = 100_000  # of modalities. Only a model with a cycle or a long path needs so many
MANY_DENIED = 100  # propositions

# From a world's propositions to others that its formula denies, unless they are among the first.
Denied = Callable[[frozenset[str]], Iterable[str]]
_Type = tuple[int, int]  # a point, and a depth
_NOBODY = np.zeros(0, dtype=np.int32)


def characteristic_formula(
    point: Pointed | KripkeModel,
    logic: LogicLike,
    depth: int,
    *,
    propositions: Iterable[str] = (),
    relations: Iterable[str] = (),
    timeout: float | None = None,
) -> Formula:
    """A formula that holds at exactly the worlds that are equivalent to this one up to a depth.

    That is so in every model over this model's propositions and relations, and any others listed.
    It exists for `basic`, `graded`, `graded(c)` and `ratio`; and, at a size exponential in the
    out-degree, for other quantifiers if they are all monotone or `some` is among them.

    >>> m = KripkeModel({"w": [], "a": ["p"], "b": ["p"]}, [("w", "a"), ("w", "b")])
    >>> print(characteristic_formula(m.at("w"), "basic", 1))
    ~p & <>p & []p
    >>> print(characteristic_formula(m.at("w"), "graded", 1, propositions=["q"]))
    ~p & ~q & <atleast(2)>(p & ~q) & ~<atleast(3)>true
    """
    point, logic, depth = pointed(point), Logic(logic), whole_number(depth, "depth")
    if not Describer(logic).is_exact:
        raise ArgumentError(
            f"qlogic has no characteristic formulas for {logic}. It has them for basic, graded, "
            "graded(c) and ratio, for monotone built-in quantifiers, and for any quantifiers "
            "beside `some`. Refinement.formula is exact on one model, for every logic"
        )
    model = point.model
    named = [*model.relations, *_names(relations)] or [None]
    if None in named and len(set(named)) > 1:
        raise ArgumentError("this model's edges are unnamed, so it takes no further relations")
    everything = sorted({*model.propositions(), *_names(propositions)})
    language = Language(lambda _: everything, sorted(set(named), key=str))
    # Beside a world with a loop in each relation, the frame has them all.
    graphs = GraphCollection.of([model, KripkeModel([0], [(0, 0, name) for name in named])])
    with time_limit(timeout):
        frame = frame_to_refine(graphs, logic, uniform=True)
        tree = Splitter(frame, logic).run(depth)
        formulas = Characteristics(frame, tree, logic, language, _too_many_kinds)
        formula = formulas.of(frame.point(point.index), depth)
        if not Checker(model).holds(formula, point.index):
            raise SelfCheckError(f"the model checker rejected {formula!r} at its own world")
    return formula


class Language(NamedTuple):
    """What a formula must speak of, to exclude all other worlds."""

    denied: Denied
    relations: Sequence[str | None]
    # Whether edges of relations with still other names are to be excluded too.
    is_open: bool = False


class Characteristics:
    """The characteristic formulas of a frame's points, which share their parts.

    `otherwise(point, depth)` is used for a type that the logic cannot describe, or not briefly.
    """

    def __init__(
        self,
        frame: Frame,
        history: History,
        logic: Logic,
        language: Language,
        otherwise: Callable[[int, int], Formula],
    ) -> None:
        self._frame, self._history, self._language = frame, history, language
        self._describer, self._otherwise = Describer(logic), otherwise
        self._denies_other_edges = (
            language.is_open
            and logic.is_plain
            and self._describer.sees_dead_ends
            and any(name is not None for name in language.relations)
        )
        self._denial = functools.cache(lambda names: conjunction(Not(Prop(p)) for p in names))
        self._examples: dict[tuple[int, int], _Type] = {}
        self._types: dict[tuple[int, int], _Type] = {}
        self._formulas: dict[_Type, Formula] = {}
        self._descriptions: dict[tuple[Relation, int, bytes], list[Formula]] = {}
        self._conjuncts = self._top = 0  # of the formula being built; its depth

    def of(self, point: int, depth: int) -> Formula:
        with task("building a formula"):
            return conjunction(self.conjuncts(point, depth))

    def conjuncts(self, point: int, depth: int) -> list[Formula]:
        """The formula, before it is put together."""
        self._conjuncts, self._top = 0, depth
        return drive(self._parts(point, depth), self._building, self._formulas)

    def _type(self, point: int, depth: int) -> _Type:
        """One point stands for all of its color."""
        if (kind := self._types.get(own := (point, depth))) is None:
            color = self._history.color(point, depth)
            kind = self._types[own] = self._examples.setdefault((color, depth), own)
        return kind

    def _building(self, kind: _Type) -> Generator[_Type, Formula, Formula]:
        return conjunction((yield from self._parts(*kind)))

    def _parts(self, point: int, depth: int) -> Generator[_Type, Formula, list[Formula]]:
        if depth == 0:
            return list(self._literals(point))
        if self._top - depth >= MAX_NESTING:
            raise LimitError(
                f"this formula nests more than {MAX_NESTING:,} modalities, which is the limit; "
                "use a smaller depth"
            )
        conjuncts = [(yield self._type(point, 0))]
        for relation, members in self._neighborhoods(point).items():
            if (key := (relation, depth, members.tobytes())) not in self._descriptions:
                counts: dict[_Type, int] = {}
                for member in members.tolist():
                    below = self._types.get((member, depth - 1)) or self._type(member, depth - 1)
                    counts[below] = counts.get(below, 0) + 1
                if not self._describer.can_describe(len(counts)):
                    return [self._otherwise(point, depth)]
                kinds = []
                for below in counts:
                    known = self._formulas.get(below)
                    kinds.append((yield below) if known is None else known)
                described = self._describer.describe(relation, kinds, list(counts.values()))
                self._descriptions[key] = described
            conjuncts += self._descriptions[key]
        self._conjuncts += len(conjuncts)
        if self._conjuncts > MAX_CONJUNCTS:
            raise LimitError(
                f"this formula has more than {MAX_CONJUNCTS:,} distinct conjuncts, which is the "
                "limit; use a smaller depth"
            )
        return [conjunct for conjunct in conjuncts if conjunct is not TRUE]

    def _neighborhoods(self, point: int) -> dict[Relation, np.ndarray]:
        """In every relation, the empty ones last. One term may stand for all of those."""
        found = self._frame.neighborhoods_at(point)
        if self._denies_other_edges:
            found[_any_other(tuple(found))] = _NOBODY
        else:
            for relation in self._frame.relations or [None]:
                found.setdefault(relation, _NOBODY)
        return found

    def _literals(self, point: int) -> Iterator[Formula]:
        frame, label = self._frame, self._frame.atoms_at(point)
        if not frame.variables:
            yield from map(Prop, sorted(label))
            denied = list(self._language.denied(label))
            # Of many, labels have nearly all in common. So they share them in blocks.
            step = math.isqrt(len(denied)) if len(denied) > MANY_DENIED else 1
            for i in range(0, len(denied), step):
                if names := tuple(p for p in denied[i : i + step] if p not in label):
                    yield self._denial(names)
            return
        true = {frame.atom(name) for name in label}
        assigned = [x for x in frame.variables if x in frame.assigned(point)]
        steps = [Scope.ANY_EDGE if name is None else name for name in self._language.relations]
        atoms: list[Formula] = []
        for place, x in enumerate(assigned):
            own = frozenset(f.name for f in true if isinstance(f, Predicate) and f.variable == x)
            atoms += (Predicate(p, x) for p in sorted({*own, *self._language.denied(own)}))
            atoms += (Equal(x, y) for y in assigned[place + 1 :])
            atoms += (Edge(step, x, y) for step in steps for y in assigned)
        yield from (atom if atom in true else Not(atom) for atom in atoms)


@functools.lru_cache(maxsize=1024)
def _any_other(relations: tuple[Relation, ...]) -> Relation:
    return Other(map(str, relations)) if relations else Scope.ANY_EDGE


def _names(given: Iterable[str]) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise ArgumentError(f"expected a list of names, not {listing(names)}")
    return names


def _too_many_kinds(point: int, depth: int) -> Formula:
    raise LimitError(
        f"the formula would have to list more than {MAX_CHOICES:,} sets of one world's kinds of "
        "successor, which is the limit. basic, graded, graded(c) and ratio have no such limit"
    )
