"""The solver's move in any state of any play."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.options import options
from qlogic.game.positions import Positions
from qlogic.game.rules import SWAPPING
from qlogic.game.venn import Sets
from qlogic.progress import checkpoint

__all__ = ["Advice", "advise"]

# How many kinds of losing attack, and how many of each, are tried for one that puts up a fight.
_TRIES = 20


class Advice(NamedTuple):
    """A move for the player whose turn it is. If it is not `winning`, then no move is."""

    move: Move
    winning: bool


class _Prospect(NamedTuple):
    """How good the next position is for the player to move. Greater is better."""

    winning: bool
    on_the_attack: bool
    pace: float


def advise(positions: Positions, state: State) -> Advice:
    """The best move in a state of a game that is solved, and not over."""
    if state.attack is None:
        return _attack(positions, state)
    problem = positions.problem(*state.pebbles, state.attack.relation, state.rounds_left)
    contest = _best_pebbling(positions, state)
    if contest and (contest.winning or state.phase in (Phase.CHALLENGE, Phase.ANSWER)):
        return contest
    if state.phase is Phase.REPLY:
        reply = positions.solver.reply(problem, state.attacker, state.attack, state.spill)
        if reply is not None:
            return Advice(Reply(reply), True)
        losing = (
            _longest_reply(positions, state, state.attack)
            or _likeliest_reply(positions, state, state.attack)
            or contest
        )
        assert losing is not None
        return losing
    spill = positions.solver.spill(problem, state.attacker, state.attack)
    if state.phase is Phase.CONTEST:
        return Advice(Accept(), spill is None)
    return Advice(Spill(spill or state.spill), spill is not None)


def _attack(positions: Positions, state: State) -> Advice:
    w, v = state.pebbles
    if positions.winner(w, v, state.attacker, state.rounds_left) != state.attacker:
        return Advice(_likeliest_attack(positions, state), False)
    # With rounds to spare, an attack that wins in the fewest is the one to show, if it still wins.
    fewest = positions.least_rounds(w, v, state.attacker)
    if 0 < fewest < state.rounds_left:
        for attack in _winning_attacks(positions, state, int(fewest)):
            problem = positions.problem(w, v, attack.relation, state.rounds_left)
            spill = positions.solver.spill(problem, state.attacker, attack)
            if spill is not None and _stands(positions, state, attack):
                return Advice(attack, True)
    return Advice(next(_winning_attacks(positions, state, state.rounds_left)), True)


def _winning_attacks(positions: Positions, state: State, rounds: int) -> Iterator[Attack]:
    for problem in positions.problems(*state.pebbles, rounds):
        if plan := positions.solver.plan(problem, state.attacker):
            yield plan.attack


def _stands(positions: Positions, state: State, attack: Attack) -> bool:
    """Whether the defender gains nothing by contesting this X."""
    nothing = (frozenset[int](),) * len(attack.sets)
    attacked = State(
        state.pebbles, state.attacker, state.rounds_left, Phase.CONTEST, attack, nothing
    )
    contest = _best_pebbling(positions, attacked)
    return contest is None or not contest.winning


def _likeliest_attack(positions: Positions, state: State) -> Attack:
    """A losing attack that leaves the defender room for a mistake, if one is soon found."""
    attacks = [
        Attack(option.pebble, option.relation, option.quantifier, sets)
        for option in itertools.islice(options(positions.game, state), _TRIES)
        if option.pebble is not None and option.quantifier is not None
        for sets in itertools.islice(option.accepted_sets(), _TRIES)
    ]
    fighting = (a for a in attacks if any(a.sets) and _stands(positions, state, a))
    return next(fighting, attacks[0])


def _longest_reply(positions: Positions, state: State, attack: Attack) -> Advice | None:
    """A losing reply that would win a shorter game, so that the defender holds out."""
    needed = positions.least_rounds(*state.pebbles, state.attacker)
    if (rounds := int(min(needed, state.rounds_left)) - 1) < 1:
        return None
    problem = positions.problem(*state.pebbles, attack.relation, rounds)
    reply = positions.solver.reply(problem, state.attacker, attack, state.spill)
    return None if reply is None else Advice(Reply(reply), False)


def _likeliest_reply(positions: Positions, state: State, attack: Attack) -> Advice | None:
    """A losing reply, with about as many worlds as X and P have."""
    option = next((o for o in options(positions.game, state) if o.kind == "reply"), None)
    if option is None:
        return None
    sizes = [len(x) + len(p) for x, p in zip(attack.sets, state.spill, strict=True)]

    def mismatch(sets: Sets) -> int:
        return sum(abs(len(chosen) - size) for chosen, size in zip(sets, sizes, strict=True))

    return Advice(Reply(min(option.accepted_sets(), key=mismatch)), False)


def _best_pebbling(positions: Positions, state: State) -> Advice | None:
    """The best contest or answer; None if there is none to make."""
    kinds = (o for o in options(positions.game, state) if o.pools and not o.picks_sets)
    moves = (move for option in kinds for move in option.moves())
    rated = ((_prospect(positions, state, move), move) for move in moves)
    best = max(rated, key=lambda pair: pair[0], default=None)
    return None if best is None else Advice(best[1], best[0].winning)


def _prospect(positions: Positions, state: State, move: Move) -> _Prospect:
    checkpoint()

    def rate(w: int, v: int, attacker: int) -> _Prospect:
        winning = positions.winner(w, v, attacker, state.rounds_left - 1) == state.player
        attacking, rounds = attacker == state.player, positions.least_rounds(w, v, attacker)
        return _Prospect(winning, winning and attacking, -rounds if attacking else rounds)

    if isinstance(move, Answer) and state.too_many is not None:
        return rate(state.too_many.worlds[0], move.world, state.attacker)
    assert isinstance(move, Contest) and state.attack is not None
    if move.kind == "too-many":
        answers = state.attack.sets[move.index] | state.spill[move.index]
        rated = (rate(move.worlds[0], answer, state.attacker) for answer in answers)
        return min(rated, default=_Prospect(True, True, math.inf))
    attacker = state.defender if move.kind in SWAPPING else state.attacker
    return rate(move.worlds[0], move.worlds[1], attacker)
