"""The default classifier of worlds on three public graphs, each on its own splits.

python -m benchmarks.nodes [NAME ...]

QLOGIC_DATA names the folder of data sets. Times are CPU seconds for each split. Beside each score
is that of the same learner at depth 0, which sees no edge.
"""

import argparse
import os
import time
from pathlib import Path

from qlogic.learn.nodes import QWLNodeClassifier, evaluate_nodes, load_nodes

NAMES = ("cora", "minesweeper", "tolokers")
SEEDS_FOR_ONE_SPLIT = 3


def measure(path: Path) -> None:
    data = load_nodes(path)
    repeats = SEEDS_FOR_ONE_SPLIT if len(data.splits) == 1 else 1
    alone = evaluate_nodes(data, QWLNodeClassifier(depth=0), repeats=repeats)
    start = time.process_time()
    result = evaluate_nodes(data, repeats=repeats)
    seconds = (time.process_time() - start) / len(result.runs)
    print(f"{result}; {seconds:.1f} s a split; {alone.score:.3f} at depth 0", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    for name in parser.parse_args().names or NAMES:
        path = Path(os.environ.get("QLOGIC_DATA", ""), "nodes", f"{name}.npz")
        if path.exists():
            measure(path)
        else:
            print(f"skipped: QLOGIC_DATA does not name a folder with nodes/{name}.npz")


if __name__ == "__main__":
    main()
