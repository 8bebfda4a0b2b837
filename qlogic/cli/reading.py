"""The options of every command that reads a graph, and finding a world that the user typed."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qlogic.errors import ModelError

if TYPE_CHECKING:
    from qlogic.model import KripkeModel, Pointed

__all__ = ["Reading", "point_at", "reads_graphs"]


@dataclasses.dataclass(frozen=True)
class Reading:
    """How to read graph files. Each field is a command-line option."""

    node_label: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="Take propositions from this attribute.")
    ] = None
    edge_label: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="Take relations from this attribute.")
    ] = None
    unlabeled: Annotated[
        bool, typer.Option("--unlabeled", help="Ignore the labels of nodes and edges.")
    ] = False
    merge_relations: Annotated[
        bool, typer.Option("--merge-relations", help="Treat all edges as one unnamed relation.")
    ] = False
    world_name: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="Name worlds by this attribute.")
    ] = None

    def load(self, path: Path) -> "KripkeModel":
        from qlogic.formats import load

        model = load(
            path,
            node_label=self.node_label or (False if self.unlabeled else None),
            edge_label=self.edge_label or (False if self.unlabeled else None),
            world_name=self.world_name,
        )
        return model.merge_relations() if self.merge_relations else model

    def load_pair(self, first: Path, second: Path) -> "tuple[KripkeModel, KripkeModel]":
        """Both models of a comparison. One file named twice is read once."""
        model = self.load(first)
        return model, model if first == second else self.load(second)


def reads_graphs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Reading`, gathered in its keyword argument `reading`."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.name != "reading"]
    shared = [
        inspect.Parameter(
            f.name, inspect.Parameter.KEYWORD_ONLY, default=f.default, annotation=f.type
        )
        for f in dataclasses.fields(Reading)
    ]

    @functools.wraps(command)
    def gathering(**arguments: Any) -> None:
        reading = Reading(**{p.name: arguments.pop(p.name) for p in shared})
        command(**arguments, reading=reading)

    vars(gathering)["__signature__"] = signature.replace(parameters=own + shared)
    gathering.__annotations__ = {p.name: p.annotation for p in own + shared}
    return gathering


def point_at(model: "KripkeModel", typed: str | None, path: Path) -> "Pointed":
    """The model at the world whose name was typed, or at its start if none was."""
    if typed is None:
        if model.start is None:
            raise ModelError(f"{path} has no start world; choose one with --at")
        return model.at()
    if isinstance(model.worlds, range):
        world: Any = int(typed) if typed.isdecimal() and len(typed) < 20 else typed
    else:
        world = typed if typed in model.worlds else None
        if world is None:
            world = next((w for w in model.worlds if str(w) == typed), typed)
    try:
        return model.at(world)
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
