"""Any quantifier as a circuit: a decision diagram that asks how large each Venn cell is."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from math import comb

import numpy as np

from qlogic.errors import LimitError
from qlogic.lab.circuits import OFF, ON, Circuit, Literal
from qlogic.logic import SOME, Quantifier
from qlogic.logic.diagrams import spread_table
from qlogic.progress import checkpoint

__all__ = ["quantify"]

MAX_TABLE = 20_000_000
_CHUNK = 20_000

# A Venn cell, and for each size of it at which the answer changes, from 0 up, the node to go to.
# The nodes 0 and 1 are the answers no and yes.
_Node = tuple[int, tuple[tuple[int, int], ...]]


def quantify(
    circuit: Circuit,
    quantifier: Quantifier,
    members: Sequence[Literal],
    arguments: Sequence[Sequence[Literal]],
) -> Literal:
    """The quantifier's answer. World i is counted if `members[i]`, and has `arguments[..][i]`."""
    if quantifier == SOME:
        return circuit.any(map(circuit.both, members, arguments[0]))

    @cache
    def inside(cell: int) -> list[Literal]:
        signed = (
            literals if cell >> i & 1 else [-literal for literal in literals]
            for i, literals in enumerate(arguments)
        )
        return list(map(circuit.all, zip(members, *signed, strict=True)))

    nodes, root = _diagram(quantifier, len(members), all(member == ON for member in members))
    values = [OFF, ON]
    for cell, ((_, first), *changes) in nodes:
        checkpoint()
        value = values[first]
        for size, node in changes:
            value = circuit.branch(circuit.at_least(size, inside(cell)), values[node], value)
        values.append(value)
    return values[root]


@lru_cache(maxsize=1024)
def _diagram(quantifier: Quantifier, worlds: int, all_count: bool) -> tuple[list[_Node], int]:
    """The nodes from 2 on, each after those that it leads to, and the root.

    If `all_count`, the cells' sizes add up to `worlds`, so cell 0 need not be asked about.
    """
    asked = [*range(1, 2**quantifier.width), *([] if all_count else [0])]
    if comb(worlds + len(asked), worlds) * 2**quantifier.width > MAX_TABLE:
        raise LimitError(
            f"the quantifier {quantifier} over {worlds:,} worlds is past the limit of "
            f"{MAX_TABLE:,} numbers in the table of its cells' sizes"
        )
    # Unless all count, a last column has the worlds that do not.
    order = [*asked, 0 if all_count else 2**quantifier.width]
    table = spread_table(worlds, len(order))[:, np.argsort(order)[: 2**quantifier.width]]
    leads_to = np.zeros(len(table), dtype=np.int32)
    for start in range(0, len(table), _CHUNK):
        checkpoint()
        leads_to[start : start + _CHUNK] = quantifier.holds_for_each(table[start : start + _CHUNK])
    nodes: dict[_Node, int] = {}
    for cell in reversed(asked):  # rows that differ only in this cell become one
        checkpoint()
        opens = table[:, cell] == 0
        changed = opens | (leads_to != np.roll(leads_to, 1))
        changes = list(zip(table[changed, cell].tolist(), leads_to[changed].tolist(), strict=True))
        bounds = [*np.flatnonzero(opens[changed]).tolist(), len(changes)]
        table, leads_to = table[opens], leads_to[opens]
        for row, (first, last) in enumerate(pairwise(bounds)):
            if last - first > 1:
                leads_to[row] = nodes.setdefault((cell, tuple(changes[first:last])), len(nodes) + 2)
    return list(nodes), int(leads_to[0])
