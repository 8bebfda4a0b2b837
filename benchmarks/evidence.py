"""Prints what checking and `minimize` cost, against refining."""

import argparse
import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import qlogic as ql
from benchmarks.speed import inputs
from benchmarks.speed.__main__ import print_table
from qlogic.formats import load_graphs
from qlogic.wl.comparison import _confirm

MILLION = 10**6
SHAPES = ("random digraph", "chain", "two hubs")
LOGICS = ("basic", "graded", "majority")
SYSTEMS = ("vasy_8_24", "vasy_18_73", "vasy_25_25", "vasy_40_60")


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """The lesser CPU time of two runs, and the result."""
    times = []
    for _ in range(2):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def against_refining(name: str, model: ql.KripkeModel, twice: Any, logic: str) -> list[str]:
    """The check is timed on two copies, so that no class is a single world."""
    refining, refinement = seconds(lambda: ql.refine(twice, logic))
    checking, _ = seconds(lambda: _confirm(refinement._frame, refinement.logic, refinement._tree))
    row = [name, f"`{logic}`", f"{refining:.2g} s", f"{checking / refining:.2f}×"]
    minimizing, _ = seconds(lambda: ql.minimize(twice, logic))
    alone = (
        seconds(lambda: ql.minimize(model, logic))[0] / seconds(lambda: ql.refine(model, logic))[0]
    )
    return [*row, f"{minimizing / refining:.1f}×", f"{alone:.1f}×"]


def shuffled(model: ql.KripkeModel) -> ql.KripkeModel:
    return model.submodel(np.random.default_rng(0).permutation(len(model.worlds)))


def doubled(model: ql.KripkeModel) -> ql.KripkeModel:
    return ql.GraphCollection.of([model, shuffled(model)]).union


def shapes() -> Iterator[list[str]]:
    for shape, logic in itertools.product(SHAPES, LOGICS):
        # Refining builds a hub's decision diagram anew in each of the chain's rounds.
        size = 200 if (shape, logic) == ("two hubs", "majority") else MILLION
        model, half = (inputs.SHAPES[shape](n) for n in (size, size // 2))
        name = shape if size == MILLION else f"{shape}, {size} worlds"
        yield against_refining(name, model, doubled(half), logic)


def systems() -> Iterator[list[str]]:
    ql.refine(inputs.chain(MILLION // 10), "basic")  # so that the kernels run compiled
    for name in SYSTEMS:
        model = ql.load(inputs.DATA / "lts" / f"{name}.aut.gz")
        yield against_refining(name, model, doubled(model), "basic with weak")


def variables() -> Iterator[list[str]]:
    """A graph of each part, against a shuffled copy."""
    logic = ql.Logic("graded with 3 variables")
    for part in ("str", "dr", "cfi"):
        graphs = load_graphs(inputs.DATA / f"expressivity/brec/{part}.g6")
        graph = graphs[len(graphs) // 2]
        both, result = seconds(partial(ql.compare, graph, shuffled(graph), logic))
        assert result.at_every_depth
        frame, tree = result.refinement._frame, result.refinement._tree
        checking, _ = seconds(partial(_confirm, frame, logic, tree))
        refining = both - checking
        yield [part, str(len(graph.worlds)), f"{refining:.2g} s", f"{checking / refining:.2f}×"]


COLUMNS = ["Model", "Logic", "Refining two copies", "Checking", "Minimizing", "Minimizing one"]
TABLES = {
    "shapes": (COLUMNS, shapes),
    "systems": (COLUMNS, systems),
    "variables": (["Part of BREC", "Worlds", "Refining", "Checking"], variables),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    for name in parser.parse_args().only:
        header, rows = TABLES[name]
        print_table(header, rows())
