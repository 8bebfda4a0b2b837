"""Finds a valuation on a given frame that makes a formula true somewhere, by its circuit."""

from collections.abc import Sequence

from qlogic.lab.circuits import ON, Circuit
from qlogic.lab.satisfiability import rejected
from qlogic.lab.translation import Translation
from qlogic.logic import Formula
from qlogic.model import KripkeModel, Pointed
from qlogic.model.arrays import encode, pack_labels
from qlogic.progress import task
from qlogic.semantics import holds

__all__ = ["find_valuation"]

# Past so many worlds, clingo is asked about one, and then each time about so many times as many.
# So an early world that will do is found without the circuit for all the others.
_GROWTH = 8


def find_valuation(formula: Formula, frame: KripkeModel, worlds: Sequence[int]) -> Pointed | None:
    """The frame with such a valuation, at one of the worlds with these indices; or else None."""
    circuit = Circuit()
    edges = [
        {relation: dict.fromkeys(targets, ON) for relation, targets in neighborhood.items()}
        for neighborhood in map(frame.neighborhood_at, range(len(frame.worlds)))
    ]
    translation, done = Translation(circuit, edges), 0
    first = 1 if len(worlds) > _GROWTH else _GROWTH
    with task("searching for a valuation", len(worlds)) as progress:
        while batch := worlds[done : _GROWTH * done or first]:
            goal = circuit.any([translation.holds(formula, world) for world in batch])
            if (chosen := circuit.solve(goal)) is not None:
                return _confirmed(formula, frame, translation.labels(chosen), batch)
            done += len(batch)
            progress.advance(len(batch))
    return None


def _confirmed(
    formula: Formula, frame: KripkeModel, labels: list[frozenset[str]], worlds: Sequence[int]
) -> Pointed:
    packed = pack_labels(*encode(labels))
    for world in (frame.worlds[index] for index in worlds):
        model = KripkeModel.from_packed(frame.worlds, packed, frame.adjacency, world)
        if holds(model, formula):
            return model.at()
    raise rejected(formula)
