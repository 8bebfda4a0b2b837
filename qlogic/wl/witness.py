"""Builds distinguishing formulas of least depth from the history of a refinement.

If two worlds part in round d + 1, some quantifier and sets of round-d colors show it. The
arguments need only be right on the two worlds' successors, which part by round d.
"""

import itertools
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from qlogic.errors import SelfCheckError
from qlogic.logic import SOME, Diamond, Formula, Logic, Not, Prop, conjunction, disjunction
from qlogic.model import KripkeModel
from qlogic.progress import Task, task
from qlogic.semantics import Checker
from qlogic.wl.cuts import Counts, Cut, CutFinder
from qlogic.wl.diagram import DiagramTooLarge

__all__ = ["History", "Witnesses"]

# Up to this many colors among two worlds' successors, all simple cuts are weighed.
WEIGHED_COLORS = 12
# Past that, this many are.
WEIGHED_CUTS = 8

T = TypeVar("T")
# A computation that yields the pairs of worlds that it needs told apart, and is sent formulas.
_Steps = Generator[tuple[int, int], Formula, T]


class History(Protocol):
    """What a refinement remembers about the worlds of a model, by index."""

    def color(self, world: int, depth: int) -> int: ...

    def parting_depth(self, first: int, second: int) -> int | None: ...

    def splits(self, world: int, depth: int) -> Iterator[tuple[int, list[int]]]:
        """For each split of the world's class, the latest first: a world of its part, and one of
        each other part."""


class _Successors(NamedTuple):
    """Two worlds' successors in one relation: a world of each color, and each world's counts."""

    relation: str | None
    examples: list[int]
    first: Counts
    second: Counts


