"""The types of the same worlds under several logics.

Worlds of one type under `graded` have one type under every plain logic. So the others need to
color only one example of each such type, which is far fewer.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qlogic.jit import Kernel
from qlogic.logic import Logic
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.places import place_with_counts
from qlogic.wl.plain_rounds import PlainRounds
from qlogic.wl.rows import Ragged
from qlogic.wl.signature import WHOLE, Signer, form_of
from qlogic.wl.splitting import frame_to_refine
from qlogic.wl.tally import COLOR_MASK, merge_pairs, neighborhood_sizes
from qlogic.wl.vocabulary import Vocabulary, check_depth

__all__ = ["Coloring", "colorings"]


class Coloring(NamedTuple):
    """World w has the color `of_finer[finer[w]]`."""

    finer: Ints
    of_finer: Ints

    @classmethod
    def of(cls, colors: Ints) -> "Coloring":
        return cls(colors, np.arange(colors.max(initial=-1) + 1, dtype=np.int32))

    def at(self, worlds: Ints | slice) -> Ints:
        return self.of_finer[self.finer[worlds]]


def colorings(
    graphs: GraphCollection, logics: Sequence[Logic], depth: int
) -> Iterator[list[Coloring]]:
    """For each logic, the worlds' colors at each depth, as `Vocabulary.learn` gives them."""
    graded = _Graded(graphs, depth) if sum(each.is_plain for each in logics) > 1 else None
    for logic in logics:
        if graded and logic.is_plain:
            yield graded.coarsened(logic)
        else:
            yield list(map(Coloring.of, Vocabulary.learn(graphs, logic, depth)[1]))


class _Graded:
    """The worlds' colors under `graded`, and an example tally of each color."""

    def __init__(self, graphs: GraphCollection, depth: int) -> None:
        logic = Logic("graded")
        self._frame = frame = frame_to_refine(graphs, logic, uniform=True)
        rounds = PlainRounds(frame, logic, frame.label_of.copy(), frame.own, max_degree=0)
        self._tallies = [each.own for each in rounds.learn(check_depth(depth))]
        self._colorings = list(map(Coloring.of, rounds.colors))
        # The examples of depth 1 have every degree that a world has, and are far fewer.
        self._max_degree = int(neighborhood_sizes(self._tallies[0]).max(initial=0)) if depth else 0

    def coarsened(self, logic: Logic) -> list[Coloring]:
        if form_of(logic)[0] == WHOLE:
            return self._colorings
        signer, found = Signer(logic, self._max_degree), self._colorings[:1]
        for tallies, (finer, _) in zip(self._tallies, self._colorings[1:], strict=True):
            starts, data = recolored = Ragged(*map(np.empty_like, tallies))
            _recolor.sized(len(data))(tallies, found[-1].of_finer, recolored)
            try:
                found.append(Coloring(finer, signer.number(Ragged(starts, data[: starts[-1]]))))
            except DiagramTooLarge as error:
                colors = found[-1].at(slice(None))
                raise error.at(place_with_counts(self._frame, colors, error.counts)) from None
        return found


@Kernel
def _recolor(tallies: Ragged, new_color: Ints, result: Ragged) -> None:
    result.starts[0] = 0
    for row in range(len(tallies.starts) - 1):
        first, start = tallies.starts[row], result.starts[row]
        result.data[start], end = new_color[tallies.data[first]], start + 1
        for i in range(first + 1, tallies.starts[row + 1], 2):
            color = tallies.data[i] & COLOR_MASK
            result.data[end] = tallies.data[i] - color + new_color[color]
            result.data[end + 1] = tallies.data[i + 1]
            end += 2
        result.starts[row + 1] = merge_pairs(result.data, start + 1, end)
