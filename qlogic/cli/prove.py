"""`qlogic sat` and `qlogic valid`."""

import dataclasses
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.options import Json, Output, option_group
from qlogic.cli.output import finish, note, save_found, say, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.cli.unknown import json_if_unknown
from qlogic.errors import ArgumentError, OutOfTimeError, counted, suggestion
from qlogic.progress import checkpoint, time_limit

if TYPE_CHECKING:
    from qlogic.lab.answers import Answer, Question
    from qlogic.logic import Formula
    from qlogic.model import KripkeModel, Pointed

__all__ = ["commands"]

commands = typer.Typer()

FormulaText = Annotated[
    str,
    typer.Argument(metavar="FORMULA", help="Such as '<majority>p & []q', or - to read stdin."),
]


@dataclasses.dataclass(frozen=True)
class _Options:
    """What the two commands share. Each field is a command-line option."""

    frame: Annotated[
        str | None,
        typer.Option(
            metavar="CLASS", help="K by default; or such as S4, KD45 or 'serial, transitive'."
        ),
    ] = None
    premise: Annotated[
        list[str] | None,
        typer.Option(metavar="FORMULA", help="Assume this at the same world. Repeatable."),
    ] = None
    on: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Ask about all valuations on this frame.")
    ] = None
    at: Annotated[
        str | None, typer.Option(metavar="W", help="With --on, ask about this world only.")
    ] = None
    max_worlds: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Ask only about models up to this size.")
    ] = None
    output: Output = None
    as_json: Json = False


@commands.command()
@reads_graphs
@option_group(_Options, "options")
def sat(formula: FormulaText, *, options: _Options, reading: Reading) -> None:
    """Find a model of a formula, or prove that it has none.

    The status is 0 if it has one, 1 if it has none, and 3 if that is unknown.
    """
    _run("satisfiable", "model", formula, options, reading)


@commands.command()
@reads_graphs
@option_group(_Options, "options")
def valid(formula: FormulaText, *, options: _Options, reading: Reading) -> None:
    """Prove a formula, or find a countermodel.

    The status is 0 if it is valid, 1 if it is not, and 3 if that is unknown.
    """
    _run("valid", "countermodel", formula, options, reading)


def _run(question: "Question", noun: str, text: str, options: _Options, reading: Reading) -> None:
    _check_combination(options, reading)
    report = {"verdict": None, "found": False, noun: None, "max_worlds": options.max_worlds}
    report |= {"proved_smallest": False, "counts": None}
    with json_if_unknown(report, options.as_json):
        answer = _answer(question, text, options, reading)
        if answer.found:  # the verdict stands, even if shrinking the model used up the time
            with suppress(OutOfTimeError):
                checkpoint()
        report |= _json(answer) if options.as_json else {}
    if options.as_json:
        say_json(report)
    else:
        say(answer if options.max_worlds is None else _bounded(answer, options.max_worlds))
    if options.output is not None and answer.found and answer.model is None:
        note(f"the {noun} is too large to write out, so {options.output} was not written")
    else:
        save_found(None if answer.model is None else answer.model.model, options.output)
    finish(answer.verdict)


def _check_combination(options: _Options, reading: Reading) -> None:
    if options.on is None and (options.at is not None or reading != Reading()):
        raise ArgumentError("--at and the options for reading a graph need --on MODEL")
    if options.on is not None and (options.frame is not None or options.max_worlds is not None):
        raise ArgumentError("--on names the one frame, so --frame and --max-worlds do not apply")


def _answer(question: "Question", text: str, options: _Options, reading: Reading) -> "Answer":
    from qlogic.lab.answers import Answer
    from qlogic.lab.proofs import settled

    frame = "K" if options.frame is None else options.frame
    formula = sys.stdin.read() if text == "-" else text
    asked = Answer.to(question, formula, frame, options.premise or ())
    if options.on is not None:
        on = _frame(reading.load(options.on), options.at, options.on, asked.sought)
        asked = dataclasses.replace(asked, frame=on)
    with time_limit(None):  # the command's limit then binds even after a step has outlived it
        return settled(asked, options.max_worlds)


def _frame(
    model: "KripkeModel", at: str | None, path: Path, formula: "Formula"
) -> "KripkeModel | Pointed":
    names = [name for name in model.relations if name is not None]
    for name in sorted(formula.relation_names.difference(names)):
        note(f"note: no edge is in the relation {name!r}{suggestion(name, names)}")
    return model if at is None else point_at(model, at, path)


def _json(answer: "Answer") -> dict[str, Any]:
    from qlogic.formats.model_file import to_json

    return {
        "verdict": answer.verdict,
        "found": answer.found,
        answer.noun: answer.model and to_json(answer.model.model),
        "proved_smallest": answer.proved_smallest,
        "counts": None if answer.counts is None else answer.counts.to_json(),
    }


def _bounded(answer: "Answer", max_worlds: int) -> str:
    if answer.found:
        return f"{answer.caption}\n{answer.evidence}"
    where = "" if str(answer.frame) == "K" else f" in {answer.frame}"
    bound = counted(max_worlds, "world")
    return f"None up to {bound}{where}. Larger {answer.noun}s were not searched."
