"""Whether a logic is expressive enough for some data: what its table cannot tell apart."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qlogic.display import Displayed
from qlogic.learn.data import Dataset
from qlogic.learn.selection import candidate_logics
from qlogic.learn.targets import encode_labels
from qlogic.learn.twins import equal_rows
from qlogic.logic import LogicLike
from qlogic.model.arrays import Ints, offsets_of
from qlogic.progress import task
from qlogic.wl import Vocabulary

__all__ = ["Audit", "Ceiling", "audit"]

LOGICS = ("basic", "majority", "ratio", "graded")


class Ceiling(NamedTuple):
    """One table's limits. A conflict is all the rows of the data that look alike in the table,
    where they do not all have the same labels."""

    logic: str
    depth: int
    types: int
    distinct_rows: int
    best_accuracy: float
    conflicts: list[list[int]]


@dataclass(frozen=True, repr=False)
class Audit(Displayed):
    name: str
    ceilings: tuple[Ceiling, ...]

    def __str__(self) -> str:
        width = max(len("logic"), *(len(ceiling.logic) for ceiling in self.ceilings))
        lines = [f"{'logic':{width}}  depth      types  distinct rows  best accuracy  in conflict"]
        lines += [
            f"{c.logic:{width}}  {c.depth:5}  {c.types:9,}  {c.distinct_rows:13,}  "
            f"{c.best_accuracy:13.4f}  {sum(map(len, c.conflicts)):11,}"
            for c in self.ceilings
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Audit of {self.name}: {len(self.ceilings)} tables>"


def audit(data: Dataset, logic: LogicLike = LOGICS, depth: int = 3) -> Audit:
    """For each logic and each depth from 0, the best that any classifier on its table could do.

    Graphs with equal rows get one prediction, so at best their most common label is right. The
    bound is on this data, with nothing held out. With several targets it is over all known labels.
    """
    rows = data.require_usable()
    logics, graphs, ceilings = candidate_logics(logic), data.graphs[rows], []
    _, codes = encode_labels(data.labels(rows), len(rows))
    with task("Auditing", len(logics)) as progress:
        for each in logics:
            vocabulary, colors = Vocabulary.learn(graphs.union, each, depth)
            for d, types in enumerate(vocabulary.sizes):
                groups = equal_rows(graphs.offsets, colors[d], types)
                best, is_mixed = _best_accuracy(groups, codes)
                conflicts = _members(groups, is_mixed, rows)
                ceilings.append(Ceiling(str(each), d, types, len(is_mixed), best, conflicts))
            progress.advance()
    return Audit(data.name, tuple(ceilings))


def _best_accuracy(groups: Ints, codes: Ints) -> tuple[float, np.ndarray]:
    """The best accuracy, and whether each group has different labels."""
    counts = np.zeros((groups.max() + 1, codes.shape[1], codes.max() + 1), dtype=np.int32)
    rows, targets = np.nonzero(codes >= 0)
    np.add.at(counts, (groups[rows], targets, codes[rows, targets]), 1)
    right = counts.max(axis=2)
    return float(right.sum() / len(rows)), (right < counts.sum(axis=2)).any(axis=1)


def _members(groups: Ints, chosen: np.ndarray, rows: Ints) -> list[list[int]]:
    by_group, starts = rows[np.argsort(groups, kind="stable")], offsets_of(np.bincount(groups))
    return [by_group[starts[g] : starts[g + 1]].tolist() for g in np.flatnonzero(chosen)]
