"""The game: solving it, and the formula and sample play that the command shows."""

import random

from benchmarks.commands import Case, command, snippet
from qlogic import KripkeModel


def grid(side: int, directed: bool = False, marked: float = 0, cut: bool = False) -> KripkeModel:
    """It starts in a corner. A share of the worlds are `marked`, and `cut` drops a middle edge."""
    rng, n = random.Random(side), side * side
    edges = [(w, w + 1) for w in range(n) if (w + 1) % side] + [
        (w, w + side) for w in range(n - side)
    ]
    if cut:
        middle = side // 2 * (side + 1)
        edges.remove((middle, middle + 1))
    labels = {w: ["p"] * (rng.random() < marked) for w in range(n)}
    return KripkeModel(labels, edges, directed=directed, start=0)


def scattered(worlds: int, degrees: range, marked: float = 0.5, cut: bool = False) -> KripkeModel:
    """A random model. `cut` drops an edge of the last world."""
    rng = random.Random(worlds)
    edges = [(w, v) for w in range(worlds) for v in rng.sample(range(worlds), rng.choice(degrees))]
    labels = {w: ["p"] * (rng.random() < marked) for w in range(worlds)}
    return KripkeModel(labels, edges[:-1] if cut else edges, start=0)


def shuffled(model: KripkeModel) -> KripkeModel:
    """A copy with other names, in another order."""
    new = dict(
        zip(model.worlds, random.Random(0).sample(model.worlds, len(model.worlds)), strict=True)
    )
    labels = {new[w]: model.propositions(w) for w in sorted(new, key=new.__getitem__)}
    edges = [(new[w], new[v]) for w, v, _ in model.triples()]
    return KripkeModel(labels, edges, start=None if model.start is None else new[model.start])


def tree(worlds: int, branching: int) -> KripkeModel:
    edges = [((w - 1) // branching, w) for w in range(1, worlds)]
    return KripkeModel(range(worlds), edges, start=0)


def rings(worlds: int, count: int) -> KripkeModel:
    """So many undirected cycles of one length, with no start."""
    length = worlds // count
    edges = [(w, w - w % length + (w + 1) % length) for w in range(worlds)]
    return KripkeModel(range(worlds), edges, directed=False)


def order(worlds: int, cut: bool = False) -> KripkeModel:
    """A strict linear order. `cut` drops an edge from an early world to a middle one."""
    edges = [(w, v) for v in range(worlds) for w in range(v)]
    if cut:
        edges.remove((worlds // 5, worlds // 2))
    return KripkeModel(range(worlds), edges, start=0)


def hub(sizes: list[int]) -> KripkeModel:
    """The start sees so many worlds with each of some propositions."""
    labels = [[], *([f"p{k}"] for k, size in enumerate(sizes) for _ in range(size))]
    return KripkeModel(dict(enumerate(labels)), [(0, w) for w in range(1, len(labels))], start=0)


MODELS = {
    "grid": lambda: grid(20),
    "grid_cut": lambda: grid(20, cut=True),
    "marked_grid": lambda: grid(20, marked=0.1),
    "marked_grid_cut": lambda: grid(20, marked=0.1, cut=True),
    "one_way_grid": lambda: grid(20, directed=True),
    "one_way_grid_cut": lambda: grid(20, directed=True, cut=True),
    "random": lambda: scattered(1000, range(10, 11)),
    "random_cut": lambda: scattered(1000, range(10, 11), cut=True),
    "plain": lambda: scattered(1000, range(10, 11), marked=0),
    "plain_cut": lambda: scattered(1000, range(10, 11), marked=0, cut=True),
    "uneven": lambda: scattered(1000, range(5, 11), marked=0),
    "dense": lambda: scattered(100, range(40, 60)),
    "small": lambda: scattered(60, range(2, 7)),
    "chain": lambda: tree(10_001, 1),
    "longer_chain": lambda: tree(10_002, 1),
    "tree": lambda: tree(1000, 3),
    "larger_tree": lambda: tree(1001, 3),
    "star": lambda: tree(1000, 1000),
    "larger_star": lambda: tree(1001, 1000),
    "order": lambda: order(60),
    "order_cut": lambda: order(60, cut=True),
    "hub": lambda: hub([k % 7 + 1 for k in range(40)]),
    "fuller_hub": lambda: hub([k % 7 + 1 + k % 3 * 2 for k in range(40)]),
    "edge": lambda: hub([1]),
    "other_edge": lambda: hub([0, 1]),
    "ring": lambda: rings(10, 1),
    "two_rings": lambda: rings(10, 2),
}


def game(first: str, second: str, logic: str, options: str = "") -> Case:
    """The second model is shuffled, so that no world is found again by its place."""
    files = f"game_{first}.json", f"game_{second}_shuffled.json"
    inputs = {files[0]: lambda _: MODELS[first](), files[1]: lambda _: shuffled(MODELS[second]())}
    line = f"game {' '.join(files)} --logic '{logic}' {options}"
    return command(f"{first} {second} {logic} {options}".strip(), line, inputs)


SMALL_GAMES = """
for first, second in zip(models, models[1:]):
    for logic in ("basic", "graded", "majority", "more"):
        solve_game(first, second, logic, 3)
"""
SMALL_MODELS = """
import random
from qlogic import KripkeModel, solve_game
rng = random.Random(0)
def edges(): return [(w, v) for w in range(6) for v in rng.sample(range(6), rng.randrange(5))]
models = [KripkeModel(range(6), edges(), start=0) for _ in range(1001)]
"""

CASES = [
    snippet("4,000 small games", SMALL_GAMES, setup=SMALL_MODELS),
    *(game("grid", "grid", logic) for logic in ("basic", "graded", "majority", "more")),
    game("grid", "grid_cut", "graded"),
    game("marked_grid", "marked_grid", "ratio"),
    game("marked_grid", "marked_grid_cut", "majority", "--rounds 30"),
    game("marked_grid", "marked_grid_cut", "graded", "--rounds 30 --without spill"),
    game("marked_grid", "marked_grid_cut", "basic with global"),
    game("one_way_grid", "one_way_grid_cut", "graded"),
    *(game("random", "random", logic) for logic in ("basic", "graded", "majority", "ratio")),
    game("random", "random_cut", "graded", "--rounds 6"),
    game("random", "random_cut", "majority"),
    game("plain", "plain", "graded"),
    *(game("plain", "plain_cut", logic) for logic in ("basic", "graded", "majority", "ratio")),
    *(game("uneven", "uneven", logic) for logic in ("graded", "majority", "ratio", "even")),
    game("dense", "dense", "majority"),
    game("small", "small", "more"),
    game("small", "small", "graded", "--rounds 4 --without too-few"),
    game("chain", "longer_chain", "basic"),
    game("tree", "larger_tree", "graded"),
    game("star", "larger_star", "graded"),
    game("star", "larger_star", "majority"),
    *(game("order", "order_cut", logic) for logic in ("basic", "majority")),
    *(game("hub", "fuller_hub", logic) for logic in ("basic", "even")),
    game("edge", "other_edge", "{k1 > k8}"),
    game("ring", "two_rings", "graded with 3 variables"),
]
