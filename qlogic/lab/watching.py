"""Models that notice which propositions and relations they are asked about.

A claim is any Python function, so its vocabulary shows only when it runs. If it never asks about
q on some model, then it says the same of that model wherever q is true.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from typing import Any, NamedTuple

from qlogic.model import KripkeModel, World

__all__ = ["Asked", "watched", "watching"]

# A relation besides those that a claim names, which `!r` asks about.
_OTHER = "other"


class Asked(NamedTuple):
    props: set[str]
    relations: set[str]


_asked: ContextVar[Asked | None] = ContextVar("asked", default=None)


@contextmanager
def watching() -> Iterator[Asked]:
    """The names that `watched` models are asked about within this block."""
    token = _asked.set(asked := Asked(set(), set()))
    try:
        yield asked
    finally:
        _asked.reset(token)


def watched(model: KripkeModel) -> KripkeModel:
    """An equal model, which reports to `watching`."""
    labels = model.labels._replace(sets=tuple(map(_Label, model.labels.sets)))
    return _WatchedModel.from_packed(model.worlds, labels, model.adjacency, model.start)


class _Label(frozenset[str]):
    """A world's propositions. Those that the claim itself puts in or takes out are its `own`."""

    own: frozenset[str] = frozenset()

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name not in self.own and (asked := _asked.get()):
            asked.props.add(name)
        return super().__contains__(name)

    def __or__(self, names: Any) -> Any:
        return self._edited(super().__or__(names), names)

    def __sub__(self, names: Any) -> Any:
        return self._edited(super().__sub__(names), names)

    def _edited(self, result: frozenset[str], names: Any) -> "_Label":
        label = _Label(result)
        label.own = self.own.union(names)
        return label

    def __repr__(self) -> str:
        return repr(frozenset(self))


class _RelationIds(Mapping[str | None, int]):
    def __init__(self, names: tuple[str | None, ...]) -> None:
        self._ids = {name: i for i, name in enumerate(names)}

    def __getitem__(self, name: Any) -> int:
        if isinstance(name, str) and (asked := _asked.get()):
            asked.relations.add(name)
        return self._ids[name]

    def __iter__(self) -> Iterator[str | None]:
        return iter(self._ids)

    def __len__(self) -> int:
        if asked := _asked.get():  # the model checker counts them only to follow `!r`
            asked.relations.add(_OTHER)
        return len(self._ids)


class _WatchedModel(KripkeModel):
    @cached_property
    def relation_ids(self) -> Mapping[str | None, int]:
        return _RelationIds(self.relations)

    def propositions(self, world: World | None = None) -> frozenset[str]:
        found = super().propositions(world)
        return _Label(found) if world is None else found
