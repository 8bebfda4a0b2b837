"""The names of a disjoint union's worlds, made on demand."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, product
from typing import TYPE_CHECKING, Any

from qlogic.errors import ModelError

if TYPE_CHECKING:
    from qlogic.model.kripke import KripkeModel

__all__ = ["UnionNames"]


class UnionNames(Sequence[Hashable]):
    """Stands for the tuple of all (i, w), where w is a world of the i-th model.

    A comparison needs two of them, and listing all would take longer than refining.
    """

    def __init__(self, models: Sequence["KripkeModel"]) -> None:
        self._models, self._size = models, sum(len(model.worlds) for model in models)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Hashable]:
        return chain.from_iterable(product([i], m.worlds) for i, m in enumerate(self._models))

    def __getitem__(self, given: Any) -> Any:
        if isinstance(place := range(self._size)[given], range):
            return tuple(map(self.__getitem__, place))
        side = 0
        while place >= len(worlds := self._models[side].worlds):
            side, place = side + 1, place - len(worlds)
        return side, worlds[place]

    def place_of(self, world: Any) -> int:
        """Raises ValueError if there is no such world."""
        side, name = world if isinstance(world, tuple) else ()
        side = range(len(self._models)).index(side)
        try:
            return sum(len(m.worlds) for m in self._models[:side]) + self._models[side].index(name)
        except ModelError:
            raise ValueError(world) from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple | UnionNames) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)