class Witnesses:
    """Makes formulas for one model and logic, sharing the parts that recur."""

    def __init__(self, model: KripkeModel, logic: Logic, history: History) -> None:
        self.model, self.history = model, history
        self._finder = CutFinder(logic, model.max_degree)
        self._checker = Checker(model)
        self._formulas: dict[tuple[int, int, int], Formula] = {}
        self._cuts: dict[tuple[Counts, Counts, tuple[frozenset[int], ...]], list[Cut]] = {}

    def conjuncts(self, world: int, rivals: Sequence[int]) -> list[Formula]:
        """Formulas that are true at a world and together exclude all rivals. Each is needed."""
        with task("building a formula") as progress:
            return self._drive(self._conjuncts(world, rivals), progress)

    def _drive(self, steps: _Steps[T], progress: Task) -> T:
        """Run a computation, and those that it needs, on a stack of our own."""
        stack: list[_Steps[T] | _Steps[Formula]] = [steps]
        answer = None
        while stack:
            try:
                stack.append(self._distinguish(*stack[-1].send(answer)))  # type: ignore[arg-type]
                answer = None
                progress.advance()
            except StopIteration as finished:
                answer = finished.value
                stack.pop()
        return answer  # type: ignore[return-value]

    def _distinguish(self, first: int, second: int) -> _Steps[Formula]:
        depth = self._parting(first, second)
        ours, theirs = self.history.color(first, depth), self.history.color(second, depth)
        if (depth, theirs, ours) in self._formulas:
            return Not(self._formulas[depth, theirs, ours])
        if (formula := self._formulas.get((depth, ours, theirs))) is not None:
            return formula
        if depth == 0:
            here, there = map(self.model.propositions_at, (first, second))
            formula = Prop(min(here - there)) if here - there else Not(Prop(min(there - here)))
        else:
            (relation, examples, *_), cut = self._best_cut(first, second, depth - 1)
            arguments = []
            for inside, outside in cut.arguments:
                sides = [examples[i] for i in inside], [examples[i] for i in outside]
                arguments.append((yield from self._separate(*sides)))
            formula = Diamond(cut.quantifier, *arguments, relation=relation)
            formula = formula if cut.at_first else Not(formula)
        self._formulas[depth, ours, theirs] = formula
        return formula

    def _separate(self, positives: list[int], negatives: list[int]) -> _Steps[Formula]:
        if len(positives) > len(negatives):
            return Not((yield from self._separate(negatives, positives)))
        disjuncts, uncovered = [], positives
        while uncovered:
            disjuncts.append(conjunction((yield from self._conjuncts(uncovered[0], negatives))))
            uncovered = self._where(disjuncts[-1], uncovered[1:], False)
        return disjunction(self._needed(disjuncts, positives, True))

    def _conjuncts(self, world: int, rivals: Sequence[int]) -> _Steps[list[Formula]]:
        # A formula against the closest rival often excludes the more distant ones too.
        conjuncts, left = [], sorted(rivals, key=lambda rival: -self._parting(world, rival))
        while left:
            conjuncts.append((yield world, left[0]))
            left = self._where(conjuncts[-1], left[1:], True)
        return self._needed(conjuncts, rivals, False)[::-1]

    def _where(self, formula: Formula, worlds: Sequence[int], value: bool) -> list[int]:
        values = self._checker.values(formula, worlds)
        return [world for world, found in zip(worlds, values, strict=True) if found == value]

    def _needed(self, formulas: list[Formula], worlds: Sequence[int], value: bool) -> list[Formula]:
        """Drop formulas for as long as each world keeps one that has this value there."""
        if len(formulas) < 2:
            return formulas
        served = {f: self._where(f, worlds, value) for f in formulas}
        servers = dict.fromkeys(worlds, 0)
        for world in itertools.chain.from_iterable(served.values()):
            servers[world] += 1
        for formula in sorted(served, key=lambda f: -f.size):
            if all(servers[world] > 1 for world in served[formula]):
                for world in served.pop(formula):
                    servers[world] -= 1
        return list(served)

    def _best_cut(self, first: int, second: int, depth: int) -> tuple[_Successors, Cut]:
        views = [view for view in self._views(first, second, depth) if view.first != view.second]
        options = [(view, cut) for view in views for cut in self._simple_cuts(view)]
        try:
            options = options or [
                (view, cut)
                for view in views
                for cut in self._finder.by_diagram(view.first, view.second)
            ]
        except DiagramTooLarge as error:
            raise error.at(self.model.worlds[first]) from None
        if not options:
            raise SelfCheckError("two worlds parted, but no quantifier tells them apart now")
        return options[0] if len(options) == 1 else min(options, key=lambda o: self._weight(*o))

    def _views(self, first: int, second: int, depth: int) -> Iterator[_Successors]:
        neighborhoods = self.model.neighborhood_at(first), self.model.neighborhood_at(second)
        for relation in sorted({*neighborhoods[0], *neighborhoods[1]}, key=str):
            by_color: dict[int, list[int]] = {}
            for side, neighborhood in enumerate(neighborhoods):
                for world in neighborhood.get(relation, ()):
                    by_color.setdefault(self.history.color(world, depth), [0, 0, world])[side] += 1
            ours, theirs, examples = zip(*by_color.values(), strict=True)
            yield _Successors(relation, list(examples), ours, theirs)

    def _simple_cuts(self, view: _Successors) -> list[Cut]:
        """The cuts by nothing, everything, one color, or what a shallow formula picks out."""
        colors = range(len(view.examples))
        everything = frozenset(colors)
        if len(colors) > WEIGHED_COLORS:
            differing = (frozenset([i]) for i in colors if view.first[i] != view.second[i])
            # A wide quantifier can weigh a color that differs against one that does not.
            steady = [frozenset([i]) for i in colors if view.first[i] == view.second[i]][:2]
            many = itertools.chain([everything, frozenset()], steady, differing)
            return list(itertools.islice(self._finder.among(*view[2:], many), WEIGHED_CUTS))
        picked = [everything, *(frozenset([i]) for i in colors)]
        if len(colors) > 2:
            picked += self._shallow_sets(view.examples)
        sets = tuple(dict.fromkeys(s for chosen in picked for s in (chosen, everything - chosen)))
        if (key := (view.first, view.second, sets)) not in self._cuts:
            cuts = self._finder.among(*key)
            self._cuts[key] = list({repr(cut): cut for cut in cuts}.values())
        return self._cuts[key]

    def _shallow_sets(self, examples: list[int]) -> Iterator[frozenset[int]]:
        """The examples that share a proposition, or a color of some earlier round."""
        labels = [self.model.propositions_at(world) for world in examples]
        for name in sorted(frozenset().union(*labels))[:WEIGHED_COLORS]:
            yield frozenset(i for i, label in enumerate(labels) if name in label)
        for world in examples:
            depths = [self.history.parting_depth(world, other) for other in examples]
            for depth in set(depths) - {None}:
                yield frozenset(i for i, d in enumerate(depths) if d is None or d > (depth or 0))

    def _weight(self, view: _Successors, cut: Cut) -> tuple[int, bool, bool]:
        """A guess at the size of a cut's formula; then <> first, and plain before negated."""
        size = 0
        for sides in cut.arguments:
            fewer, more = sorted(([view.examples[i] for i in side] for side in sides), key=len)
            # Rivals that leave a world's class together tend to need one conjunct between them.
            for world in fewer[:WEIGHED_COLORS]:
                depths = {self._parting(world, rival) for rival in more[: WEIGHED_COLORS**2]}
                size += 2 * max(depths) + len(depths)
            size += 1 + len(more)
        return size, cut.quantifier != SOME, not cut.at_first

    def _parting(self, first: int, second: int) -> int:
        depth = self.history.parting_depth(first, second)
        assert depth is not None
        return depth
