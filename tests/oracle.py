"""Brute force, written straight from the definitions, and random inputs to hold against it."""

import itertools
import random

from qlogic import KripkeModel, Logic, Quantifier
from qlogic import logic as ast

LOGICS = [
    "basic", "graded", "graded(2)", "doubling", "ratio", "ratio(3)", "majority", "some, majority",
    "all", "even", "odd, some", "prime", "exactly(1)", "atleast(2)", "atmost(1)", "morethan(1/3)",
    "{k % 3 == 1}", "{k*k > n}", "{n == 2}", "ratio, even", "doubling, ratio(2)", "graded, even",
    "more", "equal", "most", "most, exactly(2)", "graded(2), more",
]  # fmt: skip


def venn(domain, sets):
    cells = [0] * 2 ** len(sets)
    for world in domain:
        cells[sum((world in chosen) << i for i, chosen in enumerate(sets))] += 1
    return tuple(cells)


def subsets(items):
    items = list(items)
    return [set(c) for r in range(len(items) + 1) for c in itertools.combinations(items, r)]


def successors(model, world, relation):
    if relation is ast.Scope.ALL_WORLDS:
        return set(model.worlds)
    any_edge = relation is ast.Scope.ANY_EDGE
    return {t for s, t, r in model.triples() if s == world and (any_edge or r == relation)}


def extension(model, f):
    worlds, parts = set(model.worlds), [extension(model, child) for child in f.children]
    match f:
        case ast.Constant():
            return worlds if f.value else set()
        case ast.Prop():
            return {w for w in worlds if f.name in model.propositions(w)}
        case ast.Not():
            return worlds - parts[0]
        case ast.And():
            return parts[0] & parts[1]
        case ast.Or():
            return parts[0] | parts[1]
        case ast.Implies():
            return (worlds - parts[0]) | parts[1]
        case ast.Iff():
            return worlds - (parts[0] ^ parts[1])
        case ast.Box():
            parts = [worlds - parts[0]]
    found = {w for w in worlds if f.quantifier.holds(venn(successors(model, w, f.relation), parts))}
    return worlds - found if isinstance(f, ast.Box) else found


def partition(colors):
    """Colors renumbered by first appearance, so that equal partitions are equal lists."""
    numbers = {}
    return [numbers.setdefault(color, len(numbers)) for color in colors]


def rounds(model, logic):
    """The colors of each round up to the stable one, by trying every set of colors."""
    quantifiers = Logic(logic).representation(len(model.worlds))
    sees = {(w, r): successors(model, w, r) for w in model.worlds for r in model.relations}

    def agree(w, v, color):
        for relation in model.relations:
            near = sees[w, relation] | sees[v, relation]
            unions = [{u for u in near if color[u] in s} for s in subsets({color[u] for u in near})]
            for q in quantifiers:
                for sets in itertools.product(unions, repeat=q.width):
                    if len({q.holds(venn(sees[u, relation], sets)) for u in (w, v)}) > 1:
                        return False
        return True

    history = [partition(map(model.propositions, model.worlds))]
    while True:
        color = dict(zip(model.worlds, history[-1], strict=True))
        refined = partition(
            next(v for v in model.worlds if color[v] == color[w] and (v == w or agree(w, v, color)))
            for w in model.worlds
        )
        if refined == history[-1]:
            return history
        history.append(refined)


def random_model(rng, size=7, degree=3, props="p", relations=(None,)):
    """Dead ends and loops are common, and labels are sparse, so that worlds part late."""
    n = rng.randint(1, size)
    worlds = {w: [p for p in props if rng.random() < 0.25] for w in range(n)}
    edges = [
        (w, v, r)
        for w in worlds
        for r in relations
        for v in rng.sample(range(n), rng.randint(0, min(n, degree)))
    ]
    return KripkeModel(worlds, edges)


def random_quantifier(rng, width=1):
    """A random table: seldom monotone, and true at dead ends as often as at anything else."""
    seed, share = rng.getrandbits(32), rng.choice([0.1, 0.5, 0.9])
    table = {}

    def test(cells):
        if cells not in table:
            table[cells] = random.Random(f"{seed}{cells}").random() < share
        return table[cells]

    return Quantifier(f"q{seed}", test, width)


def random_formula(rng, quantifiers, relations=(None,), props="pq", size=8):
    if size <= 1:
        return rng.choice([ast.TRUE, ast.FALSE, *map(ast.Prop, props), *map(ast.Prop, props)])

    def part(share):
        return random_formula(rng, quantifiers, relations, props, share)

    kind = rng.choice([ast.Not, ast.And, ast.Or, ast.Implies, ast.Iff, ast.Box, *[ast.Diamond] * 3])
    if kind is ast.Not:
        return ast.Not(part(size - 1))
    if kind not in (ast.Box, ast.Diamond):
        return kind(part(size // 2), part(size // 2))
    q = rng.choice(quantifiers)
    arguments = [part((size - 1) // q.width) for _ in range(q.width)]
    return (kind if q.width == 1 else ast.Diamond)(q, *arguments, relation=rng.choice(relations))
