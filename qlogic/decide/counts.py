"""A model given by its counts: kinds of worlds, and how many of each kind a world sees."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from qlogic.model import KripkeModel

__all__ = ["Counts", "Group", "Kind"]


class Group(NamedTuple):
    """`size` further worlds of one kind, each reached along exactly these relations."""

    relations: frozenset[str | None]
    kind: int
    size: int


class Kind(NamedTuple):
    """What is true at a world, the other worlds that it sees, and where it sees itself."""

    propositions: frozenset[str]
    groups: tuple[Group, ...]
    loops: frozenset[str | None] = frozenset()


@dataclass(frozen=True)
class Counts:
    """A model as kinds of worlds. The start is of kind 0."""

    kinds: tuple[Kind, ...]

    def model(self) -> KripkeModel:
        worlds = {f"w{i}": kind.propositions for i, kind in enumerate(self.kinds)}
        edges = [
            (f"w{i}", f"w{group.kind}", relation)
            for i, kind in enumerate(self.kinds)
            for group in kind.groups
            for relation in group.relations
        ]
        return KripkeModel(worlds, edges, "w0")

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "propositions": sorted(kind.propositions),
                "loops": sorted(kind.loops, key=str),
                "successors": [
                    {"relations": sorted(g.relations, key=str), "kind": g.kind, "count": g.size}
                    for g in kind.groups
                ],
            }
            for kind in self.kinds
        ]

    def __str__(self) -> str:
        return "\n".join(
            f"kind {i} {{{', '.join(sorted(kind.propositions))}}} sees "
            + (", ".join(f"{g.size:,} of kind {g.kind}" for g in kind.groups) or "nothing")
            for i, kind in enumerate(self.kinds)
        )
