"""Building, shortening, printing and checking formulas."""

import numpy as np

from benchmarks.commands import Case, Input, command, data, snippet
from benchmarks.speed.inputs import chain, random_digraph
from qlogic import KripkeModel


def deep_tree(n: int) -> KripkeModel:
    """Each world is a child of one of the three before it."""
    children = np.arange(1, n)
    parents = children - np.random.default_rng(0).integers(1, 4, n - 1)
    return KripkeModel.from_arrays(n, np.maximum(parents, 0), children)


def grid(side: int, cut: int | None = None) -> KripkeModel:
    """With edges both ways, but for those between the world `cut` and the next."""
    across = [(w, w + 1) for w in range(side**2) if (w + 1) % side and w != cut]
    down = [(w, w + side) for w in range(side**2 - side)]
    return KripkeModel(range(side**2), across + down, directed=False)


def own_labels(n: int) -> KripkeModel:
    return KripkeModel({w: [f"p{w}"] for w in range(n)}, [(w, (7 * w + 1) % n) for w in range(n)])


def listing_types(file: str, make: Input) -> Case:
    plain = command(f"refine {file}", f"refine {file}", {file: make})
    line = f"refine {file} --types"
    return command(line, line, {file: make}, yardstick=plain)


def checking(name: str, file: str, make: Input, formula: str) -> Case:
    setup = f"import qlogic as ql; model, check = ql.load({file!r}), ql.extension; ql.parse('p')"
    return snippet(name, f"check(model, {formula!r})", {file: make}, setup=setup)


def many(pattern: str, connective: str) -> str:
    return connective.join(pattern.format(i) for i in range(1000))


NCI1 = {"NCI1.zip": data("tu/NCI1.zip")}
AUDIT = command("audit NCI1, beside tabulate", "audit NCI1.zip", NCI1)
GRIDS: dict[str, Input] = {
    "grid_60.json": lambda _: grid(60),
    "grid_60_cut.json": lambda _: grid(60, 1075),
}
LABELED = "own_labels_10000.json", lambda _: own_labels(10_000)

CASES = [
    AUDIT,
    command("tabulate NCI1", "tabulate NCI1.zip -o table.npz", NCI1, yardstick=AUDIT),
    command("tabulate NCI1 as CSV", "tabulate NCI1.zip -o table.csv", NCI1, yardstick=AUDIT),
    listing_types("deep_tree_1000.aut", lambda _: deep_tree(1000)),
    listing_types("deep_tree_2000.aut", lambda _: deep_tree(2000)),
    listing_types("types_chain_1000.aut", lambda _: chain(1000)),
    listing_types("types_random_1000.json", lambda _: random_digraph(1000)),
    command("compare two grids", f"compare {' '.join(GRIDS)} --at 0 0 --logic graded", GRIDS),
    checking("1,000 propositions", *LABELED, many("p{}", " | ")),
    checking("1,000 propositions under modalities", *LABELED, many("[]~p{}", " & ")),
    checking(
        "counting along two steps",
        "two_steps_300000.json",
        lambda _: random_digraph(300_000),
        "<even@_;_>true",
    ),
]
