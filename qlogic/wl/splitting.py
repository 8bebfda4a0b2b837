"""Refinement of a frame, round by round, so that round d is exactly equivalence up to depth d.

Shared neighborhoods have colors of their own, so that each is signed once. A round has three steps:

1. the shared neighborhoods split, by what the logic sees of their members' colors;
2. the points split, by what the logic sees of the colors in their own neighborhoods;
3. the points split, by the new colors of their shared neighborhoods.

Steps 1 and 2 see the points' colors of the round before. Without shared neighborhoods there is
only step 2.
"""

import math

from qlogic.frame import Frame, frame_of
from qlogic.jit import Kernel
from qlogic.logic import Logic
from qlogic.model import GraphCollection, KripkeModel
from qlogic.model.arrays import Ints
from qlogic.progress import task
from qlogic.wl.counters import Counters, counters
from qlogic.wl.decision_diagram import DiagramTooLarge
from qlogic.wl.partition import Partition, lay_out
from qlogic.wl.places import place_with_counts
from qlogic.wl.signature import CAPPED, WHOLE, Signer, Signing, form_of
from qlogic.wl.split_tree import SplitTree
from qlogic.wl.steps import Scratch, Step, take_step

__all__ = ["Splitter", "frame_to_refine"]

# Why the kernel returned.
STABLE, STOPPED, PAUSED, DIAGRAMS_MISSING = range(4)

# Counters at hubs cost several passes over the frame to set up, so they wait for this many.
PASSES_BEFORE_HUBS = 16
# A call of the kernel costs more than a pass over a tiny frame, so it may do at least this much.
LEAST_WORK = 200


def frame_to_refine(
    graphs: KripkeModel | GraphCollection, logic: Logic, *, uniform: bool = False
) -> Frame:
    """The logic's frame. Under `basic`, bisimilar worlds may be merged before it is built."""

    def bisimilarity(frame: Frame) -> Ints:
        return Splitter(frame, logic).run(None).final

    merges = not logic.is_plain and form_of(logic) == (CAPPED, 1)
    return frame_of(graphs, logic, uniform=uniform, bisimilarity=bisimilarity if merges else None)


class Splitter:
    """Runs rounds on request, and can go on from where it stopped."""

    def __init__(self, frame: Frame, logic: Logic) -> None:
        self.frame, self._signer = frame, Signer.of(logic, frame)
        self._points = Partition.of(frame.label_of, len(frame.labels))
        self._steps = _steps_of_a_round(frame, self._points)
        rows = max(step.graph.size for step in self._steps)
        self._scratch = Scratch.of(rows, max(len(step.graph.targets) for step in self._steps))
        # The rounds finished, the steps finished in the next, and the classes before it.
        self._state = counters(rounds=0, steps=0, classes=len(frame.labels))
        self._wants_hubs = self._signer.signing.form in (WHOLE, CAPPED)
        self._stable = not frame.size

    def run(
        self, depth: int | None, until_parted: tuple[int, int] = (0, 0), passes: float = math.inf
    ) -> SplitTree:
        """Refine up to a round, or to stability.

        It stops early once the two given points differ, or after about so many passes' work.
        """
        size, work = self.frame.size, self._scratch.state
        last_round = size if depth is None else min(depth, size)
        # Kernels cannot be interrupted, so they return after about this much work.
        one_pass = 2 * (size + self.frame.edge_count)
        status = STABLE if self._stable else PAUSED
        with task("refining") as progress:
            while status == DIAGRAMS_MISSING or (status == PAUSED and passes > 0):
                passes -= 1
                progress.advance(note=f"round {self._state['rounds']:,}")
                if status == DIAGRAMS_MISSING:
                    self._number_deferred()
                elif self._wants_hubs and work["work"] >= PASSES_BEFORE_HUBS * one_pass:
                    self._steps = tuple(step.with_hubs() for step in self._steps)
                    self._wants_hubs = False
                status = _run_rounds.sized(2 * one_pass)(
                    self._steps,
                    self._signer.signing,
                    self._scratch,
                    self._state,
                    last_round,
                    until_parted,
                    work["work"] + max(one_pass, LEAST_WORK),
                )
        points, count = self._points, int(self._points.state["classes"])
        self._stable = status == STABLE or count == size
        return SplitTree(
            points.color[:size].copy(),
            points.parent[:count].copy(),
            points.born[:count].copy(),
            rounds=None if self._stable else int(self._state["rounds"]),
        )

    def _number_deferred(self) -> None:
        """Number the tallies that a step could not sign, so that it can go on."""
        try:
            self._scratch.number_deferred(self._signer)
        except DiagramTooLarge as error:
            colors = self._points.color
            raise error.at(place_with_counts(self.frame, colors, error.counts)) from None


def _steps_of_a_round(frame: Frame, points: Partition) -> tuple[Step, ...]:
    own = Step.of(frame.own, points, points, by_logic=True)
    shared, relations = frame.shared, frame.shared.of.shape[1]
    if shared.members.size <= relations:  # a neighborhood that all points have parts none
        return (own,)
    neighborhoods = Partition.of(shared.relation_of_each(), relations)
    return (
        Step.of(shared.members, neighborhoods, points, by_logic=True),
        own,
        Step.of(shared.links(), points, neighborhoods, by_logic=False),
    )


@Kernel
def _run_rounds(
    steps: tuple[Step, ...],
    signing: Signing,
    scratch: Scratch,
    state: Counters,
    last_round: int,
    until_parted: tuple[int, int],
    work_limit: int,
) -> int:
    """Run rounds until there is a reason to return.

    Diagrams can be missing only before the points split, so those always show a whole round.
    """
    points, (left, right) = steps[-1].subjects, until_parted
    lay_out(points)
    lay_out(steps[0].subjects)
    while True:
        if state["rounds"] >= last_round or points.color[left] != points.color[right]:
            return STOPPED
        if scratch.state["work"] > work_limit:
            return PAUSED
        while state["steps"] < len(steps):
            if not take_step(steps[state["steps"]], signing, scratch, state["rounds"] + 1):
                return DIAGRAMS_MISSING
            state["steps"] += 1
        state["rounds"], state["steps"] = state["rounds"] + 1, 0
        if points.state["classes"] == state["classes"]:
            return STABLE
        state["classes"] = points.state["classes"]
