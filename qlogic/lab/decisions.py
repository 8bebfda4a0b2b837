"""Quantifiers as binary decision diagrams, which is how the searches hand them to clingo.

Its decisions ask, of one world after another, whether it satisfies each argument. They take any
test, and once reduced leave the solver nothing to count that the quantifier does not care about.
"""

from collections.abc import Iterator, Sequence

from qlogic.asp import Fact
from qlogic.errors import LimitError
from qlogic.logic import Quantifier
from qlogic.logic.venn import grown
from qlogic.progress import checkpoint

__all__ = ["NO", "YES", "Decisions"]

NO, YES = 0, 1
MAX_STATES = 1_000_000

_Cells = tuple[int, ...]


class Decisions:
    """Decisions that are shared, so that equal functions have one root."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[int, int, int, int], int] = {}

    def __len__(self) -> int:
        return len(self._nodes)

    def add(
        self, quantifier: Quantifier, weights: Sequence[tuple[int, int]], *, dual: bool = False
    ) -> int:
        """The root for <Q>, or with `dual` for [Q], over worlds that each count so many times."""
        cells = range(2**quantifier.width)
        layers = _reachable(quantifier, [weight for _, weight in weights])
        below = {s: int(quantifier.holds(s[::-1] if dual else s) != dual) for s in layers.pop()}
        for (world, weight), states in zip(reversed(weights), reversed(layers), strict=True):
            roots = {}
            for state in states:
                checkpoint()
                by_cell = [below[grown(state, cell, weight)] for cell in cells]
                roots[state] = self._ask(world, by_cell)
            below = roots
        [root] = below.values()
        return root

    def facts(self) -> Iterator[Fact]:
        """decision(Node, Argument, World, IfNo, IfYes) for each node."""
        return (("decision", node, *parts) for parts, node in self._nodes.items())

    def _ask(self, world: int, by_cell: list[int]) -> int:
        """The nodes that find out which Venn cell a world is in."""
        for argument in range(len(by_cell).bit_length() - 1):
            pairs = zip(by_cell[::2], by_cell[1::2], strict=True)
            by_cell = [self._node(argument, world, no, yes) for no, yes in pairs]
        return by_cell[0]

    def _node(self, argument: int, world: int, no: int, yes: int) -> int:
        if no == yes:
            return no
        return self._nodes.setdefault((argument, world, no, yes), len(self._nodes) + 2)


def _reachable(quantifier: Quantifier, weights: Sequence[int]) -> list[list[_Cells]]:
    """The sizes that the Venn cells can have before each world, and after the last."""
    cells = range(2**quantifier.width)
    layers, total = [[(0,) * len(cells)]], 0
    for weight in weights:
        checkpoint()
        if (total := total + len(layers[-1]) * len(cells)) > MAX_STATES:
            raise LimitError(
                f"the quantifier {quantifier} over {len(weights):,} worlds is past the limit of "
                f"{MAX_STATES:,} states in its decision diagram"
            )
        after = [grown(state, cell, weight) for state in layers[-1] for cell in cells]
        layers.append(list(dict.fromkeys(after)))
    return layers
