"""What the user says about how to read a file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qlogic.errors import ArgumentError
from qlogic.model import KripkeModel
from qlogic.model.hiding import Patterns
from qlogic.model.kripke import Attribute

__all__ = ["Notify", "Options", "quietly"]

Notify = Callable[[str], None]


def quietly(note: str) -> None:
    """Take a note on a file, and tell no one."""


@dataclass(frozen=True)
class Options:
    """The arguments of `load` that readers need."""

    node_label: Attribute = None
    edge_label: Attribute = None
    world_name: str | None = None
    undirected: bool = False
    nodes: Path | None = None
    hide: Patterns = None
    notify: Notify = quietly

    def __post_init__(self) -> None:
        for name in ("node_label", "edge_label", "world_name"):
            value = getattr(self, name)
            if not (value is None or value is False or isinstance(value, str)):
                raise ArgumentError(f"{name} must be the name of an attribute, not {value!r}")
        if self.hide and self.edge_label is False:
            raise ArgumentError("hide= picks relations by name, and edge_label=False drops names")

    def apply_to_plain(self, model: KripkeModel) -> KripkeModel:
        """The model as asked for, from a format that has no attributes to choose among."""
        if self.nodes is not None:
            raise ArgumentError("a table of nodes cannot be added to a file of this format")
        for chosen in (self.node_label, self.edge_label, self.world_name):
            if chosen:
                self.notify(f"this format has no attributes, so {chosen!r} does not apply to it")
        if self.node_label is False:
            model = model.without_propositions()
        return model.merge_relations() if self.edge_label is False else model
