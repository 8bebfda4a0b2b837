"""The game in words: what a move did, what may be done next, and why a player cannot move."""

from collections.abc import Iterable

from qlogic.game.arena import Game, written
from qlogic.game.moves import Accept, Answer, Attack, Contest, Move, Phase, Reply, Spill, State
from qlogic.game.options import Option, options, set_name
from qlogic.game.venn import Sets
from qlogic.game.wording import Wording, gloss, member_noun, relation_name
from qlogic.logic import Edge, Relation, Scope, Variable

__all__ = ["claim", "describe", "difference", "instruction", "no_step_to", "placement", "why_stuck"]

# An instruction lists what a move may range over if there are no more choices than this.
_MOST_RELATIONS = 6


def describe(game: Game, state: State, move: Move) -> str:
    """A move, as a phrase that can follow "plays"."""
    wording = Wording(game, state.pebbles)
    attack = move if isinstance(move, Attack) else state.attack
    relation = None if attack is None else attack.relation

    def sets(letter: str, chosen: Sets) -> str:
        return ", ".join(
            f"{set_name(letter, i, len(chosen))} = {wording.worlds(worlds, relation)}"
            for i, worlds in enumerate(chosen)
        )

    match move:
        case Attack():
            where = wording.origin(move.pebble, relation)
            return f"{move.quantifier} {where}, with {sets('X', move.sets)}"
        case Accept():
            return "on, without contesting X"
        case Spill():
            return f"the spill {sets('P', move.sets)}"
        case Reply():
            return "the reply " + sets("X'", move.sets)
        case Contest():
            within = f" in set {move.index + 1}" if len(state.spill) > 1 else ""
            worlds = " and ".join(wording.world(world, relation) for world in move.worlds)
            return f"{move.kind}{within}, {_pebbling(relation)} {worlds}"
        case Answer():
            return f"the answer {wording.world(move.world, relation)}"


def claim(game: Game) -> str:
    """What a formula that is read off Player 1's strategy does."""
    w, v = map(game.name, game.start)
    at = "in" if game.on_whole_graphs else "at"
    return f"True {at} {w} and false {at} {v}"


def placement(game: Game, state: State) -> str:
    """Where the pebbles are."""
    wording = Wording(game, state.pebbles)
    if game.frame.variables and not game.frame.worlds_at(state.pebbles[0]):
        return "no pebble is on the graphs A and B yet"
    w, v = map(wording.position, state.pebbles)
    original, copy = map(wording.side, state.pebbles)
    remark = f", where {copy} is a copy of {original}" if wording.has_copy else ""
    return f"the pebbles are on {w} and {v}{remark}"


def instruction(game: Game, state: State) -> str:
    """What the player to move may do, or how the play ended."""
    if state.phase is Phase.OVER:
        return f"Player {state.winner} wins: {state.reason}."
    role = "attacker" if state.player == state.attacker else "defender"
    wording = Wording(game, state.pebbles)
    if state.phase is Phase.ATTACK:
        choices = f"pick {_parts_of_an_attack(wording)} which the quantifier accepts"
    else:
        choices = "; or ".join(_offer(wording, option) for option in options(game, state))
    return f"Player {state.player}, the {role}, may {choices}."


def _offer(wording: Wording, option: Option) -> str:
    """One option, as a phrase that can follow "may"."""

    def listed(worlds: Iterable[int]) -> str:
        return wording.worlds(worlds, option.relation)

    names = " and ".join(pool.name for pool in option.pools)
    if option.kind == "accept":
        return "accept X"
    if not option.picks_sets:
        picks = (f"a world in {pool.name} = {listed(pool.worlds)}" for pool in option.pools)
        lead = "answer by" if option.kind == "answer" else f"play {option.kind},"
        return f"{lead} {_pebbling(option.relation)} {' and '.join(picks)}"
    among = f"the {member_noun(option.relation)}s {listed(option.pools[0].worlds)}"
    if option.kind == "spill":
        return (
            f"pick {names} among {among}: any that are claimed to be unlike all on the other side"
        )
    includes = "".join(
        f", with {listed(pool.required)} in {pool.name}" for pool in option.pools if pool.required
    )
    verb = "reply with" if option.kind == "reply" else "pick"
    return f"{verb} {names} among {among}{includes}, such that {option.quantifier} holds"


