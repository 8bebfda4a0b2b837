"""What an account is made of: a subformula at a world, with the values of its variables."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qlogic.logic import WORLD, Formula
from qlogic.model import KripkeModel, Pointed, World
from qlogic.model.arrays import Ints
from qlogic.model.kripke import pointed
from qlogic.semantics import Checker, Given, holds
from qlogic.semantics.extension import check_closed, check_names, check_relations
from qlogic.semantics.graphs import Graphs
from qlogic.semantics.local import is_sentence
from qlogic.semantics.structure import Mask
from qlogic.semantics.unfolding import closed
from qlogic.semantics.walks import Walk
from qlogic.view.wording import listed, shown

__all__ = [
    "FIRST_STEPS",
    "LAST_STEPS",
    "MAX_BRANCHES",
    "Binding",
    "Claim",
    "Path",
    "Reasons",
    "Setting",
    "claim_about",
    "claim_in",
]

T = TypeVar("T")

MAX_BRANCHES = 12
# A longer path is written as its first and its last steps.
FIRST_STEPS, LAST_STEPS = 12, 4


@dataclass(frozen=True, repr=False)
class Path:
    """Step i goes from `worlds[i]` to the next, by an edge of `relations[i]`.

    It goes against the edge if `backward[i]`. An unnamed edge's relation is None.

    >>> print(Path(("u", "v", "w"), ("a", "b"), (False, True)))
    u -a-> v <-b- w
    """

    worlds: tuple[World, ...]
    relations: tuple[str | None, ...]
    backward: tuple[bool, ...]

    @property
    def length(self) -> int:
        return len(self.relations)

    def __str__(self) -> str:
        return self.text(("-", "->", "<-"))

    def text(self, signs: tuple[str, str, str]) -> str:
        """The path, with these signs for an arrow's tail, its head, and a head that points back."""
        if self.length <= FIRST_STEPS + LAST_STEPS + 4:
            return self._text(0, self.length, *signs)
        resumed = self.length - LAST_STEPS
        gap = f" … {resumed - FIRST_STEPS:,} more steps … "
        return self._text(0, FIRST_STEPS, *signs) + gap + self._text(resumed, self.length, *signs)

    def __repr__(self) -> str:
        return f"<Path: {self}>"

    def _text(self, first: int, last: int, tail: str, head: str, back: str) -> str:
        words = [shown(self.worlds[first])]
        for i in range(first, last):
            name, end = ("", "") if self.relations[i] is None else (shown(self.relations[i]), tail)
            arrow = back + name + end if self.backward[i] else end + name + head
            words += [arrow, shown(self.worlds[i + 1])]
        return " ".join(words)


class Setting:
    """A model, or what announcements have left of it. `kept` has its worlds' indices in `whole`."""

    def __init__(self, whole: KripkeModel, graphs: Graphs, kept: Ints) -> None:
        self.whole, self.graphs, self.kept = whole, graphs, kept
        self.checker = Checker(graphs)
        self.evaluator = self.checker.evaluator
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns, computed only the first time for each key."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def after(self, news: Formula) -> "Setting":
        """What is left once this is announced."""
        if (stay := self.evaluator(news)).all():
            return self
        return self.once(
            ("after", news),
            lambda: Setting(self.whole, self.graphs.restricted(stay), self.kept[stay]),
        )

    def place(self, other: "Setting", world: int) -> int:
        """The index here of the world that has this index there."""
        return int(np.searchsorted(self.kept, other.kept[world]))

    def name(self, world: int) -> World:
        return self.whole.worlds[self.kept.item(world)]

    def names(self, worlds: Ints) -> tuple[World, ...]:
        return tuple(map(self.whole.worlds.__getitem__, self.kept[worlds].tolist()))

    def listed(self, worlds: Ints) -> str:
        """The end of a sentence that has counted these worlds."""
        return f": {listed(map(self.name, worlds), len(worlds))}." if len(worlds) else "."

    def path(self, walk: Walk) -> Path:
        relations = map(self.graphs.model.relations.__getitem__, walk.relations.tolist())
        return Path(self.names(walk.worlds), tuple(relations), tuple(walk.backward.tolist()))


