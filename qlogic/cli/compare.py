"""`qlogic compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.equivalence import note_equivalence
from qlogic.cli.options import Depth, Json, Timeout
from qlogic.cli.output import finish, note, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.errors import ArgumentError
from qlogic.progress import time_limit

if TYPE_CHECKING:
    from qlogic.model import KripkeModel, Pointed

__all__ = ["commands"]

commands = typer.Typer()

USUAL_LOGICS = ("basic", "majority", "ratio", "graded")


@commands.command()
@reads_graphs
def compare(
    first: Annotated[Path, typer.Argument(metavar="A", help="A graph file.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another, or the same again.")],
    at: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="W V", help="A world of each; by default, their start worlds."),
    ] = None,
    logic: Annotated[
        str | None,
        typer.Option(metavar="L", help="By default, each of basic, majority, ratio and graded."),
    ] = None,
    depth: Depth = None,
    whole: Annotated[
        bool, typer.Option("--whole", help="Compare whole graphs, ignoring start worlds.")
    ] = False,
    shortest: Annotated[
        bool, typer.Option("--shortest", help="Search for the smallest formula, by clingo.")
    ] = False,
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Also ask the game and the type formula.")
    ] = False,
    timeout: Timeout = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Find a formula that tells two pointed graphs apart, if any does.

    The formula is true in A and false in B. Files without start worlds are compared as whole
    graphs, by the logic's own quantifiers over all worlds. The exit status is 0 if they are
    equivalent under every logic tried, and otherwise 1.
    """
    from qlogic import Logic
    from qlogic.cli import verdicts

    logics = [Logic(text) for text in (USUAL_LOGICS if logic is None else [logic])]
    for chosen in logics if shortest else ():
        chosen.require_plain("--shortest")
    if whole and at:
        raise ArgumentError("--whole compares graphs and --at compares worlds; choose one")
    models = reading.load_pair(first, second)
    relations = models[0].relations + models[1].relations
    note_equivalence(relations, logics, (first, second), named=logic is not None)
    points = None if whole else _points(models, at, (first, second))
    if points is None and (shortest or cross_check):
        raise ArgumentError("--shortest and --cross-check compare two worlds; name them with --at")
    with time_limit(timeout):
        if points is None:
            rows = [verdicts.on_graphs(*models, chosen, depth, as_json) for chosen in logics]
        else:
            rows = [verdicts.on_worlds(*points, chosen, depth, cross_check) for chosen in logics]
            if shortest:  # last, so that running out of time here still leaves every verdict
                rows = list(verdicts.with_shortest(rows, *points))
    if as_json:
        answers = [row.to_json() for row in rows]
        say_json(answers if logic is None else answers[0])
    else:
        verdicts.show(rows, (first, second))
    finish(all(row.comparison.equivalent for row in rows))


def _points(
    models: "tuple[KripkeModel, KripkeModel]", at: tuple[str, str] | None, paths: tuple[Path, Path]
) -> "tuple[Pointed, Pointed] | None":
    if at is None and models[0].start is None and models[1].start is None:
        note("note: neither file has a start world, so the whole graphs are compared")
        return None
    first, second = map(point_at, models, at or (None, None), paths)
    return first, second
