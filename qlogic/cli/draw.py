"""`qlogic draw`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qlogic.cli.check import note_missing_names
from qlogic.cli.options import Depth
from qlogic.cli.output import note
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.errors import ArgumentError

if TYPE_CHECKING:
    from qlogic.model import KripkeModel, Pointed

__all__ = ["commands"]

commands = typer.Typer()


@commands.command()
@reads_graphs
def draw(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="The model to draw.")],
    other: Annotated[
        Path | None, typer.Argument(metavar="[OTHER]", help="A model to draw beside it.")
    ] = None,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .png, .svg, .pdf, .dot, .tikz or .tex file; may be repeated. "
            "By default, a PNG in the current folder, named after the model.",
        ),
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(metavar="W", help="The chosen world; for two models, give --at twice."),
    ] = None,
    formula: Annotated[
        str | None,
        typer.Option(
            metavar="F",
            help="Fill the worlds where this formula holds, and number a fixpoint's stages.",
        ),
    ] = None,
    logic: Annotated[
        str | None,
        typer.Option(metavar="L", help="Draw Q-WL's rounds or, for two models, their comparison."),
    ] = None,
    depth: Depth = None,
    radius: Annotated[
        int | None,
        typer.Option(metavar="R", min=0, help="Draw only R steps around the chosen world."),
    ] = None,
    layout: Annotated[
        str, typer.Option(metavar="NAME", help="auto, layers, spring or circle.")
    ] = "auto",
    names: Annotated[bool, typer.Option(help="Show the names of worlds.")] = True,
    proposition: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help="Show only this proposition; may be repeated."),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Replace the heading.")] = None,
    equivalence: Annotated[
        bool,
        typer.Option(
            "--equivalence", help="Draw equivalence relations without loops and arrowheads."
        ),
    ] = False,
    equivalence_of: Annotated[
        list[str] | None,
        typer.Option(metavar="R", help="Draw only the relation R that way; may be repeated."),
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Draw a model, where a formula holds, the rounds of Q-WL, or a comparison.

    A model past 150 worlds or 800 edges is drawn around its chosen world.
    """
    from qlogic import view
    from qlogic.logic import parse
    from qlogic.model import Pointed
    from qlogic.view.render.figure import format_of

    paths = [model] if other is None else [model, other]
    targets = output or [_default_output(paths)]
    for target in targets:
        format_of(target)
    if formula is not None and logic is not None:
        raise ArgumentError("give --formula or --logic, not both")
    if depth is not None and logic is None:
        raise ArgumentError("--depth needs --logic")
    with _warnings_as_notes():
        sides = _sides(paths, at or [], reading)
        if formula is not None:
            for side in sides:
                note_missing_names(
                    parse(formula), side.model if isinstance(side, Pointed) else side
                )
        subject = sides if logic is None else _analysis(sides, paths, logic, depth)
        figure = view.draw(
            subject,
            formula,
            radius=radius,
            layout=layout,
            names=names,
            propositions=proposition or None,
            title=title,
            equivalence=equivalence_of or equivalence,
        )
        for target in targets:
            figure.save(target)
            note(f"wrote {target}")


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    """matplotlib warns of each letter that its font lacks, every time, with lines of source."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        note(f"note: {message}")


def _default_output(paths: list[Path]) -> Path:
    target = Path("-".join(path.stem for path in paths) + ".png")
    if target.exists():
        raise ArgumentError(f"{target} exists; to replace it, give -o {target}")
    return target


def _sides(paths: list[Path], at: list[str], reading: Reading) -> "list[KripkeModel | Pointed]":
    if len(at) not in (0, len(paths)):
        raise ArgumentError("give --at once for each model, as in --at w --at v")
    models = reading.load_pair(*paths) if len(paths) == 2 else [reading.load(*paths)]
    return [point_at(*side) for side in zip(models, at, paths, strict=True)] if at else [*models]


def _analysis(
    sides: "list[KripkeModel | Pointed]", paths: list[Path], logic: str, depth: int | None
) -> object:
    """The refinement of one model, or the comparison of two."""
    from qlogic.model import Pointed
    from qlogic.wl import compare, refine

    if len(sides) == 2:
        if any(isinstance(side, Pointed) or side.start is not None for side in sides):
            sides = [
                side if isinstance(side, Pointed) else point_at(side, None, path)
                for side, path in zip(sides, paths, strict=True)
            ]
        return compare(sides[0], sides[1], logic, depth)
    model = sides[0]
    if isinstance(model, Pointed):
        model = model.model.with_start(model.world)
    return refine(model, logic, depth)
