"""Compares two graphs in several logics, and prints the formulas that tell them apart.

python examples/compare_graphs.py [FIRST SECOND]
"""

import sys

import networkx as nx

import qlogic as ql


def skeleton(*paths: str) -> ql.KripkeModel:
    """A molecule's carbon atoms, one letter each, with bonds along these paths."""
    graph = nx.Graph()
    for path in paths:
        nx.add_path(graph, path)
    return ql.KripkeModel.from_networkx(graph)


def report(title: str, first: ql.KripkeModel, second: ql.KripkeModel) -> None:
    print(title)
    for logic in ("basic", "ratio", "graded"):
        print(" ", ql.compare(first, second, logic))


def main(files: list[str]) -> None:
    if len(files) == 2:
        report(" and ".join(files), ql.load(files[0]), ql.load(files[1]))
    elif files:
        sys.exit(__doc__)
    else:
        # Only a logic that counts sees the branch.
        report("butane and isobutane", skeleton("abcd"), skeleton("abc", "bd"))
        # Two fused rings of six, and two linked rings of five: no quantifier sees a ring's length.
        decalin, bicyclopentyl = skeleton("abcdefa", "aghijf"), skeleton("abcdea", "afghijf")
        report("decalin and bicyclopentyl", decalin, bicyclopentyl)


if __name__ == "__main__":
    main(sys.argv[1:])
