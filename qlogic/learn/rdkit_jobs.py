"""Long lists of molecules go through RDKit in runs: in several processes, where that pays.

Threads would not help, since RDKit parses with Python's lock held.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from qlogic.errors import MissingExtraError
from qlogic.jobs import run_jobs
from qlogic.learn.batches import batches

__all__ = ["import_rdkit", "in_runs"]

R = TypeVar("R")

# Work is counted in characters of SMILES that are parsed, and a million take over a second.
RUN_WORK = 100_000
PARALLEL_WORK = 1_200_000
_MOLECULE_WORK = 50  # for one that is given as an object


def import_rdkit() -> Any:
    try:
        import rdkit.Chem
    except ImportError as error:
        raise MissingExtraError.naming("chem", "reading molecules") from error
    return rdkit


def in_runs(
    function: Callable[[Sequence[Any]], R],
    items: Sequence[Any],
    description: str,
    jobs: int = 1,
    effort: float = 1,
) -> Iterator[R]:
    """The function of each run of consecutive items. `effort` is its work for each character."""
    import_rdkit()
    work = effort * np.array([len(i) if isinstance(i, str) else _MOLECULE_WORK for i in items])
    runs = [items[run] for run in batches(work, RUN_WORK)]
    jobs = 1 if jobs and work.sum() < PARALLEL_WORK else jobs
    return run_jobs(partial(_quietly, function), runs, description, jobs=jobs)


def _quietly(function: Callable[[Sequence[Any]], R], items: Sequence[Any]) -> R:
    with import_rdkit().rdBase.BlockLogs():
        return function(items)
