"""Why a move is illegal."""

import numbers
from collections.abc import Iterable

from qlogic.errors import ArgumentError, counted, listing
from qlogic.game.arena import Game
from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.narration import instruction
from qlogic.game.options import Option, attack_option, candidates
from qlogic.game.venn import Sets, venn_sizes
from qlogic.game.wording import Wording, member_noun, relation_name

__all__ = ["IllegalMoveError", "check_exist", "check_move"]


class IllegalMoveError(ArgumentError):
    """A move breaks the rules. The message says how."""


def check_move(game: Game, state: State, move: Move) -> None:
    """Raise `IllegalMoveError` unless the player to move may make this move."""
    if not isinstance(move, Move):
        raise IllegalMoveError(f"{move!r} is not a move")
    if state.phase is Phase.OVER:
        raise IllegalMoveError(f"the play is over. {instruction(game, state)}")
    if move.kind in game.rules.without:
        raise IllegalMoveError(f"this game is played without {move.kind}")
    option, wording = _option_for(game, state, move), Wording(game, state.pebbles)
    match move:
        case Attack() | Spill() | Reply():
            _check_sets(wording, option, move.sets)
        case Contest():
            _check_worlds(wording, option, move.worlds)
        case Answer():
            _check_worlds(wording, option, (move.world,))
        case Accept():
            pass


def _option_for(game: Game, state: State, move: Move) -> Option:
    if isinstance(move, Attack) and move.kind == "attack" and state.phase is Phase.ATTACK:
        return _attack_option(game, state, move)
    fitting = [option for option in candidates(game, state) if option.kind == move.kind]
    if isinstance(move, Contest) and move.kind in ("attack", "accept", "spill", "reply", "answer"):
        raise IllegalMoveError(f"{move.kind} is not a contest")
    if not fitting:
        raise IllegalMoveError(f"{move.kind} cannot be played now. {instruction(game, state)}")
    if not isinstance(move, Contest):
        return fitting[0]
    for option in fitting:
        if option.index == move.index:
            return option
    raise IllegalMoveError(f"the sets have the indices 0 to {len(fitting) - 1}, not {move.index!r}")


def _attack_option(game: Game, state: State, attack: Attack) -> Option:
    check_exist(game, [attack.pebble])
    if attack.pebble not in state.pebbles:
        pebbles = " and ".join(map(game.name, state.pebbles))
        raise IllegalMoveError(f"the pebbles are on {pebbles}, not on {game.name(attack.pebble)}")
    if attack.relation not in game.frame.relations:
        raise IllegalMoveError(f"there is no relation {attack.relation!r}; {_relations(game)}")
    quantifiers = game.quantifiers(*state.pebbles, attack.relation)
    if attack.quantifier not in quantifiers:
        raise IllegalMoveError(
            f"{attack.quantifier!r} is not one of the quantifiers of {game.logic} at this "
            f"out-degree, which are {listing(quantifiers)}"
        )
    return attack_option(game, attack.pebble, attack.relation, attack.quantifier)


def _relations(game: Game) -> str:
    if not game.logic.is_plain:
        names = listing(list(map(relation_name, game.frame.relations)))
        return f"a move ranges over one of {names}, which are in game.frame.relations"
    named = game.model.has_named_edges
    return f"the relations are {listing(game.model.relations)}" if named else "edges are unnamed"


def _check_sets(wording: Wording, option: Option, sets: Sets) -> None:
    if not isinstance(sets, tuple) or not all(isinstance(s, frozenset) for s in sets):
        raise IllegalMoveError(f"the sets of a move are a tuple of frozensets, not {sets!r}")
    if len(sets) != len(option.pools):
        wanted = counted(len(option.pools), "set")
        raise IllegalMoveError(f"the quantifier takes {wanted}, not {len(sets)}")
    domain, relation = option.pools[0].worlds, option.relation
    noun = member_noun(relation)
    for pool, chosen in zip(option.pools, sets, strict=True):
        check_exist(wording.game, chosen)
        if strays := chosen - set(domain):
            raise IllegalMoveError(
                f"{pool.name} must lie within the {noun}s {wording.worlds(domain, relation)}, and "
                f"{wording.world(min(strays), relation)} is not one of them"
            )
        if missing := pool.required - chosen:
            lacking = wording.worlds(missing, relation)
            raise IllegalMoveError(f"{pool.name} must include P, and lacks {lacking}")
    if option.quantifier is not None and not option.quantifier.holds(venn_sizes(domain, sets)):
        sizes = " and ".join(str(len(chosen)) for chosen in sets)
        raise IllegalMoveError(
            f"{option.quantifier} does not hold of {'these ' * (len(sets) > 1)}{sizes} out of "
            f"{counted(len(domain), noun)}{_sizes_that_work(option)}"
        )


def _sizes_that_work(option: Option) -> str:
    sizes = option.sizes()
    if not sizes:
        return ", nor of any other choice here"
    return f"; it would of {listing([k for (k,) in sizes])}" if len(option.pools) == 1 else ""


def _check_worlds(wording: Wording, option: Option, worlds: tuple[int, ...]) -> None:
    if not isinstance(worlds, tuple) or len(worlds) != len(option.pools):
        raise IllegalMoveError(f"{option.kind} pebbles {counted(len(option.pools), 'world')}")
    check_exist(wording.game, worlds)
    for pool, world in zip(option.pools, worlds, strict=True):
        if world not in pool.worlds:
            among = wording.worlds(pool.worlds, option.relation)
            raise IllegalMoveError(
                f"{option.kind} pebbles a world in {pool.name} = {among}, and "
                f"{wording.world(world, option.relation)} is not in it"
            )


def check_exist(game: Game, worlds: Iterable[object]) -> None:
    for world in worlds:
        if not isinstance(world, numbers.Integral) or not 0 <= int(world) < game.frame.size:
            raise IllegalMoveError(f"{world!r} is not the index of a world; use game.world(name)")
