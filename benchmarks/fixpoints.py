"""Fixpoints as ratios to scipy's breadth-first search, and the muddy children in seconds.

    python -m benchmarks.fixpoints [--worlds N]

Each time is the least CPU time of five runs. Both sides start from the forward edges, in their own
format, and end with a truth value for each world. The search runs backward from the goal, so both
have to reverse the edges; the second ratio is to scipy's search alone, on edges already reversed.
"""

import argparse
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from benchmarks.speed.inputs import chain, random_digraph
from qlogic import KripkeModel, holds, truth_values

REACHABLE = ["mu X. goal | <>X", "<@_*>goal", "~[@_*]~goal"]
DIFFUSION = "mu X. seed | <majority>X"
REACHABLE_TARGET, DIFFUSION_TARGET = 3, 5
CHILDREN, MUDDY_SECONDS = 12, 1


def seconds(work: Callable[[], Any]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, repeat=5, number=1))


def reached(backward: csr_array, goal: int) -> Any:
    found = np.zeros(backward.shape[0], dtype=bool)
    found[breadth_first_order(backward, goal, return_predecessors=False)] = True
    return found


def against_search(name: str, model: KripkeModel, seeded: float) -> bool:
    """Print the ratios on one graph. The goal is a seed, and so is this share of the worlds."""
    n, (offsets, targets, *_) = len(model.worlds), model.adjacency
    seeds = np.random.default_rng(0).random(n) < seeded
    seeds[goal := n - 1] = True
    model = model.with_proposition("goal", [goal]).with_proposition("seed", seeds)
    forward = csr_array((np.ones(len(targets)), targets, offsets.astype(np.int32)), shape=(n, n))
    backward = forward.T.tocsr()
    whole = seconds(lambda: reached(forward.T.tocsr(), goal))
    alone = seconds(lambda: reached(backward, goal))
    print(f"{name}: scipy takes {whole:.3f} s, and {alone:.3f} s for the search alone")
    met = True
    for formula in [*REACHABLE, DIFFUSION]:
        values = truth_values(model, formula)
        if formula in REACHABLE and not np.array_equal(values, reached(backward, goal)):
            raise SystemExit(f"{formula} differs from scipy's search")
        ours = seconds(partial(truth_values, model, formula))
        target = REACHABLE_TARGET if formula in REACHABLE else DIFFUSION_TARGET
        met &= ours <= target * whole
        print(
            f"  {formula:26} {ours / whole:4.1f} times (target {target}); {ours / alone:4.1f} "
            f"times the search alone; true at {values.mean():.0%} of the worlds"
        )
    return met


def muddy_children(n: int) -> None:
    """Build the model, and check that n muddy children know after n - 1 silences, not sooner."""
    worlds = {w: [f"m{i}" for i in range(n) if w >> i & 1] for w in range(2**n)}
    edges = [(w, v, f"c{i}") for w in worlds for i in range(n) for v in (w, w ^ 1 << i)]
    all_muddy = KripkeModel(worlds, edges).at(2**n - 1)
    father = " | ".join(f"m{i}" for i in range(n))
    silence = " & ".join(f"<@c{i}>m{i} & <@c{i}>~m{i}" for i in range(n))
    they_know = " & ".join(f"[@c{i}]m{i}" for i in range(n))
    if not holds(all_muddy, f"let s = {silence} in <!{father}>{'<!s>' * (n - 1)}({they_know})"):
        raise SystemExit("the children did not come to know")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=1_000_000)
    n = parser.parse_args().worlds
    met = [against_search("chain", chain(n), 0), against_search("random", random_digraph(n), 0.3)]
    muddy = seconds(partial(muddy_children, CHILDREN))
    print(f"{CHILDREN} muddy children: {muddy:.2f} s (target {MUDDY_SECONDS})")
    return 0 if all(met) and muddy < MUDDY_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
