"""`qlogic refine`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.equivalence import note_equivalence
from qlogic.cli.options import Depth, Json
from qlogic.cli.output import say, say_json, say_table
from qlogic.cli.reading import Reading, reads_graphs
from qlogic.errors import counted

if TYPE_CHECKING:
    from qlogic.wl import Refinement

__all__ = ["commands"]

commands = typer.Typer()

SHOWN_ROUNDS = 20


@commands.command()
@reads_graphs
def refine(
    path: Annotated[Path, typer.Argument(metavar="MODEL", help="A graph file.")],
    logic: Annotated[
        str | None,
        typer.Option(
            metavar="L", help="Quantifiers and families, as in 'some, majority'. Default: graded."
        ),
    ] = None,
    depth: Depth = None,
    types: Annotated[
        bool, typer.Option("--types", help="List each class with its type formula.")
    ] = False,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Color the worlds by Q-WL, and count the classes of each round."""
    from qlogic import Logic, wl

    chosen, model = Logic("graded" if logic is None else logic), reading.load(path)
    note_equivalence(model.relations, [chosen], [path], named=logic is not None)
    result = wl.refine(model, chosen, depth)
    listed = _types(result) if types else []
    if as_json:
        summary: dict[str, Any] = {
            "logic": str(chosen),
            "worlds": len(model.worlds),
            "edges": model.edge_count,
            "depth": result.depth,
            "stable": result.stable,
            "classes": result.counts,
        }
        if types:
            summary["types"] = [{"formula": text, "worlds": worlds} for text, worlds in listed]
        say_json(summary)
        return
    worlds, edges = counted(len(model.worlds), "world"), counted(model.edge_count, "edge")
    say(f"{worlds}, {edges}, under {chosen}")
    say_table(["round", "classes"], _rounds(result))
    say(f"{'stable' if result.stable else 'stopped'} after round {result.depth:,}")
    for text, members in listed:
        say(f"\n{text}\n  {', '.join(map(str, members))}")


def _rounds(refinement: "Refinement") -> list[tuple[str, str]]:
    """Each round with its number of classes. Of many, the first and the last few."""
    rounds, half = range(refinement.depth + 1), SHOWN_ROUNDS // 2
    shown = rounds if len(rounds) <= SHOWN_ROUNDS else [*rounds[:half], None, *rounds[1 - half :]]
    return [("..", "..") if d is None else (f"{d:,}", f"{refinement.count(d):,}") for d in shown]


def _types(refinement: "Refinement") -> list[tuple[str, list[Any]]]:
    from qlogic.logic.printing import Printer

    texts = map(Printer().text, refinement.formulas())
    return list(zip(texts, refinement.classes(), strict=True))
