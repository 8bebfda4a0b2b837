"""`qlogic separate` and `qlogic define`."""

from pathlib import Path
from typing import Annotated

import typer

from qlogic import lab
from qlogic.cli.options import Json, Output
from qlogic.cli.output import finish, save_found, say, say_json
from qlogic.cli.unknown import json_if_unknown
from qlogic.errors import ArgumentError, UndecidedError

__all__ = ["commands"]

commands = typer.Typer()

_NO_PAIR = dict.fromkeys(["pair", "formula", "degree", "counts", "proved_smallest"])


@commands.command()
def separate(
    logics: Annotated[
        list[str], typer.Argument(metavar="L1 L2 [L3 ..]", help="Such as ratio 'ratio(10)'.")
    ],
    max_degree: Annotated[
        int | None,
        typer.Option("--max-degree", metavar="N", min=0, help="Ask only up to this out-degree."),
    ] = None,
    diagram: Annotated[
        bool, typer.Option("--diagram", help="Give the diagram, even of two logics.")
    ] = False,
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Find the smallest pair of worlds that L1 tells apart and L2 does not.

    The status is 1 if there is proved to be none, and 3 if that stays unknown. -o saves the pair
    as one model, with the points w0 and v0. For more than two logics, give the diagram of their
    distinguishing power.
    """
    if len(logics) < 2:
        raise ArgumentError("separate needs two logics or more, as in: separate graded basic")
    if diagram or len(logics) > 2:
        if output is not None:
            raise ArgumentError("-o saves one pair, so it goes with two logics and no --diagram")
        result = lab.diagram_of_logics(logics, max_degree)
        any_pair = bool(result.separations) or (None if result.unsettled else False)
        say_json({"found": any_pair} | result.to_json()) if as_json else say(result)
        if result.unsettled:
            raise UndecidedError("unknown: a part of the diagram is not proved")
        return
    finer, coarser = logics
    unknown = {"found": None, "proved": False, **_NO_PAIR, "max_degree": max_degree}
    with json_if_unknown(unknown, as_json):
        pair = lab.separate_logics(finer, coarser, max_degree)
    if as_json:
        verdict = {"found": pair is not None, "proved": pair is not None or max_degree is None}
        say_json(unknown | verdict | (pair.to_json() if pair else {}))
    elif pair is not None:
        say(pair)
    else:
        bounded = (
            f"None up to out-degree {max_degree}. On all models within that bound, of any size,"
        )
        say("None, at any out-degree. It is proved that" if max_degree is None else bounded)
        say(f"{coarser} tells apart at each depth whatever {finer} does.")
    _save(pair, output)
    finish(pair is not None)


@commands.command()
def define(
    quantifier: Annotated[
        str, typer.Argument(metavar="Q", help="Such as majority or '{k % 3 == 1}'.")
    ],
    logic: Annotated[str, typer.Option("--in", metavar="L", help="The logic, as in 'some, more'.")],
    output: Output = None,
    as_json: Json = False,
) -> None:
    """Find a short formula of the logic L that is proved equivalent to <Q>p, or to <Q>(p, q, ..).

    The status is 1 if there is proved to be none, and 3 if that stays unknown. -o saves the pair
    that rules one out, if a single pair does.
    """
    unknown = dict.fromkeys(["definable", "formula", "separation", "rays"])
    with json_if_unknown(unknown, as_json):
        answer = lab.definability(quantifier, logic)
    say_json(answer.to_json()) if as_json else say(answer)
    _save(answer.separation, output)
    finish(bool(answer))


def _save(pair: "lab.Separation | None", output: Path | None) -> None:
    if output is not None:  # a huge pair's models are built only on demand
        save_found(pair.model if pair else None, output)
