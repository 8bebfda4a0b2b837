"""Named models to teach with, and pairs that one logic tells apart and another does not.

>>> import qlogic as ql
>>> late, early = ql.gallery.coffee_machines
>>> f = ql.parse("<@coin>(<@tea>true & <@coffee>true)")
>>> ql.holds(late, f), ql.holds(early, f)
(True, False)

`models`, `pairs` and `steps` list everything here.
"""

import string
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, LimitError, whole_number
from qlogic.logic import Formula, Prop, box, conjunction, disjunction
from qlogic.model import KripkeModel, Pointed
from qlogic.model.arrays import pack_edges, pack_labels

__all__ = [
    "Pair",
    "chain",
    "choose_early",
    "choose_late",
    "coffee_machines",
    "cycle",
    "dead_end",
    "dead_end_and_loop",
    "diffusion",
    "election",
    "hexagon",
    "hexagon_and_triangles",
    "loop",
    "loop_and_two_cycle",
    "models",
    "muddy_children",
    "nobody_knows",
    "pairs",
    "role_swap",
    "somebody_is_muddy",
    "star",
    "steps",
    "traffic_light",
    "two_triangles",
    "union_of_colors",
]

MAX_CHILDREN = 18


@dataclass(frozen=True)
class Pair(Displayed):
    """Two pointed models, and what they show. It unpacks: `ql.compare(*pair, "basic")`."""

    first: Pointed
    second: Pointed
    lesson: str

    def __iter__(self) -> Iterator[Pointed]:
        return iter((self.first, self.second))

    def __str__(self) -> str:
        return self.lesson


def star(center: str = "w", /, plain: int = 0, **counts: int) -> KripkeModel:
    """A start world that sees so many dead ends with each proposition, and `plain` with none.

    >>> m = star(p=2, plain=1)
    >>> [(leaf, *m.propositions(leaf)) for leaf in m.successors("w")]
    [('w1', 'p'), ('w2', 'p'), ('w3',)]
    """
    labels = [[name] for name, count in counts.items() for _ in range(whole_number(count, name))]
    labels += [[] for _ in range(whole_number(plain, "plain"))]
    leaves = {f"{center}{i}": label for i, label in enumerate(labels, start=1)}
    return KripkeModel({center: [], **leaves}, [(center, leaf) for leaf in leaves], center)


def chain(length: int) -> KripkeModel:
    """The start world 0, and `length` steps from it to a dead end."""
    worlds = range(whole_number(length, "length") + 1)
    return KripkeModel(worlds, [(w, w + 1) for w in worlds[:-1]], 0)


def cycle(length: int, directed: bool = True) -> KripkeModel:
    """A ring of the worlds 0..length-1, which starts at 0."""
    worlds = range(whole_number(length, "length", least=1))
    return KripkeModel(worlds, [(w, (w + 1) % length) for w in worlds], 0, directed=directed)


def muddy_children(n: int, muddy: int | None = None) -> KripkeModel:
    """The children a, b, .., who each see all foreheads but their own.

    A world is named after the children who are muddy in it, and `muddy_a` says that a is. The
    equivalence relation `a` joins the worlds that a cannot tell apart. At the start the first
    `muddy` children are muddy, and by default all.

    >>> m = muddy_children(2, muddy=1)
    >>> m.worlds, m.start, m.successors("a", "b")
    (('clean', 'a', 'b', 'ab'), 'a', ('a', 'ab'))
    """
    children = _children(n)
    if (muddy := n if muddy is None else whole_number(muddy, "muddy")) > n:
        raise ArgumentError(f"of {n} children, {muddy} cannot be muddy")
    names = [""]  # bit i of a world's index tells whether child i is muddy
    labels = [frozenset[str]()]
    for child in children:
        names += [name + child for name in names]
        labels += [label | {f"muddy_{child}"} for label in labels]
    names[0] = "clean"
    worlds, relations, flipped = np.indices((len(names), n, 2), dtype=np.int32).reshape(3, -1)
    edges = pack_edges(len(names), worlds, worlds ^ (flipped << relations), relations, [*children])
    packed = pack_labels(np.arange(len(names)), labels)
    return KripkeModel.from_packed(tuple(names), packed, edges, names[2**muddy - 1])


def somebody_is_muddy(n: int) -> Formula:
    """What the father of the `muddy_children` announces."""
    return disjunction(Prop(f"muddy_{child}") for child in _children(n))


def nobody_knows(n: int) -> Formula:
    """None of the `muddy_children` knows whether it is muddy. A round of silence announces this.

    >>> print(nobody_knows(1))
    ~([@a]muddy_a | [@a]~muddy_a)
    """
    muddy = {child: Prop(f"muddy_{child}") for child in _children(n)}
    return conjunction(~(box(p, relation=c) | box(~p, relation=c)) for c, p in muddy.items())


def _children(n: int) -> str:
    if whole_number(n, "n", least=1) > MAX_CHILDREN:
        raise LimitError(
            f"{n:,} children make 2^{n:,} worlds; the limit is {MAX_CHILDREN} children"
        )
    return string.ascii_lowercase[:n]


