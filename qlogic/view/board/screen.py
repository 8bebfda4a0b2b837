"""Everything that the board shows, as JSON: its sentences, its controls and its picture."""

from collections.abc import Callable, Iterator
from typing import Any

from qlogic.errors import counted
from qlogic.game import Option
from qlogic.game.narration import offer
from qlogic.game.rules import SWAPPING
from qlogic.game.wording import Wording, gloss, relation_name
from qlogic.view.board.selection import Selection
from qlogic.view.board.session import Session
from qlogic.view.board.shapes import scene_json
from qlogic.view.page import set_graphs
from qlogic.view.pebble_table import PebbleTable
from qlogic.view.picture import undirected_if_all_are
from qlogic.view.reasons import meaning
from qlogic.view.wording import shown

__all__ = ["screen"]

Json = dict[str, Any]

_PURPOSES = {
    "accept": "Let X stand.",
    "contest-x": "Claim that X splits two worlds that are alike. You go on defending.",
    "spill": "P may stay empty. The reply will have to include it.",
    "reply": "Pick the worlds on the other side that match X.",
    "contest-p": "Claim that a world of P is like one on the other side. You go on defending.",
    "too-many": "Claim that a world of the reply is unlike all of X and P. You go on attacking.",
    "too-few": "Claim that a world left out of the reply is like one in X.",
    "contest-reply": "Claim that the reply splits two worlds that are alike.",
    "answer": "Pick a world that is like the one challenged.",
}


def screen(session: Session) -> Json:
    """The view that board.js draws."""
    match, selection = session.match, session.selection
    game, referee = match.game, match.referee
    variant = "" if game.rules.standard else f", {game.rules}"
    news = referee.transcript[session.unread : -1 if match.over else None]
    kinds = [o for o in selection.options if o.kind != "attack"] if selection else []
    offers = [offer(session.wording, option) for option in kinds]
    return {
        "turn": session.turn,
        "title": f"{shown(game.logic, 80)}, {counted(referee.rounds, 'round')}{variant}",
        "bar": [
            *(_control(f"Player {i}", "player", i, pressed=match.human == i) for i in (1, 2)),
            _control("Hint", "hint", enabled=not match.over),
            _control("Undo", "undo", enabled=match.can_undo),
            _control("Restart", "restart", enabled=match.can_undo),
        ],
        "headline": _headline(session),
        "latest": [line.strip() for line in news if not line.startswith("  The roles swap")],
        "swap": _swap(session),
        "instruction": referee.instruction if len(offers) < 2 else "You may:",
        "offers": offers if len(offers) > 1 else [],
        "scene": _scene(session),
        "help": _help(session),
        "rows": [] if selection is None else list(_rows(session.wording, selection)),
        "message": session.message,
        "tone": session.tone,
        "transcript": referee.transcript,
    }


def _headline(session: Session) -> str:
    referee, you = session.match.referee, session.match.human
    if referee.winner is not None:
        return "You win." if referee.winner == you else "The solver wins."
    role = "attack" if referee.state.attacker == you else "defend"
    number = referee.rounds - referee.state.rounds_left + 1
    return (
        f"Your move, in round {number:,} of {referee.rounds:,}. You are Player {you}, and {role}."
    )


def _swap(session: Session) -> str:
    """A notice, if the roles have swapped since the student last moved."""
    referee, you = session.match.referee, session.match.human
    for before, _, after in reversed(referee.turns):
        if before.attacker != after.attacker:
            return f"The roles swapped: you now {'attack' if after.attacker == you else 'defend'}."
        if before.player == you:
            break
    return ""


def _help(session: Session) -> str:
    wording, selection = session.wording, session.selection
    text = "Dark worlds hold the pebbles."
    if wording.game.frame.variables:
        left, right = sorted(map(wording.side, wording.pebbles))
        right = f"its copy {right}" if wording.has_copy else right
        text = f"Graph {left} is on the left, and {right} on the right. {text}"
    if selection is not None and selection.clickable:
        text += " Click a world with a green ring to pick it."
    return text


def _scene(session: Session) -> Json:
    state, selection, table = session.match.referee.state, session.selection, session.table
    picks, clickable = (selection.picks, selection.clickable) if selection else ([], set())
    sets = {}
    if selection is not None and selection.option.picks_sets:
        sets = {p.name: frozenset(s) for p, s in zip(selection.option.pools, picks, strict=True)}
    game = session.match.game
    if isinstance(table, PebbleTable):
        variable = selection.option.relation if selection else game.frame.relations[0]
        panel, worlds = table.panel(state, (), sets, variable), table.picks(state, variable)
    else:
        panel, worlds = table.panel(state, (), sets), [(u, game.name(u)) for u in table.worlds]
    scene = scene_json(set_graphs(*undirected_if_all_are([panel])))
    for node, (world, name) in zip(scene["nodes"], worlds, strict=True):
        node["world"], node["name"] = world, name
        node["clickable"], node["picked"] = world in clickable, any(world in s for s in picks)
    return scene


