"""Vectors of successor counts as models and as text: a point, and a leaf for each successor."""

from collections.abc import Iterator, Mapping

import numpy as np

from qlogic.decide.definability import Counts, Pair
from qlogic.errors import LimitError
from qlogic.lab.arguments import proposition_names
from qlogic.model import KripkeModel
from qlogic.model.arrays import pack_edges, pack_labels

__all__ = ["count_rows", "counts_json", "counts_table", "stars"]

MAX_LEAVES = 5_000_000


def _propositions_by_color(counts: Counts) -> list[tuple[str, ...]]:
    names = proposition_names(len(counts).bit_length() - 1)
    return [tuple(p for i, p in enumerate(names) if color >> i & 1) for color in range(len(counts))]


def stars(vectors: Mapping[str, Counts]) -> KripkeModel:
    """For each prefix, such as w, a point w0 with leaves w1, w2, .. The first is the start."""
    if max(map(sum, vectors.values())) > MAX_LEAVES:
        raise LimitError(
            f"this pair is known only by its counts: a world with more than {MAX_LEAVES:,} "
            "successors is past the limit for writing it out"
        )
    worlds: list[str] = []
    colors, roots = [], []
    for prefix, counts in vectors.items():
        colors.append(np.repeat([0, *range(len(counts))], [1, *counts]))
        roots.append(np.full(len(colors[-1]), len(worlds)))
        worlds += [f"{prefix}{i}" for i in range(len(colors[-1]))]
    root = np.concatenate(roots)
    leaves = np.flatnonzero(root != np.arange(len(worlds)))
    return KripkeModel.from_packed(
        tuple(worlds),
        pack_labels(np.concatenate(colors), list(map(frozenset, _propositions_by_color(counts)))),
        pack_edges(len(worlds), root[leaves], leaves, np.zeros_like(leaves), [None]),
        worlds[0],
    )


def counts_json(counts: Counts) -> list[dict[str, object]]:
    rows = zip(_propositions_by_color(counts), counts, strict=True)
    return [{"propositions": list(names), "count": count} for names, count in rows if count]


def count_rows(pair: Pair, steps: Pair | None) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The propositions of each color that occurs, and its two counts as text."""
    for color, names in enumerate(_propositions_by_color(pair[0])):
        sizes = [_size(pair[i][color], steps[i][color] if steps else 0) for i in (0, 1)]
        if sizes != ["0", "0"]:
            yield names, sizes


def counts_table(pair: Pair, steps: Pair | None = None) -> str:
    """How many successors of each color w0 and v0 have. With steps, they grow with t.

    >>> print(counts_table(((0, 0), (0, 1)), steps=((0, 2), (0, 2))))
      successors  w0  v0
      {p}         2t  2t + 1
    """
    rows = [["successors", "w0", "v0"]]
    rows += [[f"{{{', '.join(names)}}}", *sizes] for names, sizes in count_rows(pair, steps)]
    first, second = (max(len(row[i]) for row in rows) for i in (0, 1))
    return "\n".join(f"  {a:{first}}  {b:{second}}  {c}" for a, b, c in rows)


def _size(start: int, step: int) -> str:
    growth = [] if step == 0 else ["t" if step == 1 else f"{step:,}t"]
    return " + ".join([*growth, f"{start:,}"] if start or not growth else growth)
