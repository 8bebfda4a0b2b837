"""`qlogic sat` and `qlogic valid`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.options import Json, MaxWorlds, Output, Timeout
from qlogic.cli.output import finish, save_found, say, say_json

if TYPE_CHECKING:
    from qlogic.logic import Formula

__all__ = ["commands"]

commands = typer.Typer()


FormulaText = Annotated[str, typer.Argument(metavar="FORMULA", help="Such as '<majority>p & []q'.")]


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
    save_found(model, output)
    return model is not None
