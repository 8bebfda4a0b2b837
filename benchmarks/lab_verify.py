"""A long run of `verify` over all built-in logics and random quantifiers.

python -m benchmarks.lab_verify [--models N] [--seed S]
"""

import argparse
import sys
import time

from qlogic.lab import verify

LEAST_GAMES = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=27_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    report = verify(models=options.models, seed=options.seed)
    print(report)
    print("\nPairs by logic:")
    for logic, pairs in report.logics.items():
        print(f"  {logic:28}{pairs:7,}")
    print(f"\nCPU time, not counting child processes: {time.process_time():,.0f} s")
    if report.games < LEAST_GAMES:
        print(f"This run is short of the target of {LEAST_GAMES:,} games.")
    sys.exit(not report.passed)


if __name__ == "__main__":
    main()