class Binding(NamedTuple):
    """A set variable's value, and the claim about its fixpoint that gave it that value."""

    atom: Given
    binder: "Claim"


@dataclass(frozen=True, eq=False)
class Claim:
    """A subformula, and all that its truth depends on.

    The `assignment` has world indices. Its x is the world at hand, which a sentence may lack.
    """

    setting: Setting
    formula: Formula
    assignment: Mapping[str, int]
    bindings: Mapping[str, Binding]
    known: bool | None = None  # its truth, if that follows from what has been evaluated

    @property
    def world(self) -> int:
        """The world at hand. For a sentence, any will do."""
        return self.assignment.get(WORLD, 0)

    @property
    def sets(self) -> dict[str, Given]:
        return {name: binding.atom for name, binding in self.bindings.items()}

    @cached_property
    def closed(self) -> Formula:
        """The formula with its set variables' values in their place."""
        return closed(self.formula, self.sets)

    @cached_property
    def relevant(self) -> dict[str, int]:
        """The values of the variables that matter, or else just the world at hand, if any."""
        names = {WORLD}
        if self.formula.free_variables - names:
            names = set(self.formula.depends_on)
        return {name: self.assignment[name] for name in sorted(names) if name in self.assignment}

    @property
    def key(self) -> Hashable:
        """It is the same for claims that say the same."""
        return self.setting, self.closed, *self.relevant.items()

    @property
    def needs_reasons(self) -> bool:
        """Whether it takes more than a look at the model to see its truth."""
        return bool(self.formula.children or self.formula.free_set_variables)

    @cached_property
    def holds(self) -> bool:
        if self.known is not None:
            return self.known
        if not self.setting.graphs.size:
            return holds(self.setting.whole, self.formula)
        return bool(self.values(WORLD, np.array([self.world]))[0])

    def values(self, variable: str, worlds: Ints) -> Mask:
        """Its truth when each of these worlds in turn is the value of a variable."""
        if variable == WORLD and self.formula.free_variables <= {WORLD}:
            return np.array(self.setting.checker.values(self.closed, worlds.tolist()), dtype=bool)
        if not len(worlds):
            return np.zeros(0, dtype=bool)
        return self.setting.evaluator.under(self.closed, {**self.assignment, variable: worlds})

    def about(self, part: Formula, value: int | None = None, variable: str = WORLD) -> "Claim":
        """The claim about a part: here, or with a new value for a variable."""
        moved = self.assignment if value is None else {**self.assignment, variable: int(value)}
        return replace(self, formula=part, assignment=moved, known=None)

    def being(self, known: bool) -> "Claim":
        """The claim with its truth given. Evaluating each level of a deep nest anew is slow."""
        return replace(self, known=bool(known))


@dataclass
class Reasons:
    """Why a claim has its truth value: sentences, and the claims that they rest on.

    `further` counts such claims that are not listed. The rest is the evidence, by world index.
    """

    sentences: list[str]
    grounds: list[Claim] = field(default_factory=list)
    further: int = 0
    counted: Ints | None = None  # the worlds that a modality ranges over
    arguments: Sequence[Mask] = ()  # where, among those, each of its arguments holds
    witness: Claim | None = None  # about the one of them that settles it
    path: Walk | None = None
    cycle: Walk | None = None
    stage: int | None = None
    support: Ints | None = None
    removed: Ints | None = None


def claim_about(subject: Pointed | KripkeModel, formula: Formula) -> Claim:
    """A whole formula at a point, or a sentence in a model that has no start."""
    if isinstance(subject, KripkeModel) and subject.start is None and is_sentence(formula):
        return claim_in(subject, formula)
    point = pointed(subject)
    return claim_in(point.model, formula, point.index)


def claim_in(model: KripkeModel, formula: Formula, world: int | None = None) -> Claim:
    """A whole formula at the world with this index, if any."""
    check_closed(formula)
    check_names(model, formula)
    check_relations(model, formula.relations)
    setting = Setting(model, Graphs(model), np.arange(len(model.worlds)))
    return Claim(setting, formula, {} if world is None else {WORLD: world}, {})
