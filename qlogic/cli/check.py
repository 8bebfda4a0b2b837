"""`qlogic check`."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.options import Json
from qlogic.cli.output import finish, note, say, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.errors import ArgumentError, listing, suggestion

if TYPE_CHECKING:
    from qlogic.logic import Formula
    from qlogic.model import KripkeModel
    from qlogic.view.account import Step

__all__ = ["commands", "note_missing_names"]

commands = typer.Typer()

NOTED_NAMES = 5  # each takes a search for a name like it


@commands.command()
@reads_graphs
def check(
    path: Annotated[Path, typer.Argument(metavar="MODEL", help="A graph file.")],
    text: Annotated[str, typer.Argument(metavar="FORMULA", help="As in '<majority>p & []q'.")],
    at: Annotated[str | None, typer.Option(metavar="W", help="Check at this world only.")] = None,
    why: Annotated[
        bool, typer.Option("--why", help="Explain the verdict at W, or else at the start.")
    ] = False,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="The most steps of --why; by default 60.")
    ] = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """List the worlds where a formula holds, or check it at one.

    With --at or --why, the exit status is 0 if it holds and 1 if it does not.
    """
    from qlogic.logic import parse
    from qlogic.semantics import holds, truth_values

    if steps is not None and not why:
        raise ArgumentError("--steps needs --why")
    formula, model = parse(text), reading.load(path)
    note_missing_names(formula, model)
    if why:
        from qlogic.semantics.local import is_sentence
        from qlogic.view import account

        subject = model if at is None and is_sentence(formula) else point_at(model, at, path)
        answer = account.why(subject, formula, account.DEFAULT_STEPS if steps is None else steps)
        if as_json:
            say_json({"holds": answer.holds, "why": _as_data(answer.root)})
        else:
            say(answer)
        finish(answer.holds)
    if at is not None:
        verdict = holds(point_at(model, at, path), formula)
        if as_json:
            say_json({"holds": verdict})
        else:
            say(f"{'holds' if verdict else 'does not hold'} at {at}")
        finish(verdict)
    worlds = [model.worlds[i] for i in truth_values(model, formula).nonzero()[0].tolist()]
    if as_json:
        say_json({"worlds": worlds})
    else:
        note(f"holds at {len(worlds):,} of {len(model.worlds):,} worlds")
        if worlds:
            say("\n".join(map(str, worlds)))


def _as_data(step: "Step") -> dict[str, Any]:
    """A step's fields, without the evidence that it does not have."""
    from qlogic.view.wording import brief

    data = vars(step) | {
        "formula": brief(step.formula, most=200),
        "steps": list(map(_as_data, step.steps)),
        "assignment": step.assignment or None,
        "path": step.path and vars(step.path),
        "cycle": step.cycle and vars(step.cycle),
    }
    return {key: value for key, value in data.items() if value is not None}


def note_missing_names(formula: "Formula", model: "KripkeModel") -> None:
    relations = [name for name in model.relations if name is not None]
    _note_missing("no world has the proposition", formula.propositions, model.propositions())
    _note_missing("no edge is in the relation", formula.relation_names, relations)


def _note_missing(words: str, used: frozenset[str], known: Collection[str]) -> None:
    missing = sorted(used.difference(known))
    for name in missing[:NOTED_NAMES]:
        note(f"note: {words} {name!r}{suggestion(name, sorted(known))}")
    if others := missing[NOTED_NAMES:]:
        note(f"note: nor {listing(others)}")
