"""`qlogic verify`."""

from typing import Annotated

import typer

from qlogic.cli.options import Json, MaxDegree, MaxWorlds, Output, Scheduler, Seed, Timeout
from qlogic.cli.output import Status, finish, note, save_found, say, say_json

__all__ = ["commands"]

commands = typer.Typer()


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
    check: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Run only this check, or with games all that play; repeatable."
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Parallel processes; -1 for one per core. By default, as many as pay."
        ),
    ] = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Hold the game, Q-WL, the model checker and the prover against one another on random cases.

    The status is 1 if they disagree, and -o then saves the first such pair, shrunk, as one model.
    If the logic has `global` or variables, its two graphs are also saved apart, with .w0 and .v0
    before the suffix. A run that is interrupted or out of time reports what it had covered.
    """
    from qlogic import lab
    from qlogic.forks import forks_allowed

    try:
        with forks_allowed():
            report = lab.verify(
                logic,
                models,
                seed,
                without=without or (),
                unfinished=unfinished,
                max_worlds=max_worlds,
                max_degree=max_degree,
                rounds=rounds,
                checks=check or None,
                jobs=jobs,
                scheduler=scheduler,
                timeout=timeout,
            )
    except lab.UnfinishedSweepError as error:
        report = error.report
    say_json(report.to_json()) if as_json else say(report)
    example = report.examples[0] if report.examples else None
    save_found(example.model if example and example.pair else None, output)
    if example and example.needs_two_graphs and output:
        paths = [output.with_stem(f"{output.stem}.{point.world}") for point in example.pair]
        for point, path in zip(example.pair, paths, strict=True):
            save_found(point.model, path)
        note(f"this logic sees all of a graph, so compare the two in {paths[0]} and {paths[1]}")
    if report.stopped and not report.disagreements:
        note(f"unknown: {report.stopped}")
        raise typer.Exit(Status.INTERRUPTED if report.stopped == "interrupted" else Status.UNKNOWN)
    finish(report.passed)
