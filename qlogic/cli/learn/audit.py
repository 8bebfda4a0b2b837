"""qlogic audit"""

from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.learn.data import Data, DataOptions, Logics, reads_data
from qlogic.cli.options import Json
from qlogic.cli.output import say, say_json

if TYPE_CHECKING:
    from qlogic.learn.auditing import Ceiling

__all__ = ["audit"]

MAX_GROUPS = 5
MAX_ROWS = 8


@reads_data
def audit(
    data: Data,
    logic: Logics = None,
    depth: Annotated[int, typer.Option(metavar="D", min=0, help="The greatest depth.")] = 3,
    as_json: Json = False,
    *,
    options: DataOptions,
) -> None:
    """Show whether a logic is expressive enough for the data.

    For each logic and depth it prints the number of types, the best accuracy that any classifier
    on that table could reach, and the graphs with equal rows and different labels. The default
    logics are basic, majority, ratio and graded.
    """
    from qlogic.learn import auditing
    from qlogic.learn.selection import candidate_logics

    logics = candidate_logics(logic or auditing.LOGICS)
    result = auditing.audit(options.load(data), logics, depth)
    if as_json:
        say_json([ceiling._asdict() for ceiling in result.ceilings])
        return
    say(result)
    if deepest := [c for c in result.ceilings if c.depth == depth and c.conflicts]:
        say(f"\nEqual rows and different labels at depth {depth} (from 0; --json lists all):")
        for ceiling in deepest:
            say(f"  {ceiling.logic}: {_groups(ceiling)}")


def _groups(ceiling: "Ceiling") -> str:
    shown = [
        " = ".join([*map(str, rows[:MAX_ROWS]), *[".."] * (len(rows) > MAX_ROWS)])
        for rows in ceiling.conflicts[:MAX_GROUPS]
    ]
    more = len(ceiling.conflicts) - len(shown)
    return "; ".join([*shown, *[f"and {more:,} more"] * bool(more)])
