"""The options of every command that reads a graph, and finding a world that the user typed."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from qlogic.cli.options import option_group
from qlogic.cli.output import note
from qlogic.errors import ArgumentError, ModelError

if TYPE_CHECKING:
    from qlogic.model import KripkeModel, Pointed
    from qlogic.model.kripke import Attribute

__all__ = ["Labeling", "Reading", "point_at", "reads_graphs"]

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class Labeling:
    """Which labels of a graph to read. Each field is a command-line option."""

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
    hide: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN",
            help="Rename the relations that match this glob to tau. May be repeated.",
        ),
    ] = None

    def __post_init__(self) -> None:
        if self.hide and (self.merge_relations or self.attributes()[1] is False):
            flag = "--merge-relations" if self.merge_relations else "--unlabeled"
            raise ArgumentError(f"--hide picks relations by name, and {flag} drops the names")

    def attributes(self) -> "tuple[Attribute, Attribute]":
        """The library's `node_label` and `edge_label`."""
        default: Attribute = False if self.unlabeled else None
        return self.node_label or default, self.edge_label or default


@dataclasses.dataclass(frozen=True)
class Reading(Labeling):
    """How to read graph files. Each field is a command-line option."""

    world_name: Annotated[
        str | None, typer.Option(metavar="ATTRIBUTE", help="Name worlds by this attribute.")
    ] = None
    undirected: Annotated[
        bool, typer.Option("--undirected", help="Add the reverse of every edge.")
    ] = False
    nodes: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="TABLE", help="A CSV table of node labels. Give it twice for two files."
        ),
    ] = None
    graph: Annotated[
        list[int] | None,
        typer.Option(
            metavar="N",
            min=0,
            help="Pick one graph of a file, counting from 0. Give it twice for two files.",
        ),
    ] = None

    def load(self, path: Path) -> "KripkeModel":
        """The model in a file. Notes on how it was read go to stderr."""
        from qlogic.formats import load

        node_label, edge_label = self.attributes()
        return load(
            path,
            node_label=node_label,
            edge_label=False if self.merge_relations else edge_label,
            world_name=self.world_name,
            graph=_each(self.graph, "--graph", files=1)[0],
            undirected=self.undirected,
            nodes=_each(self.nodes, "--nodes", files=1)[0],
            hide=self.hide,
            notify=lambda text: note(f"note: {text}"),
        )

    def load_pair(self, first: Path, second: Path) -> "tuple[KripkeModel, KripkeModel]":
        """Both models of a comparison. One graph named twice is read once."""
        own = zip(_each(self.nodes, "--nodes", 2), _each(self.graph, "--graph", 2), strict=True)
        left, right = (
            dataclasses.replace(self, nodes=_listed(table), graph=_listed(number))
            for table, number in own
        )
        model = left.load(first)
        return model, model if (first, left) == (second, right) else right.load(second)


reads_graphs = option_group(Reading, "reading")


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


def _each(values: list[T] | None, option: str, files: int) -> Sequence[T | None]:
    """An option's value for each file. Given once, it holds for all."""
    if not values:
        return [None] * files
    if len(values) > files:
        raise ArgumentError(f"{option} is given {len(values)} times; give it once for each file")
    return values * (files // len(values))


def _listed(value: T | None) -> list[T] | None:
    return None if value is None else [value]
