"""The solver's move in any state of any play."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qlogic.game.moves import Accept, Attack, Move, Phase, Reply, Spill, State
from qlogic.game.options import Option, options
from qlogic.game.positions import Positions
from qlogic.game.rules import SWAPPING
from qlogic.game.venn import Sets
from qlogic.progress import checkpoint

__all__ = ["Advice", "advise"]

# How many kinds of losing attack, and how many of each, are tried for one that puts up a fight.
_TRIES = 20
# What a prospect is made of. Each outweighs all that follow it, and any number of rounds.
_WINNING, _ON_THE_ATTACK, _NEVER = 2.0**48, 2.0**44, 2.0**40


class Advice(NamedTuple):
    """A move for the player whose turn it is. If it is not `winning`, then no move is."""

    move: Move
    winning: bool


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
        if plan := positions.plan(problem, state.attacker):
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
    best, advice = -math.inf, None
    for option in options(positions.game, state):
        if option.pools and not option.picks_sets:
            prospects = _prospects(positions, state, option)
            places = np.unravel_index(prospects.argmax(), prospects.shape)
            if (prospect := prospects[places]) > best:
                picks = [[pool.worlds[i]] for pool, i in zip(option.pools, places, strict=True)]
                best, advice = prospect, Advice(option.move(picks), bool(prospect > _WINNING / 2))
    return advice


def _prospects(positions: Positions, state: State, option: Option) -> NDArray[np.float64]:
    """How good each move of this kind is for the player to move, with an axis for each pool.

    A win is best, then a win on the attack; and then the attacker hurries and the defender delays.
    """

    def rate(rows: Sequence[int], columns: Sequence[int], attacker: int) -> NDArray[np.float64]:
        checkpoint()
        values, attacking = positions.values, attacker == state.player
        winning = (values.table(rows, columns, state.rounds_left - 1) & attacker != 0) == attacking
        rounds = np.minimum(values.least_rounds_table(rows, columns, attacker), _NEVER)
        pace = -rounds if attacking else rounds
        return np.where(winning, pace + _WINNING + _ON_THE_ATTACK * attacking, pace)

    pools = [pool.worlds for pool in option.pools]
    if state.too_many is not None and option.kind == "answer":
        return rate(state.too_many.worlds[:1], pools[0], state.attacker).ravel()
    if state.attack is not None and option.kind == "too-many":
        answers = list(state.attack.sets[option.index] | state.spill[option.index])
        rated = rate(pools[0], answers, state.attacker)
        return np.asarray(rated.min(axis=1, initial=_WINNING + _ON_THE_ATTACK + _NEVER))
    return rate(pools[0], pools[1], state.defender if option.kind in SWAPPING else state.attacker)
