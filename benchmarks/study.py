"""Does the choice of quantifiers matter? The table of docs/results.md.

python -m benchmarks.study [--repeats N] [--trees N] [--jobs N] [NAME ...]

QLOGIC_DATA names the folder of data sets.
"""

import argparse
import os
from pathlib import Path

from qlogic.learn import QWLClassifier, load_dataset
from qlogic.learn.studies import study

NAMES = ("MUTAG", "PTC_MR", "IMDB-BINARY", "ENZYMES", "PROTEINS", "NCI1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=NAMES, help="TU data sets")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.names:
        if not (path := Path(os.environ.get("QLOGIC_DATA", ""), "tu", f"{name}.zip")).exists():
            print(f"skipped: QLOGIC_DATA does not name a folder with tu/{name}.zip")
            continue
        data, classifier = load_dataset(path), QWLClassifier(trees=arguments.trees)
        result = study(data, estimator=classifier, repeats=arguments.repeats, jobs=arguments.jobs)
        print(result, end="\n\n\n", flush=True)


if __name__ == "__main__":
    main()
