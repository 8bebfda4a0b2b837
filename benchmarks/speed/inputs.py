"""The benchmarks' inputs."""

import os
from collections.abc import Callable
from pathlib import Path

import joblib
import numpy as np

from qlogic import GraphCollection, KripkeModel

DATA = Path(os.environ["QLOGIC_DATA"]) if os.environ.get("QLOGIC_DATA") else None
DATA_SETS = {
    "NCI1": "tu/NCI1.zip",
    "REDDIT-BINARY": "tu/REDDIT-BINARY.zip",
    "molhiv": "molecules/ogbg_molhiv",
}


# Each measurement is a new process, and parsing molhiv for each would take longer than all of them.
@joblib.Memory(os.environ.get("QLOGIC_BENCH_CACHE"), verbose=0).cache
def data_set(name: str) -> GraphCollection:
    from qlogic.learn import load_dataset

    assert DATA is not None
    graphs: GraphCollection = load_dataset(DATA / DATA_SETS[name]).graphs
    return graphs


def random_digraph(n: int) -> KripkeModel:
    """Five random edges from each world, and one of four labels."""
    rng = np.random.default_rng(0)
    sources, targets = np.repeat(np.arange(n), 5), rng.integers(n, size=5 * n)
    return KripkeModel.from_arrays(n, sources, targets, rng.integers(4, size=n))


def chain(n: int) -> KripkeModel:
    return KripkeModel.from_arrays(n, np.arange(n - 1), np.arange(1, n))


def many_relations(n: int) -> KripkeModel:
    """A chain whose every edge is a relation of its own: the shape of VLTS's vasy_25_25."""
    steps = np.arange(n - 1)
    return KripkeModel.from_arrays(n, steps, steps + 1, relations=steps)


def two_hubs(n: int) -> KripkeModel:
    """A chain, and two worlds that each see all of it."""
    along = np.arange(n)
    sources = np.concatenate([along[:-1], np.full(n, n), np.full(n, n + 1)])
    return KripkeModel.from_arrays(n + 2, sources, np.concatenate([along[1:], along, along]))


SHAPES: dict[str, Callable[[int], KripkeModel]] = {
    "random digraph": random_digraph,
    "chain": chain,
    "many relations": many_relations,
    "two hubs": two_hubs,
}


def write_transitions(folder: str, lines: int) -> None:
    """The same random transitions as an .aut file and as a CSV table."""
    import pandas as pd

    rng, states = np.random.default_rng(0), lines // 5
    actions = np.array([f"action({i})" for i in range(50)])[rng.integers(50, size=lines)]
    columns = np.arange(lines) // 5, actions, rng.integers(states, size=lines)
    pd.DataFrame(dict(enumerate(columns))).to_csv(Path(folder, f"{lines}.csv"), index=False)
    with Path(folder, f"{lines}.aut").open("w") as file:
        file.write(f"des (0,{lines},{states})\n")
        rows = zip(*(column.tolist() for column in columns), strict=True)
        file.writelines(f'({source},"{action}",{target})\n' for source, action, target in rows)
