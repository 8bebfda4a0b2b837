"""The types of the same worlds under several logics.

Worlds of one type under `graded` have one type under every plain logic. So the others need to
color only one world of each such type, which is far fewer.
"""

from collections.abc import Iterator, Sequence

from qlogic.logic import Logic
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.places import place_with_counts
from qlogic.wl.signature import WHOLE, Signer, form_of
from qlogic.wl.splitting import frame_to_refine
from qlogic.wl.tally import first_with_each, tally_all
from qlogic.wl.vocabulary import Vocabulary

__all__ = ["colorings"]


def colorings(graphs: GraphCollection, logics: Sequence[Logic], depth: int) -> Iterator[list[Ints]]:
    """For each logic, the worlds' colors at each depth, as `Vocabulary.learn` gives them."""
    examples = _Examples(graphs, depth) if sum(each.is_plain for each in logics) > 1 else None
    for logic in logics:
        if examples and logic.is_plain:
            yield examples.colors(logic)
        else:
            yield Vocabulary.learn(graphs, logic, depth)[1]


class _Examples:
    """For each depth from 1, the first world of each type under `graded`, and its successors."""

    def __init__(self, graphs: GraphCollection, depth: int) -> None:
        self._graded = Vocabulary.learn(graphs, "graded", depth)[1]
        self._frame = frame_to_refine(graphs, Logic("graded"), uniform=True)
        self._worlds = list(map(first_with_each, self._graded[1:]))
        self._rows = list(map(self._frame.own.rows, self._worlds))

    def colors(self, logic: Logic) -> list[Ints]:
        if form_of(logic)[0] == WHOLE:
            return self._graded
        signer, colors = Signer(logic, self._frame.max_degree), self._graded[:1]
        for graded, worlds, rows in zip(self._graded[1:], self._worlds, self._rows, strict=True):
            numbers, tallies = tally_all(rows, colors[-1][worlds], colors[-1])
            try:
                colors.append(signer.number(tallies)[numbers][graded])
            except DiagramTooLarge as error:
                raise error.at(place_with_counts(self._frame, colors[-1], error.counts)) from None
        return colors
