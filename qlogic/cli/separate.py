"""`qlogic separate`."""

from typing import Annotated

import typer

from qlogic.cli.options import Json, MaxDegree, Output, Timeout
from qlogic.cli.output import finish, save_found, say, say_json
from qlogic.errors import ArgumentError

__all__ = ["commands"]

commands = typer.Typer()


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
    save_found(pair.model if pair else None, output)
    finish(pair is not None)
