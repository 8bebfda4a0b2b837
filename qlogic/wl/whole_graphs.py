"""Tells whole graphs apart, by what quantifiers see of the colors of all their worlds.

One quantifier at the outside is enough: nesting them over all worlds separates no more graphs.
"""

import bisect

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import SelfCheckError
from qlogic.frame import Adjacency, Frame
from qlogic.logic import Diamond, Formula, Logic, Not
from qlogic.model import GraphCollection
from qlogic.model.arrays import Ints
from qlogic.semantics import shorten
from qlogic.semantics.extension import Evaluator
from qlogic.wl.cut_choice import Contrast
from qlogic.wl.cuts import CutFinder
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.observer import Observer
from qlogic.wl.signature import Signer
from qlogic.wl.split_tree import SplitTree
from qlogic.wl.splitting import Splitter, frame_to_refine
from qlogic.wl.tally import tally_all
from qlogic.wl.witness import Witnesses

__all__ = ["TwoGraphs", "graph_classes", "last_round"]

# Graphs are compared after each of the first few rounds, and then whenever the rounds double.
SINGLE_ROUNDS = 8
_WHOLE_GRAPH = "a graph, taken as a whole,"


def last_round(logic: Logic, depth: int | None) -> int | None:
    """The round whose colors a sentence of this depth can count, or -1 if it can count none.

    With variables, depth is quantifier rank, which includes the quantifier at the outside.
    """
    return depth - 1 if depth is not None and logic.modalities.variables else depth


def graph_classes(graphs: GraphCollection, logic: Logic, depth: int | None = None) -> Ints:
    """A number for each graph, equal exactly when no sentence of the logic tells them apart."""
    if (rounds := last_round(logic, depth)) == -1:
        return np.zeros(len(graphs), dtype=np.int32)
    frame = frame_to_refine(graphs, logic)
    colors = Splitter(frame, logic).run(rounds).final
    rows = Adjacency.of(graphs.offsets, frame.at_worlds(np.arange(frame.size, dtype=np.int32)))
    numbers, tallies = tally_all(rows, np.zeros(len(graphs), dtype=np.int32), colors)
    signer = Signer(logic, int(graphs.sizes.max(initial=0)), dead_ends=not graphs.sizes.all())
    try:
        return signer.number(tallies)[numbers]
    except DiagramTooLarge as error:
        raise error.at(_WHOLE_GRAPH) from None


class TwoGraphs:
    """The two graphs of a frame, as the quantifiers of `outer` see them."""

    def __init__(self, frame: Frame, outer: Logic) -> None:
        assert frame.graphs is not None
        self._frame, self._graphs, self._outer = frame, frame.graphs, outer
        self._border, self._largest = int(frame.graphs.offsets[1]), int(frame.graphs.sizes.max())
        self._points = frame.at_worlds(np.arange(frame.size, dtype=np.int32))
        self._finder = CutFinder(outer, self._largest)
        self._differ_in: dict[int, bool] = {}  # by round

    def refine_until_parted(self, splitter: Splitter, rounds: int | None) -> SplitTree:
        """Refine up to a round or to stability, but not much further than the graphs agree."""
        tree = splitter.run(0)
        while tree.rounds is not None and (rounds is None or tree.rounds < rounds):
            if self._differ(tree, tree.depth):
                break
            further = tree.rounds + 1 if tree.rounds < SINGLE_ROUNDS else 2 * tree.rounds
            tree = splitter.run(further if rounds is None else min(further, rounds))
        return tree

    def parting_round(self, tree: SplitTree, rounds: int | None = None) -> int | None:
        """The first round, up to a bound, in which the graphs differ. They do in all later ones."""
        last = tree.depth if rounds is None else min(rounds, tree.depth)
        if last < 0 or not self._differ(tree, last):
            return None
        return bisect.bisect_left(range(last), True, key=lambda d: self._differ(tree, d))

    @collector_paused()
    def sentence(self, logic: Logic, tree: SplitTree, parting_round: int) -> Formula:
        """A checked sentence that is true of the first graph and false of the second."""
        first, second = np.split(self._points, [self._border])
        contrast = Contrast.of(self._frame.whole_graph, first, second, tree, parting_round)
        witnesses = Witnesses(self._frame, logic, tree)
        observer = Observer.of(self._outer, self._largest)
        arguments = witnesses.arguments(contrast, self._finder)
        # The frame of a plain logic is the model itself, on which these may have been evaluated.
        evaluate = witnesses.truth.at_worlds if logic.is_plain else Evaluator(self._graphs)

        def about(arguments: list[Formula]) -> Formula | None:
            """What the first graph says of these formulas and the second denies, if anything."""
            cell_of = sum(evaluate(a).astype(np.int32) << i for i, a in enumerate(arguments))
            ours, theirs = (
                tuple(np.bincount(part, minlength=2 ** len(arguments)).tolist())
                for part in np.split(np.asarray(cell_of), [self._border])
            )
            if (quantifier := observer.separator(ours, theirs)) is None:
                return None
            counted = Diamond(quantifier, *arguments, relation=contrast.relation)
            return counted if quantifier.holds(ours) else Not(counted)

        def shortened(i: int) -> Formula:
            before, after = arguments[:i], arguments[i + 1 :]
            return shorten(arguments[i], lambda f: about([*before, f, *after]) is not None)

        for i in range(len(arguments)):
            arguments[i] = shortened(i)
        if (sentence := about(arguments)) is None:
            raise SelfCheckError("the model checker found no difference in what Q-WL counted")
        return sentence

    def _differ(self, tree: SplitTree, depth: int) -> bool:
        if depth not in self._differ_in:
            self._differ_in[depth] = self._counts_differ(tree.colors(self._points, depth))
        return self._differ_in[depth]

    def _counts_differ(self, colors: Ints) -> bool:
        sides, count = np.split(colors, [self._border]), int(colors.max(initial=0)) + 1
        counts = np.array([np.bincount(side, minlength=count) for side in sides])
        try:
            return self._finder.tells_apart(counts)
        except DiagramTooLarge as error:
            raise error.at(_WHOLE_GRAPH) from None
