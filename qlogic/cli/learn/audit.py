"""qlogic audit"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.learn.data import DataOptions, Logics, reads_data, report_unlabeled
from qlogic.cli.options import Json
from qlogic.cli.output import note, say, say_json

if TYPE_CHECKING:
    from qlogic.learn import Audit

__all__ = ["audit"]

MAX_GROUPS = 5
MAX_ROWS = 8


@reads_data
def audit(
    data: Annotated[
        list[str],
        typer.Argument(
            metavar="DATA...", help="A data set as for classify, or files or a folder of graphs."
        ),
    ],
    logic: Logics = None,
    depth: Annotated[
        int | None,
        typer.Option(
            metavar="D", min=0, help="The greatest depth. By default 3 with labels, and else any."
        ),
    ] = None,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="Count the consecutive pairs that are told apart.")
    ] = False,
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Parallel processes; -1 for one per core. By default only molecules are read so.",
        ),
    ] = None,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Show whether a logic is expressive enough for the data.

    For each logic and depth it prints the number of types, the best accuracy that any classifier
    on that table could reach, and the graphs with equal rows and different labels. Of graphs
    without labels it counts the classes that each logic tells apart. The default logics are basic,
    majority, ratio and graded.
    """
    from qlogic.learn import auditing
    from qlogic.learn.candidates import candidate_logics

    logics = candidate_logics(logic or auditing.LOGICS)
    dataset = options.load(
        data, labeled=False if pairs else None, measured=None, jobs=-1 if jobs is None else jobs
    )
    if dataset.y is not None and not pairs:
        report_unlabeled(dataset)
    elif dataset.smiles and not pairs:
        note("note: no column holds classes to predict; --target names one")
    result = auditing.audit(dataset, logics, depth, pairs=pairs, jobs=1 if jobs is None else jobs)
    if as_json:
        say_json([each._asdict() for each in result.ceilings or result.classes or result.pairs])
        return
    say(result)
    heading, found = _alike(result)
    if found := [(name, groups) for name, groups in found if groups]:
        say(f"\n{heading} (from 0; --json lists all):")
        for name, groups in found:
            say(f"  {name}: {_groups(groups)}")


def _alike(result: "Audit") -> tuple[str, list[tuple[str, list[list[int]]]]]:
    """A heading, and for each logic the groups that it does not tell apart."""
    if result.classes:
        return "Graphs not told apart", [(c.logic, c.alike) for c in result.classes]
    if result.pairs:
        left = [(c.logic, [[pair] for pair in c.not_told_apart]) for c in result.pairs]
        return "Pairs not told apart", left
    depth = result.ceilings[-1].depth
    deepest = [(c.logic, c.conflicts) for c in result.ceilings if c.depth == depth]
    return f"Equal rows and different labels at depth {depth}", deepest


def _groups(groups: Sequence[Sequence[int]]) -> str:
    shown = [
        " = ".join([*map(str, rows[:MAX_ROWS]), *[".."] * (len(rows) > MAX_ROWS)])
        for rows in groups[:MAX_GROUPS]
    ]
    more = len(groups) - len(shown)
    return "; ".join([*shown, *[f"and {more:,} more"] * bool(more)])
