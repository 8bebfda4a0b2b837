"""qlogic convert: a graph file in another format."""

from pathlib import Path
from typing import Annotated

import typer

from qlogic.cli.options import DropPropositions, Json, Output, Start
from qlogic.cli.output import note, say, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.errors import ArgumentError, counted

__all__ = ["commands"]

commands = typer.Typer()


@commands.command()
@reads_graphs
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="A graph file of any format.")],
    out: Annotated[
        Path | None,
        typer.Argument(metavar="OUT", help="A .json, .graphml, .dot or .aut file, or one in .gz."),
    ] = None,
    output: Output = None,
    at: Start = None,
    drop_propositions: DropPropositions = False,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Write a graph as a model file, GraphML, DOT or .aut, as the extension of OUT says."""
    from qlogic.formats import save

    path = out or output
    if path is None or (out and output):
        raise ArgumentError("name one file to write: qlogic convert IN OUT")
    model = reading.load(source)
    save(
        model if at is None else point_at(model, at, source),
        path,
        drop_propositions=drop_propositions,
        notify=lambda text: note(f"note: {text}"),
    )
    if as_json:
        say_json({"file": path, "worlds": len(model.worlds), "edges": model.edge_count})
    else:
        worlds, edges = counted(len(model.worlds), "world"), counted(model.edge_count, "edge")
        say(f"Wrote {path}: {worlds}, {edges}.")