def difference(game: Game, w: int, v: int) -> str:
    """A proposition, or with variables an atom, in which two worlds differ."""
    at_w, at_v = game.frame.atoms_at(w), game.frame.atoms_at(v)
    name = min(at_w ^ at_v)
    has, lacks = map(Wording(game, (w, v)).position, (w, v) if name in at_w else (v, w))
    text = name if game.frame.variables else written(name)
    if isinstance(atom := game.frame.atom(name), Edge) and atom.relation is Scope.ANY_EDGE:
        text += f", an edge from {atom.source} to {atom.target},"
    return f"{text} holds at {has} and not at {lacks}"


def no_step_to(wording: Wording, world: int) -> str:
    """That no move from a pebble ranges over this world."""
    sides = " or ".join(map(wording.side, wording.sides))
    link = "a successor of" if wording.game.logic.is_plain else "one step from"
    return f"{wording.game.name(world)} is not {link} {sides}"


def why_stuck(game: Game, state: State) -> str:
    """Why the player to move has no legal move."""
    who, wording = f"Player {state.player}", Wording(game, state.pebbles)
    if state.attack is None:
        if game.frame.variables:
            return f"{who} cannot attack, as no quantifier holds of any set of a graph's worlds"
        w, v = map(wording.side, state.pebbles)
        if not game.relations_at(*state.pebbles):
            lack = f"{w} has no" if w == v else f"neither {w} nor {v} has a"
            return f"{who} cannot attack, as {lack} successor"
        noun = "successors" if game.logic.is_plain else "worlds"
        return f"{who} cannot attack, as no quantifier holds of any set of {noun} at {w} or {v}"
    far, relation = state.sides[1], state.attack.relation
    if state.phase is not Phase.CHALLENGE and not game.successors(far, relation):
        return f"{who} cannot {state.phase}, as {wording.census(far, relation)}"
    if state.phase is Phase.REPLY:
        includes = " that includes P" if any(state.spill) else ""
        return (
            f"{who} cannot reply, as {wording.census(far, relation)}, and "
            f"{state.attack.quantifier} holds of no choice among them{includes}"
        )
    if state.phase is Phase.ANSWER:
        return f"{who} cannot answer, as X and P are empty"
    return f"{who} cannot challenge the reply, as no rule in force has worlds to pebble"


def _parts_of_an_attack(wording: Wording) -> str:
    game = wording.game
    sides = " or ".join(map(wording.side, wording.sides))
    if variables := game.frame.variables:
        return (
            f"a graph ({sides}), a pebble to move ({', '.join(variables)}), a quantifier, and a "
            "set X of that graph's worlds"
        )
    if game.logic.is_plain:
        relation = "a relation, " if game.model.has_named_edges else ""
        return f"a pebble ({sides}), {relation}a quantifier, and a set X of that world's successors"
    relations = game.relations_at(*wording.pebbles)
    ranges = ", ".join(_explained(game, relation) for relation in relations)
    choices = f" ({ranges})" if 0 < len(relations) <= _MOST_RELATIONS else ""
    return (
        f"a pebble ({sides}), what the move ranges over{choices}, a quantifier, and a set X of "
        "those worlds"
    )


def _explained(game: Game, relation: Relation) -> str:
    meaning = gloss(game, relation)
    return relation_name(relation) + f" for {meaning}" * bool(meaning)


def _pebbling(relation: Relation) -> str:
    return f"putting {relation} on" if isinstance(relation, Variable) else "pebbling"
