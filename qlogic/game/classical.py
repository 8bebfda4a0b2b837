"""The classical bisimulation game, for `basic`: Player 1 steps along an edge, and Player 2 answers.

With d rounds left, Player 2 wins it from the same positions as the Q-bisimulation game for
`basic`: those that no formula of depth d tells apart. So the solver's values serve for both.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from qlogic.errors import ArgumentError
from qlogic.game.arena import Game
from qlogic.game.legality import IllegalMoveError, check_exist
from qlogic.game.moves import Answer, Attack, Move, Phase, State
from qlogic.game.options import Option, Pool
from qlogic.game.positions import Positions
from qlogic.game.referee import Referee
from qlogic.game.solution import Solution
from qlogic.game.strategy import Advice
from qlogic.game.wording import Wording, along
from qlogic.logic import Logic, LogicLike, Relation
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import checkpoint, time_limit

__all__ = ["ClassicalReferee", "ClassicalSolution", "Step", "solve_classical_game"]

[SOME] = Logic("basic").representation(1)


def solve_classical_game(
    first: Pointed | KripkeModel,
    second: Pointed | KripkeModel,
    logic: LogicLike = "basic",
    rounds: int | None = None,
    timeout: float | None = None,
) -> Solution:
    """As `solve_game`, but every play of the solution is classical, with two moves a round.

    The logic is `basic`, with any `with` but variables.

    >>> m = KripkeModel("wvu", [("w", "u", "tea"), ("v", "u", "coffee")])
    >>> print(solve_classical_game(m.at("w"), m.at("v")).sample_play())
    Round 1 of 1: the pebbles are on w and v, and Player 1 attacks.
      Player 1 steps from w to u along tea.
    Player 1 wins: Player 2 cannot answer, as v has no tea successor.
    """
    return ClassicalSolution(Game(first, second, logic), rounds, timeout)


@dataclass(frozen=True)
class Step(Attack):
    """A step from a pebble along a relation: an attack with `some`, whose X is one `world`."""

    kind: ClassVar[str] = "step"

    @classmethod
    def to(cls, world: int, pebble: int, relation: Relation = None) -> "Step":
        return cls(pebble, relation, SOME, (frozenset({world}),))

    @property
    def world(self) -> int:
        return min(self.sets[0])


@dataclass(frozen=True)
class _StepOption(Option):
    """The steps from one pebble along one relation."""

    def move(self, picks: Sequence[Iterable[int]] = ()) -> Move:
        worlds = [world for pick in picks for world in pick]
        if len(worlds) != 1 or self.pebble is None:
            raise ArgumentError("a step goes to one world")
        return Step.to(worlds[0], self.pebble, self.relation)


class ClassicalReferee(Referee):
    """One play of the classical game. Its moves are `Step` and `Answer`, and roles never swap."""

    @property
    def instruction(self) -> str:
        state, wording = self.state, Wording(self.game, self.state.pebbles)
        if state.phase is Phase.OVER:
            return super().instruction
        if state.attack is None:
            return f"Player 1 may step from {' or '.join(map(wording.side, wording.sides))}."
        members = wording.members(state.sides[1], state.attack.relation)
        return f"Player 2 may answer with one of the {members}."

    def describe(self, move: Move) -> str:
        return f"the {move.kind} {self._route(self.state, move)}"

    def _options(self, state: State) -> Iterator[Option]:
        game, wording = self.game, Wording(self.game, state.pebbles)

        def pools(pebble: int, relation: Relation) -> tuple[Pool]:
            return (Pool(wording.members(pebble, relation), game.successors(pebble, relation)),)

        if state.phase is Phase.ATTACK:
            for pebble in wording.sides:
                for r in game.relations_at(pebble, pebble):
                    yield _StepOption("step", pools(pebble, r), pebble=pebble, relation=r)
        elif state.phase is Phase.ANSWER and state.attack is not None:
            answers = Option(
                "answer", pools(state.sides[1], r := state.attack.relation), relation=r
            )
            yield from [answers] if answers.possible else []

    def _check(self, move: Move) -> None:
        state = self.state
        if state.phase is Phase.ATTACK and isinstance(move, Step):
            pebble, relation = move.pebble, move.relation
            if pebble not in state.pebbles or move != Step.to(move.world, pebble, relation):
                raise IllegalMoveError(f"a step goes from a pebble to a world. {self.instruction}")
        elif state.phase is Phase.ANSWER and state.attack and isinstance(move, Answer):
            pebble, relation = state.sides[1], state.attack.relation
        else:
            raise IllegalMoveError(f"that cannot be played now. {self.instruction}")
        check_exist(self.game, [move.world])
        if move.world not in self.game.successors(pebble, relation):
            members = Wording(self.game, state.pebbles).members(pebble, relation)
            raise IllegalMoveError(f"{self.game.name(move.world)} is not one of the {members}")

    def _narrate(self, state: State, move: Move) -> str:
        return f"{move.kind}s {self._route(state, move)}"

    def _out_of_rounds(self, attacker: int) -> tuple[int, str]:
        return 2, "the rounds have run out, and the pebbled worlds agree on all propositions"

    def _following(self, state: State, move: Move) -> State:
        if isinstance(move, Step):
            return self._unless_stuck(replace(state, phase=Phase.ANSWER, attack=move))
        assert isinstance(move, Answer) and isinstance(state.attack, Step)
        moved = state.attack.world, move.world
        pebbles = moved if state.sides == state.pebbles else moved[::-1]
        return self._new_round(pebbles, 1, state.rounds_left - 1)

    def _route(self, state: State, move: Move) -> str:
        step, name = state.attack or move, self.game.name
        assert isinstance(step, Step) and isinstance(move, Step | Answer)
        origin = step.pebble if move is step else state.sides[1]
        return f"from {name(origin)} to {name(move.world)}{along(self.game, step.relation)}"


class ClassicalSolution(Solution):
    """A solved game for `basic`, whose plays are classical."""

    def __init__(self, game: Game, rounds: int | None = None, timeout: float | None = None) -> None:
        if game.logic.plain not in (Logic("basic"), Logic(SOME)) or game.frame.variables:
            raise ArgumentError(
                f"the classical game is for basic, also with converse, global, weak or a term, "
                f"and not for {game.logic}; play the Q-bisimulation game for that"
            )
        if not game.rules.standard:
            raise ArgumentError(f"the classical game has no rule variants ({game.rules})")
        super().__init__(game, rounds, timeout)

    def referee(self, rounds: int | None = None) -> Referee:
        return ClassicalReferee(self.game, super().referee(rounds).rounds)

    def advice(self, referee: Referee) -> Advice:
        own = isinstance(referee, ClassicalReferee) and referee.game is self.game
        if not own or referee.winner is not None:
            return super().advice(referee)
        with time_limit(self._timeout):
            self._positions.solve(referee.rounds)
            return _best_move(self._positions, referee)


def _best_move(positions: Positions, referee: Referee) -> Advice:
    """Player 1 wins as soon as he can, and Player 2 holds out as long as she can.

    Of equally good steps, he takes the one with the greatest share of answers that lose.
    """
    state, game = referee.state, referee.game

    def endurance(step: Step) -> dict[int, float]:
        """For each answer, the further rounds that Player 1 needs; infinite if he lacks them."""
        checkpoint()
        other = replace(state, attack=step).sides[1]
        answers = game.successors(other, step.relation)
        needed = {u: positions.least_rounds(step.world, u, 1) for u in answers}
        return {u: d if d < state.rounds_left else math.inf for u, d in needed.items()}

    def rating(step: Step) -> tuple[float, float]:
        needed = [*endurance(step).values()]
        return max(needed, default=-1), needed.count(math.inf) / max(len(needed), 1)

    if isinstance(state.attack, Step):
        world, needed = max(endurance(state.attack).items(), key=lambda item: item[1])
        return Advice(Answer(world), needed == math.inf)
    step = min((move for move in referee.legal_moves() if isinstance(move, Step)), key=rating)
    return Advice(step, rating(step)[0] < math.inf)
