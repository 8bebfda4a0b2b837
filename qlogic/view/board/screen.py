"""Everything that the board shows, as JSON: its sentences, its controls and its picture."""

from collections.abc import Callable, Iterator
from typing import Any

from qlogic.errors import counted
from qlogic.game import Match, Option
from qlogic.game.rules import SWAPPING
from qlogic.game.wording import along, gloss, member_noun, relation_name
from qlogic.view.board.graphs import graphs
from qlogic.view.board.selection import Selection, StepSelection
from qlogic.view.board.session import Session
from qlogic.view.reasons import meaning
from qlogic.view.wording import shown

__all__ = ["screen"]

Json = dict[str, Any]

MAX_SENTENCE = 240

_PURPOSES = {
    "accept": "Let X stand.",
    "contest-x": "Claim that X splits two worlds that are alike. You go on defending.",
    "spill": "Pick P: any worlds that are unlike all on the side of X. It may stay empty, and the "
    "reply will have to include it.",
    "reply": "Pick X': the worlds on the other side that match X.",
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
    variant = f", {match.rules}" if match.classical or not game.rules.standard else ""
    return {
        "turn": session.turn,
        "title": f"{shown(game.logic, 80)}, {counted(referee.rounds, 'round')}{variant}",
        "bar": [
            *(_control(f"Player {i}", "player", i, pressed=match.human == i) for i in (1, 2)),
            _control("Undo", "undo", enabled=session.can_undo),
            _control("Restart", "restart", enabled=match.can_undo),
        ],
        "graphs": graphs(session),
        "help": "Dark worlds hold pebbles."
        + " Click a ringed world." * bool(selection and selection.clickable),
        "headline": _headline(match),
        "outcome": "" if selection else "won" if referee.winner == match.human else "lost",
        "latest": [shown(line, MAX_SENTENCE) for line in _latest(match)],
        "swap": _swap(match),
        "rows": [] if selection is None else list(_rows(selection)),
        "instruction": shown(_task(selection) if selection else referee.instruction, MAX_SENTENCE),
        "actions": [
            *(_confirmation(selection) if selection and not match.classical else ()),
            _control("Hint", "hint", enabled=not match.over),
        ],
        "message": shown(session.message, 2 * MAX_SENTENCE),
        "tone": session.tone,
        "transcript": referee.transcript,
    }


def _headline(match: Match) -> str:
    referee, you = match.referee, match.human
    if referee.winner is not None:
        return "You win." if referee.winner == you else "The solver wins."
    role = "attack" if referee.state.attacker == you else "defend"
    when = f"round {referee.round:,} of {referee.rounds:,}"
    return f"Your move, in {when}. You are Player {you}, and {role}."


def _latest(match: Match) -> list[str]:
    """The student's last move, and the solver's since."""
    moves = [line.strip() for line in match.referee.transcript if line.startswith("  Player")]
    own = (i for i, turn in enumerate(match.referee.turns) if turn.before.player == match.human)
    return moves[max(own, default=0) :]


def _swap(match: Match) -> str:
    """A notice, if the roles have swapped since the student last moved."""
    for before, _, after in reversed(match.referee.turns):
        if before.attacker != after.attacker:
            role = "attack" if after.attacker == match.human else "defend"
            return f"The roles swapped: you now {role}."
        if before.player == match.human:
            break
    return ""


def _task(selection: Selection) -> str:
    """What to do for the selected kind of move."""
    option, wording = selection.option, selection.wording
    if isinstance(selection, StepSelection):
        if selection.ways:
            return (
                f"Several steps lead to {wording.world(min(selection.picks[0]), None)}. Which one?"
            )
        if option.kind == "answer":
            return f"Answer: click one of the {option.pools[0].name}."
        return f"Step from {' or '.join(map(wording.side, wording.sides))}: click where to go."
    if option.pebble is None:
        swap = " The roles will swap." * (option.kind in SWAPPING)
        return _PURPOSES[option.kind] + swap + _asks(option)
    members, means = (
        wording.members(option.pebble, option.relation),
        gloss(wording.game, option.relation),
    )
    remark = f" ({means})" if means and means.split()[-1] not in members else ""
    names = " and ".join(pool.name for pool in option.pools)
    return f"Pick {names} among the {members}{remark}.{_asks(option)}"


def _rows(selection: Selection) -> Iterator[Json]:
    """The choices besides the worlds."""
    option, wording, options = selection.option, selection.wording, selection.options
    game = wording.game
    if isinstance(selection, StepSelection):
        steps = [
            _control(f"from {wording.side(o.pebble)}{along(game, o.relation)}", "option", i)
            for i, o in enumerate(options)
            if o in selection.ways and o.pebble is not None
        ]
        yield from [{"label": "Step", "controls": steps}] if steps else []
    elif option.kind == "attack":
        side, relation = ("Graph", "Pebble") if game.frame.variables else ("Pebble", "Relation")
        yield _choice(side, selection, "pebble", wording.side)
        if game.model.has_named_edges or not game.logic.is_plain:
            yield _choice(relation, selection, "relation", relation_name)
        yield _choice("Quantifier", selection, "quantifier", str)
    else:
        wide = any(other.index for other in options)
        moves = [
            _control(_move_name(other, wide), "option", i, pressed=other is option)
            for i, other in enumerate(options)
        ]
        yield {"label": "Move", "controls": moves}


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
    return {"label": label, "controls": controls}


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
    among = f"{n:,}" if option.kind == "attack" else counted(n, member_noun(option.relation))
    return f" The quantifier {option.quantifier} holds of {accepted} out of {among}."


def _move_name(option: Option, wide: bool) -> str:
    indexed = wide and not option.picks_sets and option.pools
    return f"{option.kind} in set {option.index + 1}" if indexed else option.kind


def _confirmation(selection: Selection) -> Iterator[Json]:
    """What is picked from each pool, and the button that plays it."""
    option, wording = selection.option, selection.wording
    yield _control("Play this move", "play")
    for i, (pool, pick) in enumerate(zip(option.pools, selection.picks, strict=True)):
        if option.picks_sets:
            text = f"{pool.name} = {wording.worlds(pick, option.relation)}"
        else:
            text = f"in {pool.name}: {wording.world(min(pick), option.relation) if pick else '?'}"
        yield _control(shown(text, 80), "pool", i, pressed=i == selection.active)


def _control(
    text: str, action: str, value: int = 0, *, pressed: bool | None = None, enabled: bool = True
) -> Json:
    return {"text": text, "action": action, "value": value, "pressed": pressed, "enabled": enabled}
