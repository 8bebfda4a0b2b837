"""Splits a class of a few large shared neighborhoods, such as whole graphs, without signatures.

Their decision diagrams could be past any limit, while comparing two of them is usually quick.
"""

import numpy as np

from qlogic.logic import Logic
from qlogic.wl.cuts import CutFinder
from qlogic.wl.partition import split
from qlogic.wl.steps import Step

__all__ = ["split_pairwise"]

FEW = 8  # neighborhoods in the class
LARGE = 1000  # members of one of them


def split_pairwise(step: Step, logic: Logic, max_degree: int, round_number: int) -> bool:
    """Split such classes among those that an unfinished step has marked, if there are any.

    The step's objects must not be its subjects, whose colors change here.
    """
    subjects, lengths = step.subjects, step.graph.lengths()
    touched = subjects.touched[: subjects.state["touched"]]
    large = subjects.color[np.flatnonzero(lengths > LARGE)]
    chosen = np.intersect1d(touched, large[subjects.size[large] <= FEW])
    for color in chosen.tolist():
        _group(step, color, CutFinder(logic, max_degree))
    for color in chosen.tolist():
        split(subjects, color, round_number)
    others = touched[~np.isin(touched, chosen)]
    subjects.touched[: len(others)], subjects.state["touched"] = others, len(others)
    return len(chosen) > 0


def _group(step: Step, color: int, finder: CutFinder) -> None:
    """Set the `group` of a class's members. The unmarked ones are last, and so get group 0."""
    subjects, (offsets, targets, _) = step.subjects, step.graph
    first, colors = int(subjects.first[color]), int(step.objects.state["classes"])
    groups: list[np.ndarray] = []  # the counts of one member of each
    for place in reversed(range(first, first + subjects.size[color])):
        row = subjects.members[place]
        neighbors = targets[offsets[row] : offsets[row + 1]]
        counts = np.bincount(step.objects.color[neighbors], minlength=colors)
        alike = (i for i, g in enumerate(groups) if not finder.tells_apart(np.array([g, counts])))
        subjects.group[place] = number = next(alike, len(groups))
        if number == len(groups):
            groups.append(counts)
