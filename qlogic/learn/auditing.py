"""Whether a logic is expressive enough for some data: what it cannot tell apart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, counted, whole_number
from qlogic.learn.batches import check_frames
from qlogic.learn.candidates import candidate_logics
from qlogic.learn.classes import split_groups
from qlogic.learn.data import Dataset
from qlogic.learn.featurization import Featurization, FeaturizedGraphs
from qlogic.learn.inputs import read_graphs
from qlogic.learn.rings import ring_sizes
from qlogic.learn.targets import encode_labels
from qlogic.learn.thresholds import Thresholds
from qlogic.learn.twins import equal_rows
from qlogic.logic import Logic, LogicLike
from qlogic.model.arrays import Ints, encode, offsets_of
from qlogic.progress import task
from qlogic.wl.coarsening import Coloring, colorings

__all__ = ["Audit", "Ceiling", "ClassCount", "Floor", "PairCount", "aligned", "audit"]

LOGICS = ("basic", "majority", "ratio", "graded")
TABLE_DEPTH = 3


class Ceiling(NamedTuple):
    """One table's limits. A conflict is all the rows of the data that look alike in the table,
    where they do not all have the same labels."""

    logic: str
    depth: int
    types: int
    distinct_rows: int
    best_accuracy: float
    conflicts: list[list[int]]


class Floor(NamedTuple):
    """A `Ceiling` for measurements. With several targets, `best_rmse` is the mean of theirs."""

    logic: str
    depth: int
    types: int
    distinct_rows: int
    best_rmse: float
    conflicts: list[list[int]]


class ClassCount(NamedTuple):
    """The classes of graphs that a logic cannot tell apart. `alike` has those of several rows."""

    logic: str
    graphs: int
    classes: int
    pairs_not_told_apart: int
    alike: list[list[int]]


class PairCount(NamedTuple):
    """Pair i is the rows 2i and 2i + 1. If several files hold pairs, `files` counts by `file`."""

    logic: str
    pairs: int
    told_apart: int
    not_told_apart: list[int]
    files: list[dict[str, Any]]


@dataclass(frozen=True, repr=False)
class Audit(Displayed):
    """It has `ceilings` for data with labels, `classes` for data without, or else `pairs`."""

    name: str
    ceilings: tuple[Ceiling | Floor, ...] = ()
    classes: tuple[ClassCount, ...] = ()
    pairs: tuple[PairCount, ...] = ()

    def __str__(self) -> str:
        rows: list[tuple[Any, ...]]
        if self.ceilings:
            best = self.ceilings[0]._fields[4].replace("_", " ")
            header = ["depth", "    types", "distinct rows", best, "in conflict"]
            rows = [(*c[:4], f"{c[4]:.4f}", sum(map(len, c.conflicts))) for c in self.ceilings]
        elif self.classes:
            header, rows = (
                ["graphs", "classes", "pairs not told apart"],
                [c[:4] for c in self.classes],
            )
        else:
            header, rows = ["pairs", "told apart"], []
            for count in self.pairs:
                rows.append(count[:3])
                rows += [(f"  {f['file']}", f["pairs"], f["told_apart"]) for f in count.files]
        return aligned([("logic", *header), *rows])

    def __repr__(self) -> str:
        if self.ceilings:
            return f"<Audit of {self.name}: {len(self.ceilings)} tables>"
        return f"<Audit of {self.name}: {counted(len(self.classes or self.pairs), 'logic')}>"


def audit(
    data: Any,
    logic: LogicLike = LOGICS,
    depth: int | None = None,
    *,
    pairs: bool = False,
    jobs: int = 1,
) -> Audit:
    """What each logic cannot tell apart in a `Dataset`, or among graphs as an estimator takes them.

    With labels: for each depth from 0 to `depth`, by default 3, the best that any classifier on its
    table could do. Graphs with equal rows get one prediction, so at best their most common label is
    right. The bound is on this data, with nothing held out. With several targets it is over all
    known labels. Measurements get at best their mean, which bounds the RMSE.

    Without labels, it counts the classes of whole graphs, as `compare` judges them, at any depth
    unless one is given. With `pairs`, it counts the consecutive pairs that are told apart.
    `jobs` is the number of processes for those counts under a logic with variables.

    >>> import networkx as nx
    >>> graphs = [nx.cycle_graph(6), nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))]
    >>> print(audit(graphs, ["graded", "graded with 3 variables"], pairs=True))
    logic                    pairs  told apart
    graded                       1           0
    graded with 3 variables      1           1
    """
    logics = candidate_logics(logic)
    depth = None if depth is None else whole_number(depth, "depth")
    if not isinstance(data, Dataset):
        data = Dataset("graphs", read_graphs(data, Featurization()))
    if pairs:
        _check_pairs(data)
        return Audit(data.name, pairs=tuple(_pairs(data, each, depth, jobs) for each in logics))
    if data.y is None:
        return Audit(data.name, classes=tuple(_classes(data, each, depth, jobs) for each in logics))
    return Audit(data.name, tuple(_ceilings(data, logics, TABLE_DEPTH if depth is None else depth)))


def _classes(data: Dataset, logic: Logic, depth: int | None, jobs: int) -> ClassCount:
    rows = np.flatnonzero(~data.graphs.is_unread)
    classes = split_groups(data.graphs[rows], np.zeros_like(rows), logic, depth, jobs)
    sizes = np.bincount(classes)
    pairs, alike = int(sizes @ (sizes - 1)) // 2, _members(classes, sizes > 1, rows)
    return ClassCount(str(logic), len(rows), len(sizes), pairs, alike)


def _pairs(data: Dataset, logic: Logic, depth: int | None, jobs: int) -> PairCount:
    classes = split_groups(data.graphs, np.arange(len(data)) // 2, logic, depth, jobs)
    is_apart, names, files = classes[::2] != classes[1::2], _files_of(data), []
    if len(set(names)) > 1 and names[::2] == names[1::2]:
        apart = Counter(name for name, told in zip(names[::2], is_apart, strict=True) if told)
        counts = Counter(names[::2]).items()
        files = [{"file": name, "pairs": n, "told_apart": apart[name]} for name, n in counts]
    left = np.flatnonzero(~is_apart).tolist()
    return PairCount(str(logic), len(is_apart), len(is_apart) - len(left), left, files)


def _check_pairs(data: Dataset) -> None:
    """A pair lies in one file, or is two whole files. Anything else would shift the later pairs."""
    names = _files_of(data)
    sizes = Counter(names)
    odd = [
        name
        for pair in zip(names[::2], names[1::2], strict=False)
        if pair[0] != pair[1] and max(sizes[name] for name in pair) > 1
        for name in pair
    ]
    if odd or len(data) % 2:
        name = odd[0] if odd else names[-1] if names and sizes[names[-1]] > 1 else data.name
        graphs = counted(sizes.get(name, len(data)), "graph")
        raise ArgumentError(f"pairs need an even number of graphs, and {name} has {graphs}")
    for row in np.flatnonzero(data.graphs.is_unread).tolist():
        raise ArgumentError(f"the molecule in row {row} cannot be read, so its pair is incomplete")


def _files_of(data: Dataset) -> Sequence[str]:
    """The file of each graph, if there were several. A table's column of that name is none."""
    return () if data.smiles else data.ids.get("file", ())


