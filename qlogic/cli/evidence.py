"""`qlogic bisimulation` and `qlogic minimize`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.cli.equivalence import note_equivalence
from qlogic.cli.options import DropPropositions, Json, Output, Start
from qlogic.cli.output import finish, note, say, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs

if TYPE_CHECKING:
    from qlogic.bisimulation import BisimulationCheck

__all__ = ["commands"]

commands = typer.Typer()


@commands.command()
@reads_graphs
def bisimulation(
    first: Annotated[Path, typer.Argument(metavar="A", help="A graph file.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another, or the same again.")],
    pairs: Annotated[
        list[str],
        typer.Argument(
            metavar="PAIRS...",
            help="Pairs such as w,v or '(w, v), (a, b)'; or a file of them, in CSV or JSON; "
            "or what compare --json printed.",
        ),
    ],
    logic: Annotated[
        str | None,
        typer.Option(metavar="L", help="By default basic, or the logic of a saved comparison."),
    ] = None,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Check whether pairs, of a world of A and one of B, are a bisimulation.

    The exit status is 0 if they are. Otherwise it is 1, and the first pair that fails is named,
    with the move or the quantifier that shows it. With variables, pair assignments, as in
    'x=w y=a, x=v y=b'; a plain world w is short for x=w.
    """
    from qlogic.bisimulation import check_bisimulation
    from qlogic.cli.pair_files import PairReader

    models = reading.load_pair(first, second)
    reader = PairReader(models, logic)
    parts = [
        reader.saved(Path(text)) if os.path.exists(text) else reader.typed(text) for text in pairs
    ]
    given = parts[0] if len(parts) == 1 else [pair for part in parts for pair in part]
    note_equivalence(models[0].relations + models[1].relations, [reader.logic])
    result = check_bisimulation(*models, given, reader.logic)
    if as_json:
        say_json(_to_json(result, len(given)))
    else:
        say(result)
    finish(bool(result))


def _to_json(result: "BisimulationCheck", pairs: int) -> dict[str, Any]:
    from qlogic.logic import relation_text

    return {
        "logic": str(result.logic),
        "bisimulation": bool(result),
        "pairs": pairs,
        "pair": result.pair,
        "clause": result.clause,
        "relation": None if result.relation is None else relation_text(result.relation),
        "move": result.move,
        "quantifier": result.quantifier,
        "sets": result.sets,
        "reason": result.reason,
    }


@commands.command()
@reads_graphs
def minimize(
    source: Annotated[Path, typer.Argument(metavar="MODEL", help="A graph file.")],
    logic: Annotated[
        str | None,
        typer.Option(metavar="L", help="Quantifiers and families; by default graded."),
    ] = None,
    output: Output = None,
    at: Start = None,
    smallest: Annotated[
        bool, typer.Option("--smallest", help="Under any quantifiers, find the least by clingo.")
    ] = False,
    drop_propositions: DropPropositions = False,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Contract a model to an equivalent one, and write it as .json, .graphml, .dot or .aut.

    It keeps what the start reaches or, without a start, an image of every world. Under basic,
    graded, graded(c) and ratio the result has the fewest worlds possible. Under other quantifiers
    it is reduced, unless --smallest is given.
    """
    from qlogic.bisimulation import is_basic
    from qlogic.formats import save
    from qlogic.lab import minimization
    from qlogic.logic import Logic

    chosen, model = Logic("graded" if logic is None else logic), reading.load(source)
    note_equivalence(model.relations, [chosen], [source], named=logic is not None)
    if drop_propositions:
        model = model.without_propositions()
    given = model if at is None else point_at(model, at, source)
    result = minimization.minimize(given, chosen, smallest=smallest)
    if result.model.start is None and not is_basic(chosen):
        note(
            "note: with no start, each world keeps an equivalent, and their numbers are not kept; "
            "so compare may tell the two whole graphs apart"
        )
    if output is not None:
        save(result.model, output, notify=lambda text: note(f"note: {text}"))
    if as_json:
        say_json(
            {
                "logic": str(chosen),
                "file": output,
                "worlds": len(result.model.worlds),
                "edges": result.model.edge_count,
                "original_worlds": len(model.worlds),
                "original_edges": model.edge_count,
                "proved_smallest": result.proved_smallest,
                "mapping": {str(world): image for world, image in result.mapping.items()},
            }
        )
    else:
        say(result)
        note("note: -o FILE writes the model" if output is None else f"Wrote {output}.")
