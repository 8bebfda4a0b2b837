"""Whether any quantifier answers two neighborhoods differently, on any unions of classes.

A choice puts each class into a Venn cell. Go through the classes, and keep the pairs (cell sizes
here, cell sizes there) that some choice reaches; then ask the quantifiers about each pair.

A pair claims that its two sides get equal answers however the choice goes on. That is transitive,
so a pair that follows from others is dropped, as in Hopcroft and Karp's test of two automata. There
are then never more pairs than cell sizes on the two sides together.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qlogic.bisimulation.equality import distinct_rows, generated
from qlogic.errors import LimitError
from qlogic.logic import Quantifier
from qlogic.logic.builtin import times
from qlogic.logic.families import Ratio, above
from qlogic.model.arrays import Ints
from qlogic.progress import checkpoint

__all__ = ["Choice", "first_choice"]

MAX_PAIRS = 100_000_000  # reached for two neighborhoods, over all of their classes
PAIRS_PER_BATCH = 2_000_000


class Choice(NamedTuple):
    """In one of several cases, a cell for each class on which the quantifier's answers differ."""

    case: int
    quantifier: Quantifier
    cells: Ints


def first_choice(cases: Ints, askers: Sequence[Quantifier | Ratio], width: int) -> Choice | None:
    """The first case in which one of these, all of this width, tells the two sides apart.

    `cases[i, c]` holds the two counts of class c. A `Ratio` stands for all its thresholds.
    """
    # The order of the classes changes nothing, so most cases of a large model are repeats.
    base = int(cases.max()) + 1
    codes = cases[..., 0] * base + cases[..., 1]
    distinct = np.sort(distinct_rows(np.sort(codes, axis=1))[0])
    order = np.argsort(codes[distinct], axis=1)
    cases = np.take_along_axis(cases[distinct], order[..., None], axis=1)
    cells, total = 2**width, int(cases.sum(axis=(1, 2)).max())
    most = min(cells ** min(cases.shape[1], 32), cells * (total + 2) ** min(cells - 1, 32))
    batch = max(1, PAIRS_PER_BATCH // (most * cases.shape[1]))
    for first in range(0, len(cases), batch):
        if found := _search(cases[first : first + batch], askers, cells):
            case = first + found.case
            chosen = found.cells[np.argsort(order[case])]
            return Choice(int(distinct[case]), found.quantifier, chosen)
    return None


def _search(cases: Ints, askers: Sequence[Quantifier | Ratio], cells: int) -> Choice | None:
    case, sizes = np.arange(len(cases)), np.zeros((len(cases), 2, cells), dtype=np.int32)
    into_cell = np.eye(cells, dtype=np.int32)[:, None, :]
    history, reached = [], 0  # pair i came from pair `kept[i] // cells`, by cell `kept[i] % cells`
    for counts in cases.astype(np.int32).transpose(1, 0, 2):
        checkpoint()
        if (reached := reached + len(sizes) * cells) > MAX_PAIRS:
            raise LimitError(
                f"comparing neighborhoods of {cases.shape[1]:,} classes under {askers[0]} takes "
                f"more than the limit of {MAX_PAIRS:,} steps"
            )
        sizes = (sizes[:, None] + counts[case, None, :, None] * into_cell).reshape(-1, 2, cells)
        case = np.repeat(case, cells)
        sides = (2 * case[:, None] + np.arange(2)).ravel()
        first, number = distinct_rows(np.column_stack([sides, sizes.reshape(-1, cells)[:, 1:]]))
        kept = generated(first, number[::2], number[1::2]).places
        case, sizes = case[kept], sizes[kept]
        history.append(kept.astype(np.int32))

    first, number = distinct_rows(sizes.reshape(-1, cells))
    diagrams, failed, culprit = sizes.reshape(-1, cells)[first].astype(np.int64), len(case), None
    for asker in askers:
        checkpoint()
        answers = _answers(asker, diagrams)[number].reshape(-1, 2)[:failed]
        if len(unequal := np.flatnonzero(answers[:, 0] != answers[:, 1])):
            failed, culprit = int(unequal[0]), asker
    if culprit is None:
        return None
    if isinstance(culprit, Ratio):
        share = min(Fraction(k, outside + k or 1) for outside, k in sizes[failed].tolist())
        culprit = above(culprit.threshold_from(share))
    chosen, pair = [], failed
    for kept in reversed(history):
        pair, cell = divmod(int(kept[pair]), cells)
        chosen.append(cell)
    return Choice(int(case[failed]), culprit, np.array(chosen[::-1]))


def _answers(asker: Quantifier | Ratio, diagrams: Ints) -> np.ndarray:
    if isinstance(asker, Quantifier):
        return asker.holds_for_each(diagrams)
    assert asker.steps is not None
    # The number of thresholds i/steps that lie below k/n.
    return np.asarray(-(times(-diagrams[:, 1], asker.steps) // np.maximum(diagrams.sum(axis=1), 1)))
