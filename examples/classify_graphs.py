"""Scores a classifier on tables of Q-WL types, and explains the labels in formulas.

python examples/classify_graphs.py [DATA]

DATA is anything that `qlogic classify` reads. Without it, the labels follow a planted rule.
"""

import sys

import qlogic as ql
from qlogic import lab, learn


def planted_data() -> learn.Dataset:
    trees = [lab.random_tree(9, seed) for seed in range(300)]
    labels = [ql.holds(tree.at("w0"), "<@*><atleast(2)>p") for tree in trees]
    return learn.Dataset.from_graphs(trees, labels)


def main(path: str | None = None) -> None:
    data = planted_data() if path is None else learn.load_dataset(path)
    for logic in ("basic", "graded"):
        classifier = learn.QWLClassifier(logic, depth=1, trees=100)
        print(f"{logic:7}", learn.evaluate(data, classifier, folds=5))
    print(f"\n{learn.explain(data, 'graded', depth=1, types=3)}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
