"""The prover on the Logics Workbench benchmark (Balsiger, Heuerding and Schwendimann 2000).

    python -m benchmarks.lwb FOLDER [--seconds S] [--only PATTERN]

The folder has files such as k_branch_p.txt.gz, for K, KT or S4. Their formulas grow, and are valid
in the `_p` files and not in the `_n` files. A family's score is the number decided before the first
that takes more than S seconds of CPU time. Parsing is not timed; checking a countermodel is.
"""

import argparse
import gzip
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from qlogic.decide import FrameClass, decide
from qlogic.errors import OutOfTimeError, UndecidedError
from qlogic.logic import Formula, parse
from qlogic.progress import time_limit

SPELLING = {"box": "[]", "dia": "<>", "v": "|"}
# The time limit is on the clock, which may run faster than a busy machine's CPU time.
PATIENCE = 4


def formulas(file: Path) -> Iterator[Formula]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt") as lines:
        for line in lines:
            if numbered := re.match(r"\d+:(.*)", line):
                yield parse(re.sub(r"\b(box|dia|v)\b", lambda word: SPELLING[word[0]], numbered[1]))


def score(file: Path, frame: FrameClass, seconds: float) -> tuple[int, float]:
    """How many formulas are decided in time, and the CPU time of the last of them."""
    solved, last = 0, 0.0
    for formula in formulas(file):
        start = time.process_time()
        try:
            with time_limit(PATIENCE * seconds):
                valid = decide(~formula, frame) is None
        except (OutOfTimeError, UndecidedError):
            break
        if valid != ("_p." in file.name):
            sys.exit(f"wrong verdict on formula {solved + 1} of {file.name}")
        if (spent := time.process_time() - start) > seconds:
            break
        solved, last = solved + 1, spent
    return solved, last


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=1.0)
    parser.add_argument("--only", default="*", help="a glob for the files' names")
    options = parser.parse_args()
    totals: Counter[FrameClass] = Counter()
    for file in sorted(options.folder.glob(options.only)):
        frame = FrameClass.of(file.name.partition("_")[0])
        solved, last = score(file, frame, options.seconds)
        totals[frame] += solved
        print(f"{file.name.partition('.')[0]:12} {solved:3}  the last in {last:.2f} s", flush=True)
    for frame, solved in totals.items():
        print(f"{frame!s:12} {solved:3}")


if __name__ == "__main__":
    main()
