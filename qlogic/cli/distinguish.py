"""`qlogic distinguish`."""

import csv
import dataclasses
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from qlogic.cli.equivalence import note_equivalence
from qlogic.cli.options import Depth, Json, LogicText
from qlogic.cli.output import finish, note, say, say_json
from qlogic.cli.reading import Reading, point_at, reads_graphs
from qlogic.cli.unknown import json_if_unknown
from qlogic.errors import ArgumentError, ModelError, OutOfTimeError, counted
from qlogic.progress import checkpoint

if TYPE_CHECKING:
    from qlogic.lab import Shortest
    from qlogic.model import KripkeModel, Pointed

__all__ = ["commands"]

commands = typer.Typer()

BETWEEN = "vs"

_UNKNOWN = dict.fromkeys(
    ["found", "formula", "size", "depth", "proved_minimal", "lower_bound", "stopped", "conflict"]
)


class _Example(NamedTuple):
    path: Path
    point: "Pointed"

    def __str__(self) -> str:
        return f"{self.point.world} in {self.path}"


@commands.command()
@reads_graphs
def distinguish(
    examples: Annotated[
        list[str],
        typer.Argument(
            metavar="A.. vs B..",
            help="Each is FILE, for its start world, or FILE@W,V,.. for these worlds.",
        ),
    ],
    logic: LogicText = "graded",
    depth: Depth = None,
    shortest: Annotated[
        bool, typer.Option("--shortest", help="Search on, for the smallest formula.")
    ] = False,
    as_json: Json = False,
    *,
    reading: Reading,
) -> None:
    """Find a formula that is true at all worlds before `vs`, and false at all after it.

    The status is 0 if there is one, 1 if two of the worlds are equivalent, and 3 if that is
    unknown. A search that is cut short gives the best formula so far, with status 0.
    """
    from qlogic.lab.shortest import separating_formula, shortest_formula
    from qlogic.logic import Logic

    chosen = Logic(logic)
    if shortest:
        chosen.require_plain("--shortest")
    if examples.count(BETWEEN) != 1 or BETWEEN in (examples[0], examples[-1]):
        raise ArgumentError(
            f"put one `{BETWEEN}` between the two sides, as in: a.json@w,v vs b.json"
        )
    report = {"logic": str(chosen), **_UNKNOWN}
    with json_if_unknown(report, as_json):
        middle = examples.index(BETWEEN)
        read = _read(examples[:middle] + examples[middle + 1 :], reading)
        yes, no = ([e for some in side for e in some] for side in (read[:middle], read[middle:]))
        note_equivalence([r for first, *_ in read for r in first.point.model.relations], [chosen])
        fit = shortest_formula if shortest else separating_formula
        found = fit([e.point for e in yes], [e.point for e in no], chosen, depth)
        with suppress(OutOfTimeError):  # the answer stands, even if the search used up the time
            checkpoint()
        pair = found.conflict and (yes[found.conflict[0]], no[found.conflict[1]])
        report |= _json(found, pair) if as_json else {}
    if as_json:
        say_json(report)
    elif pair:
        say(f"No formula fits: {pair[0]} and {pair[1]} are equivalent in {found.scope}.")
    else:
        say(found.formula)
        note(found.verdict)
    finish(not pair)


def _read(arguments: list[str], reading: Reading) -> list[list[_Example]]:
    """The examples that each argument names. A graph that is named twice is read once."""
    models: dict[tuple[Path, str], KripkeModel] = {}
    examples = []
    for place, argument in enumerate(arguments):
        path, worlds = _split(argument)
        own = _reading_for(place, len(arguments), reading)
        if (key := (path, repr(own))) not in models:
            models[key] = own.load(path)
        if not worlds and models[key].start is None:
            raise ModelError(f"{path} has no start world; name worlds as in {path}@W,V")
        examples.append([_Example(path, point_at(models[key], w, path)) for w in worlds or [None]])
    return examples


def _split(argument: str) -> tuple[Path, list[Any]]:
    """The file is the longest part before an @ that exists. The worlds are a row of CSV."""
    ends = [i for i, character in enumerate(argument + "@") if character == "@"]
    existing = (i for i in reversed(ends) if os.path.exists(os.path.expanduser(argument[:i])))
    end = next(existing, ends[0])
    path, row = Path(argument[:end]), argument[end + 1 :]
    if end < len(argument) and not row:
        raise ArgumentError(f"{argument} names no world after the @")
    try:
        return path, next(csv.reader([row], strict=True))
    except csv.Error as error:
        hint = 'a name with a comma goes in double quotes, and a quote inside those is ""'
        raise ArgumentError(f"cannot read the worlds in {argument}: {hint}") from error


def _reading_for(place: int, files: int, reading: Reading) -> Reading:
    """--nodes and --graph hold for all files if given once, and else for each in turn."""
    own: dict[str, Any] = {}
    for name, values in (("nodes", reading.nodes or []), ("graph", reading.graph or [])):
        if len(values) == files:
            own[name] = [values[place]]
        elif len(values) > 1:
            given = f"--{name} is given {len(values)} times for {counted(files, 'file')}"
            raise ArgumentError(f"{given}; give it once, or once for each")
    return dataclasses.replace(reading, **own)


def _json(found: "Shortest", pair: tuple[_Example, _Example] | None) -> dict[str, Any]:
    if found.formula is None:
        conflict = [{"file": str(e.path), "world": e.point.world} for e in pair or ()]
        return {"found": False, "conflict": conflict}
    return {
        "found": True,
        "formula": str(found.formula),
        "size": found.formula.size,
        "depth": found.formula.depth,
        "proved_minimal": found.proved_minimal,
        "lower_bound": found.lower_bound,
        "stopped": found.stopped,
    }