def _rows(wording: Wording, selection: Selection) -> Iterator[Json]:
    option = selection.option
    if option.kind == "attack":
        yield from _ranges(wording, selection)
        yield _choice("Quantifier", selection, "quantifier", str) | {"note": _asks(option)}
    else:
        wide = any(other.index for other in selection.options)
        moves = [
            _control(_move_name(other, wide), "option", i, pressed=other is option)
            for i, other in enumerate(selection.options)
        ]
        swap = " The roles will swap." * (option.kind in SWAPPING)
        yield {"label": "Move", "controls": moves, "note": ""}
        yield {"label": "", "controls": [], "note": _PURPOSES[option.kind] + swap + _asks(option)}
    if option.pools:
        yield {"label": "Picked", "controls": list(_pools(wording, selection)), "note": ""}
    yield {"label": "", "controls": [_control("Play this move", "play")], "note": ""}


def _ranges(wording: Wording, selection: Selection) -> Iterator[Json]:
    """The rows that say what an attack ranges over."""
    game, option = wording.game, selection.option
    side, relation = ("Graph", "Pebble") if game.frame.variables else ("Pebble", "Relation")
    yield _choice(side, selection, "pebble", wording.side)
    if not game.logic.is_plain and option.pebble is not None:
        members = wording.members(option.pebble, option.relation)
        meaning = gloss(game, option.relation)
        remark = f": {meaning}" if meaning and meaning.split()[-1] not in members else ""
        among = wording.worlds(option.pools[0].worlds, option.relation)
        note = shown(f" The move ranges over the {members}{remark}. They are {among}.", 300)
        yield _choice(relation, selection, "relation", relation_name) | {"note": note}
    elif game.model.has_named_edges:
        yield _choice(relation, selection, "relation", relation_name)


def _choice(label: str, selection: Selection, part: str, name: Callable[[Any], str]) -> Json:
    """A row with a control for each pebble, relation or quantifier that an attack can have."""
    current = selection.option
    attacks = selection.options
    if part == "quantifier":
        here = current.pebble, current.relation
        attacks = [option for option in attacks if (option.pebble, option.relation) == here]
    place = {id(option): i for i, option in enumerate(selection.options)}
    controls = [
        _control(
            shown(name(value)),
            "option",
            place[id(selection.nearest(**{part: value}))],
            pressed=value == getattr(current, part),
        )
        for value in dict.fromkeys(getattr(option, part) for option in attacks)
    ]
    return {"label": label, "controls": controls, "note": ""}


def _asks(option: Option) -> str:
    """What the option's quantifier, if it has one, asks of the sets."""
    if option.quantifier is None:
        return ""
    if option.quantifier.width > 1:
        asked = meaning(option.quantifier)
        return f" {option.quantifier} asks for {asked}." if asked else ""
    sizes, n = [k for (k,) in option.sizes()], len(option.pools[0].worlds)
    if len(sizes) > 2 and sizes[-1] - sizes[0] == len(sizes) - 1:
        accepted = f"{sizes[0]} to {sizes[-1]}"
    else:
        accepted = " or ".join(map(str, sizes))
    return f" {option.pools[0].name} must have size {accepted}, out of {n}."


def _move_name(option: Option, wide: bool) -> str:
    indexed = wide and not option.picks_sets and option.pools
    return f"{option.kind} in set {option.index + 1}" if indexed else option.kind


def _pools(wording: Wording, selection: Selection) -> Iterator[Json]:
    option = selection.option
    for i, (pool, pick) in enumerate(zip(option.pools, selection.picks, strict=True)):
        if option.picks_sets:
            text = f"{pool.name} = {wording.worlds(pick, option.relation)}"
        else:
            text = f"in {pool.name}: {wording.world(min(pick), option.relation) if pick else '?'}"
        yield _control(text, "pool", i, pressed=i == selection.active)


def _control(
    text: str, action: str, value: int = 0, *, pressed: bool | None = None, enabled: bool = True
) -> Json:
    return {"text": text, "action": action, "value": value, "pressed": pressed, "enabled": enabled}
