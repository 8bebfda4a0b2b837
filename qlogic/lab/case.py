"""One case of `verify`, as the checks see it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from qlogic.game import solve_game
from qlogic.lab.classical import Points, points_of
from qlogic.lab.ranges import neighborhoods, ranges_of, sees_whole_graph
from qlogic.lab.report import Settings
from qlogic.lab.sketch import Pair, side_by_side
from qlogic.logic import Formula, Logic, LogicLike, Quantifier, Relation, Variable
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import offsets_of
from qlogic.semantics import Checker
from qlogic.wl import Comparison, Refinement, compare, refine
from qlogic.wl.refinement import refine_graphs

__all__ = ["Case"]


@dataclass
class Case:
    """A pair of pointed models and a logic. What several checks need is computed once.

    The two models are two graphs: in `refinement` and `truth`, `@*` and variables see only one.
    `played` has the lengths of the games solved so far, with None for the unbounded game. What a
    check counts in `tally`, as `tally["its name", "what"] += 1`, is added up in the report.
    """

    pair: Pair
    logic: Logic
    settings: Settings
    seed: int
    number: int = 0
    played: set[int | None] = field(default_factory=set, init=False)
    tally: Counter[tuple[str, str]] = field(default_factory=Counter, init=False)
    _refined: dict[Logic, Refinement] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def model(self) -> KripkeModel:
        """The disjoint union, in which the points are w0 and v0."""
        return side_by_side(self.pair)

    @property
    def refinement(self) -> Refinement:
        return self.refined(self.logic)

    @property
    def graded(self) -> Refinement:
        """The refinement under `graded`, with the same `with`."""
        return self.refined(self.logic.with_members("graded"))

    def refined(self, logic: LogicLike) -> Refinement:
        """Q-WL on the worlds of both models, under any logic."""
        if (logic := Logic(logic)) not in self._refined:
            self._refined[logic] = self._refine(logic)
        return self._refined[logic]

    @cached_property
    def parting_depth(self) -> int | None:
        """The round in which Q-WL parts the two points, if it does."""
        return self.refinement.parting_depth("w0", "v0")

    @property
    def parting(self) -> str:
        """The same in words, for a check's message."""
        if self.parting_depth is None:
            return "Q-WL never parts the points"
        return f"Q-WL parts the points at depth {self.parting_depth}"

    @cached_property
    def comparison(self) -> Comparison:
        return compare(*self.pair, self.logic)

    @cached_property
    def points(self) -> Points:
        """What the logic sees of the two models, for the textbook algorithms."""
        return points_of(self._graphs, self.logic)

    @cached_property
    def max_degree(self) -> int:
        """The most worlds that a modality of the logic counts at once."""
        sizes = (Counter(relation for relation, _ in out).values() for out in self.points.edges)
        return max((size for of_point in sizes for size in of_point), default=0)

    @cached_property
    def quantifiers(self) -> set[Quantifier]:
        """Those of the logic's representations, to well past the out-degrees that occur."""
        degrees = range(2 * self.max_degree + 2)
        return {q for degree in degrees for q in self.logic.representation(degree)}

    def is_in_logic(self, formula: Formula) -> bool:
        """Whether it has only the logic's quantifiers and ranges, however a term is spelled."""
        ranges = ranges_of(self.logic, self.model.relations)
        return formula.quantifiers <= self.quantifiers and all(
            any(self._meaning(relation) == self._meaning(known) for known in ranges)
            for relation in formula.relations.difference(ranges)
        )

    def truth(self, formula: Formula) -> list[bool]:
        """The model checker's answer at each world of the union."""
        return [
            checker.holds(formula, world)
            for graph, checker in zip(self._graphs, self._checkers, strict=True)
            for world in range(len(graph.worlds))
        ]

    def winner(self, rounds: int | None, method: str = "auto") -> int:
        """The game solver's answer, under the rules of this run."""
        self.played.add(rounds)
        rules = self.settings.rules
        game = (*self.pair, self.logic, rounds, rules.without, rules.unfinished)
        return solve_game(*game, method=method).winner

    @property
    def _graphs(self) -> list[KripkeModel]:
        return [point.model for point in self.pair]

    @cached_property
    def _checkers(self) -> list[Checker]:
        return list(map(Checker, self._graphs))

    def _refine(self, logic: Logic) -> Refinement:
        if not sees_whole_graph(logic):
            return refine(self.model, logic)
        offsets = offsets_of([len(graph.worlds) for graph in self._graphs])
        return refine_graphs(GraphCollection(self.model, offsets), logic)

    def _meaning(self, relation: Relation) -> object:
        if isinstance(relation, Variable):
            return relation
        return [neighborhoods(graph, relation) for graph in self._graphs]
