"""Q-WL in plain rounds, which tally every point anew and so can number types beside known ones."""

from collections.abc import Sequence

import numpy as np

from qlogic.errors import SelfCheckError
from qlogic.frame import Adjacency, Frame
from qlogic.logic import Logic
from qlogic.model.arrays import Ints
from qlogic.progress import task
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.places import place_with_counts
from qlogic.wl.rows import Ragged
from qlogic.wl.signature import WHOLE, Signer
from qlogic.wl.tally import first_with_each, rows_of, tally_all
from qlogic.wl.type_table import Round

__all__ = ["PlainRounds"]


class PlainRounds:
    """Colors a frame, whose labels and own relations have been given the numbers to use."""

    def __init__(
        self, frame: Frame, logic: Logic, labels: Ints, own: Adjacency, max_degree: int
    ) -> None:
        self._frame, self._logic, self._own = frame, logic, own
        self._signer, self._as_they_are = Signer(logic, max_degree), Signer(Logic("graded"), 0)
        self._shared_colors, self._links = frame.shared.relation_of_each(), frame.shared.links()
        self.colors = [labels]  # of the points, at each depth so far

    def learn(self, depth: int) -> list[Round]:
        """Run so many rounds, and return an example of each color."""
        with task("coloring", depth) as progress:
            rounds = []
            for _ in range(depth):
                rounds.append(self._round(None))
                progress.advance()
        return rounds

    def follow(self, rounds: Sequence[Round]) -> None:
        """Run rounds in which known colors keep their numbers, and new ones get those past them."""
        with task("coloring", len(rounds)) as progress:
            for known in rounds:
                self._round(known)
                progress.advance()

    def _round(self, known: Round | None) -> Round:
        before, (own, shared, links) = self.colors[-1], known or (None, None, None)
        after, own = self._step(self._own, before, before, self._signer, own)
        examples = Round(own)
        if self._frame.shared.of.shape[1]:
            members = self._frame.shared.members
            seen, shared = self._step(members, self._shared_colors, before, self._signer, shared)
            after, links = self._step(self._links, after, seen, self._as_they_are, links)
            self._shared_colors, examples = seen, Round(own, shared, links)
        self.colors.append(after)
        return examples

    def _step(
        self, graph: Adjacency, own_colors: Ints, colors: Ints, signer: Signer, known: Ragged | None
    ) -> tuple[Ints, Ragged]:
        """The new color of each row, and the examples: the known ones, or else the first found."""
        numbers, tallies = tally_all(graph, own_colors, colors)
        if known is None and signer.signing.form == WHOLE:
            return numbers, tallies
        try:
            signatures = signer.number(tallies if known is None else _stacked(known, tallies))
        except DiagramTooLarge as error:
            raise error.at(place_with_counts(self._frame, colors, error.counts)) from None
        if known is None:
            return signatures[numbers], rows_of(tallies, first_with_each(signatures))
        if known.size and signatures[known.size - 1] != known.size - 1:
            raise SelfCheckError(f"{self._logic} no longer parts the types that it learned")
        return signatures[known.size :][numbers], known


def _stacked(first: Ragged, second: Ragged) -> Ragged:
    starts = np.concatenate([first.starts[:-1], second.starts + len(first.data)])
    return Ragged(starts, np.concatenate([first.data, second.data]))
