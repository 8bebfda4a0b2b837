"""Brute force, written straight from the definitions, and random inputs to hold against it."""

import functools
import itertools
import random

from qlogic import KripkeModel, Logic, Quantifier
from qlogic import logic as ast
from qlogic.logic.parser import as_quantifier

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


def pairs(model, relation):
    """A relation or a term, as a set of pairs of worlds."""
    if relation is ast.Scope.ALL_WORLDS:
        return set(itertools.product(model.worlds, repeat=2))
    if isinstance(relation, ast.Other):
        return {(s, t) for s, t, r in model.triples() if r not in relation.names}
    if not isinstance(relation, ast.Term):
        return {(s, t) for s, t, r in model.triples() if relation in (r, ast.Scope.ANY_EDGE)}

    def then(first, second):
        return {(s, t) for s, u in first for v, t in second if u == v}

    parts = [pairs(model, part) for part in relation.parts]
    match relation:
        case ast.Converse():
            return {(t, s) for s, t in parts[0]}
        case ast.Union():
            return set().union(*parts)
        case ast.Composition():
            return functools.reduce(then, parts)
    closure = {(w, w) for w in model.worlds}
    while more := then(closure, parts[0]) - closure:
        closure |= more
    return closure


def successors(model, world, relation):
    return {t for s, t in pairs(model, relation) if s == world}


def extension(model, f, values=None, sets=None):
    """The values of x that satisfy f, given those of the other variables and the set variables."""
    worlds, values, sets = set(model.worlds), values or {}, sets or {}

    def of(g):
        return extension(model, g, values, sets)

    def where(test, *names):
        return {w for w in worlds if test(*({**values, "x": w}[name] for name in names))}

    match f:
        case ast.Constant():
            return worlds if f.value else set()
        case ast.Prop():
            return {w for w in worlds if f.name in model.propositions(w)}
        case ast.Predicate():
            return where(lambda u: f.name in model.propositions(u), f.variable)
        case ast.Edge():
            return where(lambda *ends: ends in pairs(model, f.relation), f.source, f.target)
        case ast.Equal():
            return where(lambda u, v: u == v, f.left, f.right)
        case ast.SetVariable():
            return sets[f.name] & worlds
        case ast.Fixpoint():
            return iterates(model, f, sets)[-1]
        case ast.Announcement():
            news = of(f.children[0])
            after = extension(model.restrict(news), f.children[1], values, sets)
            return after | (worlds - news) if isinstance(f, ast.AnnouncedBox) else after
        case ast.Box():
            return of(~ast.Diamond(f.quantifier, ~f.children[0], relation=f.relation))
        case ast.Diamond(relation=ast.Variable(name=name)) if name != "x":
            tables = [
                {u: extension(model, child, {**values, name: u}, sets) for u in worlds}
                for child in f.children
            ]
            chosen = {w: [{u for u in worlds if w in t[u]} for t in tables] for w in worlds}
            return {w for w in worlds if f.quantifier.holds(venn(worlds, chosen[w]))}
    parts = list(map(of, f.children))
    match f:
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
    along = ast.Scope.ALL_WORLDS if f.relation == ast.Variable("x") else f.relation
    return {w for w in worlds if f.quantifier.holds(venn(successors(model, w, along), parts))}


def iterates(model, fixpoint, sets=None):
    """No world for mu, or all for nu; then the body's value at each, until that is the same."""
    found = [set() if isinstance(fixpoint, ast.Mu) else set(model.worlds)]
    while True:
        bound = {**(sets or {}), fixpoint.variable: found[-1]}
        following = extension(model, fixpoint.body, sets=bound)
        if following == found[-1]:
            return found
        assert following not in found, "the body is not monotone"
        found.append(following)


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


