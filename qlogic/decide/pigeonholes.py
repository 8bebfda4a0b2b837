"""Refutes a goal by counting, where resolution, and so a SAT solver, takes exponential time."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from qlogic.decide.circuit import Circuit
from qlogic.progress import checkpoint

__all__ = ["is_overcrowded"]


def is_overcrowded(circuit: Circuit, goal: Collection[int]) -> bool:
    """Whether the goal's choices cannot be met, even in fractions, for lack of room.

    Literals that exclude each other in pairs have room for one in all. That is a linear inequality,
    and so is a choice among such literals.
    """
    forced, seen = list(goal), set(goal)
    for literal in forced:
        forced += (parts := set(circuit.needs.get(literal, ())) - seen)
        seen |= parts
    choices = [
        tuple(option for option in circuit.choices[literal] if -option not in seen)
        for literal in forced
        if literal in circuit.choices
    ]
    rooms = [room for room in _exclusive_sets(choices) if len(room) > 2]
    lodged = set().union(*rooms)
    if not (choices := [options for options in choices if options and lodged >= set(options)]):
        return False

    import z3

    from qlogic.decide.arithmetic import check

    solver = z3.SimpleSolver(context := z3.Context())
    share = {literal: z3.Real(f"share{literal}", context) for literal in lodged}
    solver.add([value >= 0 for value in share.values()])
    solver.add([z3.Sum([share[literal] for literal in room]) <= 1 for room in rooms])
    solver.add([z3.Sum([share[literal] for literal in options]) >= 1 for options in choices])
    return not check(solver)


def _exclusive_sets(choices: list[tuple[int, ...]]) -> Iterator[set[int]]:
    """Sets of literals that exclude each other, grown greedily until they cover all such pairs."""
    excludes: dict[int, set[int]] = defaultdict(set)
    for a, b in (options for options in choices if len(options) == 2):
        excludes[-a].add(-b)
        excludes[-b].add(-a)
    uncovered = {literal: set(others) for literal, others in excludes.items()}
    for literal, others in uncovered.items():
        while others:
            checkpoint()
            room, candidates = {literal}, excludes[literal]
            while candidates:
                room.add(joining := min(candidates & others or candidates))
                candidates = candidates & excludes[joining]
            for member in room:
                uncovered[member] -= room
            yield room