def _stars(first: Mapping[str, int], second: Mapping[str, int], lesson: str) -> Pair:
    return Pair(star("w", **first).at(), star("v", **second).at(), lesson)


choose_late = KripkeModel(
    ["idle", "paid", "coffee", "tea"],
    [("idle", "paid", "coin"), ("paid", "coffee", "coffee"), ("paid", "tea", "tea")],
    "idle",
)
choose_early = KripkeModel(
    ["idle", "left", "right", "coffee", "tea"],
    [
        ("idle", "left", "coin"),
        ("idle", "right", "coin"),
        ("left", "coffee", "coffee"),
        ("right", "tea", "tea"),
    ],
    "idle",
)
hexagon = cycle(6, directed=False)
two_triangles = KripkeModel(
    "abcdef", [tuple(ends) for ends in ("ab", "bc", "ca", "de", "ef", "fd")], "a", directed=False
)
dead_end = KripkeModel(["d"], [], "d")
loop = KripkeModel(["w"], [("w", "w")], "w")
traffic_light = KripkeModel(
    {"red": ["stop"], "green": ["go"], "amber": ["stop"], "off": []},
    [("red", "green"), ("green", "green"), ("green", "amber"), ("amber", "red"), ("amber", "off")],
    "red",
)
# Two of three districts vote yes by a majority, though only four of the nine voters do.
election = KripkeModel(
    {
        **{name: [] for name in ("nation", "north", "east", "south")},
        **{f"v{i}": ["yes"] if i in (1, 2, 4, 5) else [] for i in range(1, 10)},
    },
    [
        *(("nation", district) for district in ("north", "east", "south")),
        *((("north", "east", "south")[i // 3], f"v{i + 1}") for i in range(9)),
    ],
    "nation",
)
# From the seeds a and b, a majority carries c, d and e in turn, and never the clique f, g, h.
diffusion = KripkeModel(
    {name: ["seed"] if name in "ab" else [] for name in "abcdefgh"},
    [tuple(ends) for ends in ("ab", "ac", "bc", "bd", "cd", "ae", "de", "ef", "fg", "fh", "gh")],
    directed=False,
)

coffee_machines = Pair(
    choose_late.at(),
    choose_early.at(),
    "The same traces, but only the first machine leaves you the choice after the coin.",
)
hexagon_and_triangles = Pair(
    hexagon.at(),
    two_triangles.at(),
    "Every world has two neighbors, so no quantifier tells a hexagon from two triangles.",
)
dead_end_and_loop = Pair(
    dead_end.at(), loop.at(), "Every box holds at a dead end, even []false; at a loop it fails."
)
loop_and_two_cycle = Pair(
    loop.at(), cycle(2).at(), "Every world has one successor, so no formula counts the worlds."
)
role_swap = Pair(
    loop.at(),
    KripkeModel("vu", [(source, target) for source in "vu" for target in "vu"], "v").at(),
    "Under exactly(1), Player 1 wins the game only through a swap of roles.",
)
union_of_colors = _stars(
    {"p": 2, "q": 1, "r": 1},
    {"p": 1, "q": 1, "r": 1},
    "majority tells these apart on a union of colors, and on no single color.",
)

models: Mapping[str, KripkeModel] = MappingProxyType(
    {name: value for name, value in globals().items() if isinstance(value, KripkeModel)}
)
pairs: Mapping[str, Pair] = MappingProxyType(
    {name: value for name, value in globals().items() if isinstance(value, Pair)}
)

# For each (weaker, stronger) logic, a pair that only the stronger one tells apart.
steps: Mapping[tuple[str, str], Pair] = MappingProxyType(
    {
        (weaker, stronger): _stars(first, second, f"{stronger} tells these apart; {weaker} cannot.")
        for weaker, stronger, first, second in (
            ("basic", "graded(2)", {"p": 2}, {"p": 1}),
            ("graded(2)", "doubling", {"p": 4}, {"p": 2}),
            ("doubling", "graded", {"p": 3}, {"p": 2}),
            ("even", "graded", {"p": 2}, {}),
            ("basic", "ratio(2)", {"p": 2, "q": 1}, {"p": 1, "q": 1}),
            ("majority", "ratio(2)", {"p": 2, "q": 1}, {"p": 1}),
            ("ratio(2)", "ratio(10)", {"p": 3, "q": 1}, {"p": 2, "q": 1}),
            ("ratio(2)", "more", {"p": 2, "q": 2, "r": 1}, {"p": 1, "q": 1, "r": 1}),
            ("more", "ratio", {"p": 3, "q": 1}, {"p": 2, "q": 1}),
            ("ratio(10)", "ratio", {"p": 6, "q": 1}, {"p": 5, "q": 1}),
            ("ratio", "graded", {"p": 2, "q": 2}, {"p": 1, "q": 1}),
        )
    }
)
