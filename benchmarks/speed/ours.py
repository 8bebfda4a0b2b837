"""qlogic's side of each benchmark. Each job prepares its input and returns the work."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import qlogic as ql
from benchmarks.speed import inputs

DEPTH_3_FORMULA = '<>("0" & <atleast(2)>("1" | <majority>~"2"))'


def table(name: str, logic: str, part: int = 1, relations: bool = True) -> Callable[[], Any]:
    """The depth-3 table of one graph in `part`. Its result is the number of columns."""
    from qlogic.learn import QWLVectorizer

    graphs = inputs.data_set(name)[::part]
    if not relations:
        graphs = ql.GraphCollection(graphs.union.merge_relations(), graphs.offsets)
    _load_kernels()
    return lambda: QWLVectorizer(logic, depth=3).fit_transform(graphs).shape[1]


def stable_classes(shape: str, n: int, logic: str) -> Callable[[], Any]:
    model = inputs.SHAPES[shape](n)
    _load_kernels()
    return lambda: ql.refine(model, logic).count()


def witness(n: int) -> Callable[[], Any]:
    shorter, longer = inputs.chain(n).at(0), inputs.chain(n + 1).at(0)
    _load_kernels()
    return lambda: ql.compare(longer, shorter, "basic").depth


def truth_values(n: int) -> Callable[[], Any]:
    model, formula = inputs.random_digraph(n), ql.parse(DEPTH_3_FORMULA)
    return lambda: int(np.count_nonzero(ql.truth_values(model, formula)))


def extension(n: int) -> Callable[[], Any]:
    model, formula = inputs.random_digraph(n), ql.parse(DEPTH_3_FORMULA)
    return lambda: len(ql.extension(model, formula))


def read_aut(folder: str, lines: int) -> Callable[[], Any]:
    return lambda: ql.load(Path(folder, f"{lines}.aut")).edge_count


def _load_kernels() -> None:
    """Warm up, so that even the smallest size is timed in compiled code."""
    from qlogic import jit
    from qlogic.wl import Vocabulary

    jit.INTERPRETED_WORK = 0
    ql.refine(inputs.random_digraph(100), "majority")
    Vocabulary.learn(inputs.random_digraph(100), "majority", 2)
