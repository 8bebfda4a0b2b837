"""One case of `verify`, as the checks see it."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from qlogic.game import Game, Solution
from qlogic.lab.classical import Points, points_of, wl_colors
from qlogic.lab.ranges import neighborhoods, ranges_of, sees_whole_graph
from qlogic.lab.report import Settings
from qlogic.lab.sketch import Pair, side_by_side
from qlogic.logic import Formula, Logic, LogicLike, Quantifier, Relation, Variable
from qlogic.model import GraphCollection, KripkeModel
from qlogic.semantics import Checker
from qlogic.wl import Comparison, Refinement, compare, refine
from qlogic.wl.refinement import refine_graphs

__all__ = ["Case", "Games", "parting_in_words"]

# For two worlds, by their indices, the lengths of some games from there.
Games = dict[tuple[int, int], set[int | None]]


@dataclass
class Case:
    """A pair of pointed models and a logic. What several checks need is computed once.

    The two models are two graphs: in `refinement` and `truth`, `@*` and variables see only one.
    `played` has the lengths of the games asked about so far, with None for the unbounded game, and
    `played_elsewhere` has further games, from other worlds of `model`.
    What a check counts in `tally`, as `tally["its name", "what"] += 1`, is added up in the report.
    """

    pair: Pair
    logic: Logic
    settings: Settings
    seed: int
    number: int = 0
    played: set[int | None] = field(default_factory=set, init=False)
    played_elsewhere: Games = field(default_factory=dict, init=False)
    tally: Counter[tuple[str, str]] = field(default_factory=Counter, init=False)
    _refined: dict[Logic, Refinement] = field(default_factory=dict, init=False, repr=False)
    _rounds: dict[Refinement, list[list[int]]] = field(default_factory=dict, init=False, repr=False)
    _solutions: dict[tuple[int | None, str], Solution] = field(
        default_factory=dict, init=False, repr=False
    )

    @cached_property
    def model(self) -> KripkeModel:
        """The disjoint union, in which the points are w0 and v0."""
        return side_by_side(self.pair)

    @cached_property
    def refinement(self) -> Refinement:
        return self.refined(self.logic)

    @cached_property
    def graded(self) -> Refinement:
        """The refinement under `graded`, with the same `with`."""
        return self.refined(self.logic.with_members("graded"))

    def refined(self, logic: LogicLike) -> Refinement:
        """Q-WL on the worlds of both models, under any logic."""
        if (logic := Logic(logic)) not in self._refined:
            self._refined[logic] = self._refine(logic)
        return self._refined[logic]

    def colors(self, depth: int | None = None, of: Refinement | None = None) -> list[int]:
        """Each world's color in a round of `refinement`, or of another; by default the last."""
        rounds = self.rounds(of or self.refinement)
        return rounds[-1 if depth is None else min(depth, len(rounds) - 1)]

    def rounds(self, of: Refinement) -> list[list[int]]:
        """The colors of each round of a refinement, until they are stable."""
        if of not in self._rounds:
            self._rounds[of] = [of.colors(d).tolist() for d in range(of.depth + 1)]
        return self._rounds[of]

    @cached_property
    def parting_depth(self) -> int | None:
        """The round in which Q-WL parts the two points, if it does."""
        return self.refinement.parting_depth("w0", "v0")

    @property
    def parting(self) -> str:
        """The same in words, for a check's message."""
        return parting_in_words(self.parting_depth, "the points")

    @cached_property
    def comparison(self) -> Comparison:
        return compare(*self.pair, self.logic)

    @cached_property
    def points(self) -> Points:
        """What the logic sees of the two models, for the textbook algorithms."""
        return points_of(self._graphs, self.logic)

    @cached_property
    def classical_colors(self) -> list[list[int]]:
        """The colors of each round of the textbook's 1-WL on those points."""
        return wl_colors(self.points)

    @cached_property
    def max_degree(self) -> int:
        """The most worlds that a modality of the logic counts at once."""
        return max((len(seen) for sees in self.points.sees for seen in sees), default=0)

    @cached_property
    def quantifiers(self) -> set[Quantifier]:
        """Those of the logic's representations, to well past the out-degrees that occur."""
        degrees = range(2 * self.max_degree + 2)
        return {q for degree in degrees for q in self.logic.representation(degree)}

    def is_in_logic(self, formula: Formula) -> bool:
        """Whether it has only the logic's quantifiers and ranges, however a term is spelled."""
        ranges = ranges_of(self.logic, self.model.relations)
        return formula.quantifiers <= self.quantifiers and all(
            self._meaning(relation) in map(self._meaning, ranges)
            for relation in formula.relations.difference(ranges)
        )

    def truth(self, formula: Formula) -> list[bool]:
        """The model checker's answer at each world of the union."""
        return self._checker.values(formula, range(len(self.model.worlds)))

    def winner(self, rounds: int | None, method: str = "auto") -> int:
        """The game solver's answer, under the rules of this run. A longer game may have it."""
        self.played.add(rounds)
        for (solved, used), solution in self._solutions.items():
            if used == method and rounds is not None and rounds < (solved or 0):
                return solution.winner_at(*self._game.start, rounds)
        return self.solution(rounds, method).winner

    def solution(self, rounds: int | None, method: str = "auto") -> Solution:
        """The game from the two points, solved under the rules of this run."""
        if (rounds, method) not in self._solutions:
            self._solutions[rounds, method] = Solution(self._game, rounds, method=method)
        return self._solutions[rounds, method]

    @cached_property
    def _game(self) -> Game:
        rules = self.settings.rules
        return Game(*self.pair, self.logic, rules.without, rules.unfinished)

    @property
    def _graphs(self) -> list[KripkeModel]:
        return [point.model for point in self.pair]

    @cached_property
    def _collection(self) -> GraphCollection:
        return GraphCollection.within(self.model, self._graphs)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._collection)

    def _refine(self, logic: Logic) -> Refinement:
        if not sees_whole_graph(logic):
            return refine(self.model, logic)
        return refine_graphs(self._collection, logic)

    def _meaning(self, relation: Relation) -> object:
        if isinstance(relation, Variable):
            return relation
        return [neighborhoods(graph, relation) for graph in self._graphs]


def parting_in_words(depth: int | None, whom: str) -> str:
    return f"Q-WL never parts {whom}" if depth is None else f"Q-WL parts {whom} at depth {depth}"