def random_term(rng, names="ab", size=4):
    if size <= 1:
        others = [ast.Other(rng.sample(list(names), rng.randint(1, len(names))))] if names else []
        return rng.choice([*names, *names, ast.Scope.ANY_EDGE, *others])
    kind = rng.choice([ast.Converse, ast.Star, ast.Composition, ast.Union])
    if kind in (ast.Converse, ast.Star):
        return kind(random_term(rng, names, size - 1))
    return kind(random_term(rng, names, size // 2), random_term(rng, names, size - size // 2))


def random_first_order(rng, quantifiers, variables="xyz", size=10, relations="ab", modal=()):
    """A formula with no free variable but x. It may have modalities along the `modal` relations."""

    def build(size, bound):
        if size <= 1:
            u, v = rng.choice(bound), rng.choice(bound[-2:])
            edge = ast.Edge(rng.choice([*relations, ast.Scope.ANY_EDGE]), *rng.sample([u, v], 2))
            plain = [ast.Prop("p"), ast.TRUE] if modal else []
            return rng.choice(
                [ast.Predicate(rng.choice("pq"), v), ast.Equal(u, v), *[edge] * 3, *plain]
            )
        kind = rng.choice(
            [ast.Not, ast.And, ast.Or, ast.Implies, ast.Iff, ast.Box, *[ast.Diamond] * 2]
        )
        if kind is ast.Not:
            return ast.Not(build(size - 1, bound))
        if len(bound) > 1 and kind not in (ast.Box, ast.Diamond):
            return kind(build(size // 2, bound), build(size // 2, bound))
        q, name = rng.choice(quantifiers), rng.choice(variables)
        relation, inside = ast.Variable(name), [*bound, name]
        if modal and rng.random() < 0.3:
            relation, inside = rng.choice(modal), bound
        arguments = [build((size - 1) // q.width, inside) for _ in range(q.width)]
        return (ast.Box if kind is ast.Box and q.width == 1 else ast.Diamond)(
            q, *arguments, relation=relation
        )

    return build(size, ["x"])


# For each argument: 1 if the quantifier is monotone in it, -1 if antitone, and 0 if neither.
TRENDS = {
    as_quantifier(text): trends
    for text, trends in {
        "some": [1], "all": [1], "majority": [1], "atleast(2)": [1], "morethan(1/3)": [1],
        "atmost(1)": [-1], "exactly(0)": [-1], "even": [0], "more": [1, -1], "most": [0, 1],
        "{k*k >= n}": [1], "{3*k < n}": [-1], "{k1 + k2 > n}": [1, 1], "{n > 1}": [1],
    }.items()
}  # fmt: skip


def random_fixpoint(rng, quantifiers=tuple(TRENDS), relations=(None,), size=12, announce=False):
    """A closed fixpoint. Inside it others nest, alternate, and take each other's names."""

    def build(size, signs, kind=None):
        def part(size, trend=1):
            return build(size, {name: sign * trend for name, sign in signs.items()})

        if size <= 1:
            usable = [ast.SetVariable(name) for name, sign in signs.items() if sign == 1]
            usable += [~ast.SetVariable(name) for name, sign in signs.items() if sign == -1]
            return rng.choice([ast.Prop("p"), ~ast.Prop("q"), *usable * 4])
        kinds = [
            ast.Not,
            ast.And,
            ast.Or,
            ast.Or,
            ast.Implies,
            ast.Mu,
            ast.Nu,
            ast.Box,
            *[ast.Diamond] * 2,
        ]
        kind = kind or rng.choice(kinds + [ast.AnnouncedBox, ast.AnnouncedDiamond] * announce)
        if kind in (ast.Mu, ast.Nu):
            name = rng.choice(["X", "Y", "Z0"])
            body = build(size - 1, {**signs, name: 1}, rng.choice([ast.Diamond, ast.Box, None]))
            # Without a seed, most iterations would end at once.
            seeded = ast.Prop("p") | body if kind is ast.Mu else body & ~ast.Prop("q")
            return kind(name, rng.choice([body, seeded, seeded]))
        if kind is ast.Not:
            return ast.Not(part(size - 1, -1))
        if kind not in (ast.Box, ast.Diamond):
            first = {ast.And: 1, ast.Or: 1, ast.Implies: -1}.get(kind, 0)
            left = rng.randint(1, size - 1)
            return kind(part(left, first), part(size - left))
        q = rng.choice(quantifiers)
        arguments = [part((size - 1) // q.width, trend) for trend in TRENDS[q]]
        return (kind if q.width == 1 else ast.Diamond)(
            q, *arguments, relation=rng.choice(relations)
        )

    return build(size, {}, rng.choice([ast.Mu, ast.Nu]))
