"""Groups tallies by what a logic sees, where decision diagrams would cost too much.

It is a hash table: `probes` say where to look, and `cut_search` decides. Most hubs are alone with
their hash, and need nothing more.
"""

from contextlib import suppress
from functools import cached_property

import numpy as np

from qlogic.errors import QuantifierError
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint
from qlogic.wl.cut_search import ALIKE, Search, compare_tallies
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.lines import Lines
from qlogic.wl.observer import Observer
from qlogic.wl.probes import probe
from qlogic.wl.rows import Ragged
from qlogic.wl.tally import COLOR_BITS, as_tallies, first_equal, neighborhood_sizes

__all__ = ["Pairwise"]

FIRST_STATES, QUICK_STATES, MAX_STATES = 2**12, 2**21, 2**26  # of one search
LEAST_PROBES, MAX_PROBES = 4, 256  # of one pass


class Pairwise:
    """Compares tallies on a logic's lines. That decides all, if `is_complete`."""

    def __init__(self, observer: Observer) -> None:
        self._lines, self._width = Lines(observer), observer.widths[-1]
        self.is_complete, self._observer = self._lines.complete, observer

    def leaders(self, tallies: Ragged) -> Ints:
        """For each tally, the first that no line tells it from.

        Each is compared with the first that has its hash. Those that differ get more probes, which
        may take about as long as comparing did.
        """
        self._lines.fill(neighborhood_sizes(tallies))
        leaders, open_ = np.arange(tallies.size), np.arange(tallies.size)
        codes, probes = tallies.data[tallies.starts[:-1]] << 32, range(LEAST_PROBES)
        while len(open_) > 1:
            checkpoint()
            probe(self._lines.tables, tallies, open_, probes, codes)
            first = open_[first_equal(Ragged.of(codes[:, None]))]
            later = np.flatnonzero(first != open_)
            verdicts, search = self._compare(tallies, first[later], open_[later], MAX_STATES)
            alike = verdicts == ALIKE
            leaders[open_[later[alike]]] = first[later[alike]]
            open_, codes = open_[later[~alike]], codes[later[~alike]]
            worth = search.state["work"] // (1 + np.diff(tallies.starts)[first[later]].sum())
            probes = range(probes.stop, probes.stop + min(max(worth, LEAST_PROBES), MAX_PROBES))
        return leaders

    def sure_leaders(self, tallies: Ragged) -> Ints:
        """For each tally, one that the logic cannot tell it from, even if lines do not decide all.

        That is the first on which all comparisons in its conditions agree, or else that is equal.
        """
        with suppress(QuantifierError, DiagramTooLarge):
            if self.finer.is_complete:
                return self.finer.leaders(tallies)
        return first_equal(tallies)

    @cached_property
    def finer(self) -> "Pairwise":
        """For the comparisons in the logic's conditions, each by itself."""
        return Pairwise(self._observer.finer())

    def telling_cells(self, counts: Ints, quick: bool = False) -> list[int] | None:
        """A Venn cell for each color, on which a line tells two rows of counts apart.

        With `quick`, a long search is given up.
        """
        self._lines.fill(counts.sum(axis=1))
        tallies = as_tallies(counts)
        try:
            limit = QUICK_STATES if quick else MAX_STATES
            verdicts, search = self._compare(tallies, np.array([0]), np.array([1]), limit)
        except DiagramTooLarge:
            if quick:
                return None
            raise
        if verdicts[0] == ALIKE:
            return None
        cells = np.array(self._lines.cells(search.state["line"]))
        return list(cells[search.choice(counts)].tolist())

    def _compare(self, tallies: Ragged, left: Ints, right: Ints, limit: int) -> tuple[Ints, Search]:
        """The verdict on each pair, and the search as the last one left it."""
        lengths = np.diff(tallies.starts)
        search = Search.of(self._lines.tables, int(lengths.max()), FIRST_STATES)
        size = int(lengths[left].sum() + lengths[right].sum())
        verdicts, done = np.zeros(len(left), dtype=np.int8), 0
        while done < len(left):
            checkpoint()
            work = 4 * size + len(search.states)
            rest = left[done:], right[done:], verdicts[done:]
            count = compare_tallies.sized(work)(search, tallies, *rest, search.state["work"] + work)
            if not count:
                if len(search.states) >= limit:
                    pair = max(left[done], right[done], key=lengths.__getitem__)
                    raise DiagramTooLarge(_largest_neighborhood(tallies, pair), self._width)
                room = min(16 * len(search.states), limit)
                search = search._replace(states=np.empty((room, 3), dtype=np.int32))
            done += count
        return verdicts, search


def _largest_neighborhood(tallies: Ragged, row: int) -> list[int]:
    """The counts in the relation in which a tally has most colors."""
    keys, counts = tallies.data[tallies.starts[row] + 1 : tallies.starts[row + 1]].reshape(-1, 2).T
    relations = keys >> COLOR_BITS
    return list(counts[relations == np.bincount(relations).argmax()].tolist())
