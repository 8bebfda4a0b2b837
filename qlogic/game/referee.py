"""The referee: it keeps one play to the rules, and knows nothing of who ought to win."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from qlogic.errors import ArgumentError, whole_number
from qlogic.game.arena import Game
from qlogic.game.legality import IllegalMoveError, check_move
from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.narration import describe, difference, instruction, placement, why_stuck
from qlogic.game.options import Option, options
from qlogic.game.rules import SWAPPING

__all__ = ["Referee", "Turn"]


class Turn(NamedTuple):
    """A move, with the states before and after it."""

    before: State
    move: Move
    after: State


class Referee:
    """One play of a game, for an announced number of rounds.

    `state` is where the play stands, and `turns` how it got there.

    >>> from qlogic import KripkeModel
    >>> m = KripkeModel({"w": [], "v": [], "a": ["p"]}, [("w", "a")])
    >>> referee = Referee(Game(m.at("w"), m.at("v"), "basic"), rounds=1)
    >>> [attack] = referee.options()
    >>> referee.why_illegal(attack.move([[]]))
    'some does not hold of 0 out of 1 successor; it would of 1'
    >>> referee.play(attack.move([[referee.game.world("a")]]))
    >>> print(referee)
    Round 1 of 1: the pebbles are on w and v, and Player 1 attacks.
      Player 1 plays some at w, with X = {a}.
    Player 1 wins: Player 2 cannot reply, as v has no successor.
    """

    def __init__(self, game: Game, rounds: int) -> None:
        self.game, self.rounds = game, whole_number(rounds, "rounds")
        self.turns: list[Turn] = []
        self._opening = self._new_round(game.start, 1, self.rounds)

    @property
    def state(self) -> State:
        return self.turns[-1].after if self.turns else self._opening

    @property
    def phase(self) -> Phase:
        return self.state.phase

    @property
    def round(self) -> int:
        """The round under way, from 1. A play that ends between two rounds is in the later."""
        return self.rounds - self.state.rounds_left + 1

    @property
    def player(self) -> int | None:
        """Who is to move; None once the play is over."""
        return self.state.player

    @property
    def winner(self) -> int | None:
        """Who has won; None while the play goes on."""
        return self.state.winner

    @property
    def instruction(self) -> str:
        """A sentence on what the player to move may do, or on how the play ended."""
        return instruction(self.game, self.state)

    def options(self) -> list[Option]:
        """The legal moves, by kind. An attack has one for each pebble, relation and quantifier."""
        return list(self._options(self.state))

    def legal_moves(self) -> Iterator[Move]:
        """The legal moves one by one, which for sets means exponentially many."""
        return (move for option in self.options() for move in option.moves())

    def why_illegal(self, move: Move) -> str | None:
        """What is wrong with a move; None if it is legal."""
        try:
            self._check(move)
        except IllegalMoveError as error:
            return str(error)
        return None

    def play(self, move: Move) -> None:
        """Make a move for the player whose turn it is, or raise `IllegalMoveError`."""
        self._check(move)
        self.turns.append(Turn(self.state, move, self._following(self.state, move)))

    def undo(self) -> None:
        """Take back the last move."""
        if not self.turns:
            raise ArgumentError("there is no move to take back")
        self.turns.pop()

    def describe(self, move: Move) -> str:
        """A legal move of the player to move, as a phrase that can follow "plays"."""
        return describe(self.game, self.state, move)

    @property
    def transcript(self) -> list[str]:
        """The play so far, a sentence to a line. A further move only adds lines."""
        lines = self._announce(self._opening, None)
        for before, move, after in self.turns:
            lines.append(f"  Player {before.player} {self._narrate(before, move)}.")
            if after.attacker != before.attacker:
                lines.append(f"  The roles swap: Player {after.defender} now defends.")
            lines += self._announce(after, before)
        return lines

    def __str__(self) -> str:
        return "\n".join(self.transcript)

    def __repr__(self) -> str:
        return f"<Referee after {len(self.turns):,} moves, in the phase '{self.phase}'>"

    def _announce(self, state: State, before: State | None) -> list[str]:
        if state.phase is Phase.OVER:
            return [instruction(self.game, state)]
        if before is not None and before.rounds_left == state.rounds_left:
            return []
        return [
            f"Round {self.rounds - state.rounds_left + 1:,} of {self.rounds:,}: "
            f"{placement(self.game, state)}, and Player {state.attacker} attacks."
        ]

    # The rules. A game with other moves overrides these five.

    def _options(self, state: State) -> Iterator[Option]:
        return options(self.game, state)

    def _check(self, move: Move) -> None:
        check_move(self.game, self.state, move)

    def _narrate(self, state: State, move: Move) -> str:
        return f"plays {describe(self.game, state, move)}"

    def _out_of_rounds(self, attacker: int) -> tuple[int, str]:
        """Who wins when no round is left, and why."""
        rules = self.game.rules
        winner, by_role = rules.winner_when_rounds_run_out(attacker), rules.unfinished == "defender"
        why = f"while Player {winner} defends" if by_role else "and such plays go to Player 2"
        return winner, f"the rounds have run out {why}"

    def _following(self, state: State, move: Move) -> State:
        """The state after a legal move."""
        match move:
            case Attack():
                nothing = (frozenset[int](),) * len(move.sets)
                state = replace(state, phase=Phase.CONTEST, attack=move, spill=nothing)
                if any(option.kind == "contest-x" for option in self._options(state)):
                    return state
                return self._following(state, Accept())
            case Accept():
                assert state.attack is not None
                far = self.game.successors(state.sides[1], state.attack.relation)
                spilling = far and "spill" not in self.game.rules.without
                state = replace(state, phase=Phase.SPILL if spilling else Phase.REPLY)
            case Spill():
                state = replace(state, phase=Phase.REPLY, spill=move.sets)
            case Reply():
                state = replace(state, phase=Phase.CHALLENGE, reply=move.sets)
            case Contest(kind="too-many"):
                state = replace(state, phase=Phase.ANSWER, too_many=move)
            case Contest():
                attacker = state.defender if move.kind in SWAPPING else state.attacker
                return self._new_round(move.worlds, attacker, state.rounds_left - 1)
            case Answer():
                assert state.too_many is not None
                pebbles = (*state.too_many.worlds, move.world)
                return self._new_round(pebbles, state.attacker, state.rounds_left - 1)
        return self._unless_stuck(state)

    def _new_round(self, pebbles: tuple[int, ...], attacker: int, rounds_left: int) -> State:
        w, v = map(int, pebbles)
        state = State((w, v), attacker, rounds_left)
        if self.game.label(w) != self.game.label(v):
            return _won(state, attacker, difference(self.game, w, v))
        if rounds_left == 0:
            return _won(state, *self._out_of_rounds(attacker))
        return self._unless_stuck(state)

    def _unless_stuck(self, state: State) -> State:
        if next(self._options(state), None) is not None:
            return state
        assert state.player is not None
        return _won(state, 3 - state.player, why_stuck(self.game, state))


def _won(state: State, winner: int, reason: str) -> State:
    return replace(state, phase=Phase.OVER, winner=winner, reason=reason)
