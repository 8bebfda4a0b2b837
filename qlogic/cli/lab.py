"""qlogic verify, sat, valid and separate."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.options import Jobs, Json, Output, Scheduler, Seed, Timeout
from qlogic.cli.output import Status, finish, note, say, say_json
from qlogic.errors import ArgumentError

if TYPE_CHECKING:
    from qlogic.logic import Formula
    from qlogic.model import KripkeModel

__all__ = ["commands"]

commands = typer.Typer()

FormulaText = Annotated[str, typer.Argument(metavar="FORMULA", help="Such as '<majority>p & []q'.")]
MaxWorlds = Annotated[
    int, typer.Option("--max-worlds", metavar="N", min=1, help="The most worlds in a model.")
]
MaxDegree = Annotated[
    int, typer.Option("--max-degree", metavar="N", min=0, help="The greatest out-degree.")
]


@commands.command()
def verify(
    logic: Annotated[
        str | None,
        typer.Option(metavar="L", help="One logic. By default, built-in and random ones in turn."),
    ] = None,
    models: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many pairs of models to check.")
    ] = 200,
    seed: Seed = 0,
    without: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Drop a rule of the game; repeatable.")
    ] = None,
    unfinished: Annotated[
        str, typer.Option(metavar="WHO", help="Who wins when rounds run out: defender or player2.")
    ] = "defender",
    max_worlds: MaxWorlds = 8,
    max_degree: MaxDegree = 4,
    rounds: Annotated[
        int, typer.Option(metavar="D", min=1, help="The most rounds in a bounded game.")
    ] = 3,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Hold the game, Q-WL and the model checker against one another on random hard pairs.

    The status is 1 if they disagree, and -o then saves the first such pair, shrunk. A run that is
    interrupted or out of time reports what it had covered.
    """
    from qlogic import lab

    try:
        report = lab.verify(
            logic,
            models,
            seed,
            without=without or (),
            unfinished=unfinished,
            max_worlds=max_worlds,
            max_degree=max_degree,
            rounds=rounds,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
        )
    except lab.UnfinishedSweepError as error:
        report = error.report
    say_json(report.to_json()) if as_json else say(report)
    _save(report.examples[0].model if report.examples else None, output)
    if report.stopped and not report.disagreements:
        note(f"unknown: {report.stopped}")
        raise typer.Exit(Status.INTERRUPTED if report.stopped == "interrupted" else Status.UNKNOWN)
    finish(report.passed)


@commands.command()
def sat(
    formula: FormulaText,
    max_worlds: MaxWorlds = 6,
    timeout: Timeout = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Find a model of a formula with the fewest worlds.

    The status is 1 if there is none within the bound. There may still be a larger one.
    """
    from qlogic.logic import parse

    finish(_search(parse(formula), "model", max_worlds, timeout, output, as_json))


@commands.command()
def valid(
    formula: FormulaText,
    max_worlds: MaxWorlds = 6,
    timeout: Timeout = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Find a countermodel to a formula with the fewest worlds.

    The status is 0 if there is none within the bound, which is not a proof of validity.
    """
    from qlogic.logic import parse

    finish(not _search(~parse(formula), "countermodel", max_worlds, timeout, output, as_json))


@commands.command()
def separate(
    logics: Annotated[
        list[str], typer.Argument(metavar="L1 L2 [L3 ..]", help="Such as ratio 'ratio(10)'.")
    ],
    max_degree: MaxDegree = 12,
    diagram: Annotated[
        bool, typer.Option("--diagram", help="Give the diagram, even of two logics.")
    ] = False,
    timeout: Timeout = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Find the smallest pair of worlds that L1 tells apart and L2 does not.

    The status is 1 if there is none up to the out-degree. -o saves the pair as one model, with
    the points w0 and v0. For more than two logics, give the diagram of their distinguishing power.
    """
    from qlogic.lab import diagram_of_logics, separate_logics

    if len(logics) < 2:
        raise ArgumentError("separate needs two logics or more, as in: separate graded basic")
    if diagram or len(logics) > 2:
        if output is not None:
            raise ArgumentError("-o saves one pair, so it goes with two logics and no --diagram")
        result = diagram_of_logics(logics, max_degree, timeout=timeout)
        found = {"found": bool(result.separations)}
        say_json(found | result.to_json()) if as_json else say(result)
        return
    finer, coarser = logics
    pair = separate_logics(finer, coarser, max_degree, timeout=timeout)
    if as_json:
        details = pair.to_json() if pair else dict.fromkeys(["pair", "formula", "degree"])
        say_json({"found": pair is not None, **details, "max_degree": max_degree})
    elif pair is None:
        say(f"None up to out-degree {max_degree}. On all models within that bound, of any size,")
        say(f"{coarser} tells apart at each depth whatever {finer} does.")
    else:
        say(pair)
    _save(pair.model if pair else None, output)
    finish(pair is not None)


def _search(
    formula: "Formula",
    noun: str,
    max_worlds: int,
    timeout: float | None,
    output: Path | None,
    as_json: bool,
) -> bool:
    """Print a model of the formula, calling it by this noun. Returns whether there was one."""
    from qlogic.errors import counted
    from qlogic.formats.model_file import to_json
    from qlogic.lab import find_model
    from qlogic.lab.sketch import describe

    point = find_model(formula, max_worlds, timeout=timeout)
    model = None if point is None else point.model
    if as_json:
        written = None if model is None else to_json(model)
        say_json({"found": model is not None, noun: written, "max_worlds": max_worlds})
    elif model is None:
        say(f"None up to {counted(max_worlds, 'world')}. Larger {noun}s were not searched.")
    else:
        say(f"A {noun} at w0, with {counted(len(model.worlds), 'world')}; none has fewer.")
        say(describe(model))
    _save(model, output)
    return model is not None


def _save(model: "KripkeModel | None", path: Path | None) -> None:
    from qlogic.formats import save

    if path is not None and model is None:
        note(f"nothing was found, so {path} was not written")
    elif path is not None and model is not None:
        save(model, path)
