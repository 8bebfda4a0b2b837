"""The game in words: what a move did, what may be done next, and why a player cannot move."""

from qlogic.game.arena import Game, written
from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.options import Option, options, set_name
from qlogic.game.venn import Sets

__all__ = ["describe", "difference", "instruction", "offer", "why_stuck"]


def describe(game: Game, state: State, move: Move) -> str:
    """A move, as a phrase that can follow "plays"."""
    match move:
        case Attack():
            along = "" if move.relation is None else f" along {written(move.relation)}"
            sets = _sets(game, "X", move.sets)
            return f"{move.quantifier} at {game.name(move.pebble)}{along}, with {sets}"
        case Accept():
            return "on, without contesting X"
        case Spill():
            return f"the spill {_sets(game, 'P', move.sets)}"
        case Reply():
            return "the reply " + _sets(game, "X'", move.sets)
        case Contest():
            within = f" in set {move.index + 1}" if len(state.spill) > 1 else ""
            return f"{move.kind}{within}, pebbling {' and '.join(map(game.name, move.worlds))}"
        case Answer():
            return f"the answer {game.name(move.world)}"


def instruction(game: Game, state: State) -> str:
    """What the player to move may do, or how the play ended."""
    if state.phase is Phase.OVER:
        return f"Player {state.winner} wins: {state.reason}."
    role = "attacker" if state.player == state.attacker else "defender"
    if state.phase is Phase.ATTACK:
        pebbles = " or ".join(map(game.name, dict.fromkeys(state.pebbles)))
        relation = "a relation, " if game.model.has_named_edges else ""
        choices = (
            f"pick a pebble ({pebbles}), {relation}a quantifier, and a set X of that world's "
            "successors which the quantifier accepts"
        )
    else:
        choices = "; or ".join(offer(game, option) for option in options(game, state))
    return f"Player {state.player}, the {role}, may {choices}."


def offer(game: Game, option: Option) -> str:
    """One option, as a phrase that can follow "may"."""
    names = " and ".join(pool.name for pool in option.pools)
    if option.kind == "accept":
        return "accept X"
    if not option.picks_sets:
        picks = (f"a world in {pool.name} = {game.names(pool.worlds)}" for pool in option.pools)
        verb = "answer by pebbling" if option.kind == "answer" else f"play {option.kind}, pebbling"
        return f"{verb} {' and '.join(picks)}"
    among = game.names(option.pools[0].worlds)
    if option.kind == "spill":
        return f"pick {names} within {among}: any worlds claimed to be unlike all on the other side"
    includes = "".join(
        f", with {game.names(pool.required)} in {pool.name}"
        for pool in option.pools
        if pool.required
    )
    verb = "reply with" if option.kind == "reply" else "pick"
    return f"{verb} {names} within {among}{includes}, such that {option.quantifier} holds"


def difference(game: Game, w: int, v: int) -> str:
    """A proposition in which two worlds differ."""
    at_w, at_v = game.frame.atoms_at(w), game.frame.atoms_at(v)
    name = min(at_w ^ at_v)
    has, lacks = (w, v) if name in at_w else (v, w)
    return f"{written(name)} holds at {game.name(has)} and not at {game.name(lacks)}"


def why_stuck(game: Game, state: State) -> str:
    """Why the player to move has no legal move."""
    who = f"Player {state.player}"
    if state.attack is None:
        return f"{who} cannot attack, as no quantifier accepts a set of successors at either pebble"
    if state.phase is Phase.REPLY:
        includes = " that includes P" if any(state.spill) else ""
        return (
            f"{who} cannot reply, as {state.attack.quantifier} accepts no choice of successors "
            f"of {game.name(state.sides[1])}{includes}"
        )
    if state.phase is Phase.ANSWER:
        return f"{who} cannot answer, as X and P are empty"
    return f"{who} cannot challenge the reply, as no rule in force has worlds to pebble"


def _sets(game: Game, letter: str, sets: Sets) -> str:
    return ", ".join(
        f"{set_name(letter, i, len(sets))} = {game.names(chosen)}" for i, chosen in enumerate(sets)
    )
