"""What a user may ask of any drawing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qlogic.errors import ArgumentError, LimitError, listing, suggestion, whole_number
from qlogic.logic import Formula
from qlogic.model import KripkeModel, World
from qlogic.view.picture import Layout

__all__ = ["Options", "chosen_rounds"]

LAYOUTS = ("auto", "layers", "spring", "circle")
MAX_ROUNDS = 24


@dataclass(frozen=True)
class Options:
    """The arguments of `draw`, which describes them."""

    formula: Formula | None = None
    around: World | None = None
    radius: int | None = None
    layout: str | Mapping[Any, Any] | KripkeModel = "auto"
    names: bool = True
    propositions: frozenset[str] | None = None
    rounds: Sequence[int] | None = None
    equivalence: bool | frozenset[str] = False

    def __post_init__(self) -> None:
        if self.radius is not None:
            whole_number(self.radius, "radius")
        named = isinstance(self.layout, str) and self.layout in LAYOUTS
        if not (named or isinstance(self.layout, Mapping | KripkeModel)):
            raise ArgumentError(
                f"layout is one of {listing(LAYOUTS)}, a dict with a position for each world, or "
                f"a model, not {self.layout!r}{suggestion(self.layout, LAYOUTS)}"
            )

    def refuse(self, name: str, subject: str) -> None:
        """Raise if an argument was given that this subject has no use for."""
        if getattr(self, name) is not None:
            raise ArgumentError(f"{name} does not apply to a picture of {subject}")

    def layout_of(self, worlds: Sequence[World]) -> Layout:
        """The named or given layout for a panel that shows these worlds."""
        assert not isinstance(self.layout, KripkeModel)
        if isinstance(self.layout, str):
            return self.layout  # type: ignore[return-value]
        taken: dict[complex, World] = {}
        for world in worlds:
            if (other := taken.setdefault(_position(self.layout, world), world)) is not world:
                raise ArgumentError(f"the layout puts {other!r} and {world!r} in one place")
        # Only their proportions count. Near the limits of floats, differences would overflow.
        unit = max((max(abs(at.real), abs(at.imag)) for at in taken), default=0) or 1
        return tuple(complex(at.real / unit, at.imag / unit) for at in taken)


def chosen_rounds(last: int, asked: Sequence[int] | None, most: int = 6) -> list[int]:
    """The rounds to show: those asked for, or the first few and the last.

    >>> chosen_rounds(9, None, most=4), chosen_rounds(9, [5, 2])
    ([0, 1, 2, 9], [2, 5])
    """
    if asked is None:
        return [*range(last if last <= most else most - 1), last]
    if not 1 <= len(asked) <= MAX_ROUNDS:
        error = LimitError if asked else ArgumentError
        raise error(f"a picture shows at least 1 round, and at most {MAX_ROUNDS}")
    return sorted({whole_number(d, "a round") for d in asked})


def _position(layout: Mapping[Any, Any], world: World) -> complex:
    try:
        x, y = map(float, layout[world])
    except (KeyError, OverflowError, TypeError, ValueError):
        x = y = np.nan
    if not np.isfinite([x, y]).all():
        raise ArgumentError(f"the layout needs a position (x, y) for the world {world!r}")
    return complex(x, -y)