def _ceilings(data: Dataset, logics: Sequence[Logic], depth: int) -> Iterator[Ceiling | Floor]:
    rows = data.require_usable()
    graphs = read_graphs(data.graphs[rows], data.graphs.featurization)
    check_frames(graphs, logics)
    labels = data.label_array(rows)
    known = labels.astype(float) if data.measured else encode_labels(labels, len(rows))[1]
    kind, best_of = (Floor, _best_rmse) if data.measured else (Ceiling, _best_accuracy)
    atoms: Coloring | None = None
    with task("Auditing", len(logics)) as progress:
        for logic, colors in zip(logics, colorings(graphs, logics, depth), strict=True):
            if colors[0] is not atoms:  # plain logics share them
                atoms = colors[0]
                others = _other_columns(graphs, atoms.finer, data.measured)
                by_atoms = equal_rows(graphs.offsets, atoms.finer, others)
            groups = by_atoms
            for d, coloring in enumerate(colors):
                groups = equal_rows(graphs.offsets, coloring, groups) if d else groups
                types = int(coloring.of_finer.max(initial=-1)) + 1
                best, is_mixed = best_of(groups, known)
                conflicts = _members(groups, is_mixed, rows)
                yield kind(str(logic), d, types, len(is_mixed), best, conflicts)
            progress.advance()


def _other_columns(graphs: FeaturizedGraphs, labels: Ints, measured: bool) -> Ints | None:
    """Numbers the graphs by their columns that are no types: thresholds, or a regressor's rings."""
    if measured and graphs.featurization.atom_features:
        return equal_rows(graphs.offsets, ring_sizes(graphs))
    if not graphs.measurements:
        return None
    shares = Thresholds.learn(graphs, labels).shares(graphs, labels)
    return encode(row.tobytes() for row in shares.toarray())[0]


def _best_accuracy(groups: Ints, codes: Ints) -> tuple[float, np.ndarray]:
    """The best accuracy, and whether each group has different labels."""
    counts = np.zeros((codes.max() + 1, codes.shape[1], groups.max() + 1), dtype=np.int32)
    rows, targets = np.nonzero(codes >= 0)
    cells = np.ravel_multi_index((codes[rows, targets], targets, groups[rows]), counts.shape)
    np.add.at(counts.ravel(), cells, np.int32(1))
    right = counts.max(axis=0)
    return float(right.sum() / len(rows)), (right < counts.sum(axis=0)).any(axis=0)


def _best_rmse(groups: Ints, values: np.ndarray) -> tuple[float, np.ndarray]:
    """The least RMSE, and whether each group has different values."""
    errors, is_mixed = [], np.zeros(groups.max() + 1, dtype=bool)
    for column in values.T:
        if (known := ~np.isnan(column)).any():
            own, example = groups[known], np.zeros(len(is_mixed))
            example[own] = column[known]
            gaps = column[known] - example[own]  # exactly 0 where a group agrees
            means = np.bincount(own, gaps)[own] / np.bincount(own)[own]
            errors.append(np.mean((gaps - means) ** 2) ** 0.5)
            is_mixed[own[gaps != 0]] = True
    return float(np.mean(errors)), is_mixed


def _members(groups: Ints, chosen: np.ndarray, rows: Ints) -> list[list[int]]:
    by_group, starts = rows[np.argsort(groups, kind="stable")], offsets_of(np.bincount(groups))
    return [by_group[starts[g] : starts[g + 1]].tolist() for g in np.flatnonzero(chosen)]


def aligned(rows: Sequence[Sequence[Any]]) -> str:
    """The first column to the left, and the others to the right."""
    texts = [[cell if isinstance(cell, str) else f"{cell:,}" for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*texts, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in texts
    )
