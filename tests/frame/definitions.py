"""Brute force for logics that have a `with`, from definitions that the frame layer does not use."""

import functools
import itertools
import random

import qlogic as ql
from qlogic import logic as ast
from tests import oracle

CLAUSES = [
    "converse", "global", "converse, global", "weak", "weak(a)", "weak, converse", "weak, global",
    "@_*", "@a;tau", "@(a|converse(a))*", "@!a", "@a;tau*", "@tau*;a|a*", "@converse(a;tau*)*",
    "weak, @tau", "@a, @*", "1 variable", "2 variables", "2 variables", "3 variables",
]  # fmt: skip


def then(first, second):
    return {(a, c) for a, b in first for middle, c in second if b == middle}


def star(pairs, worlds):
    closed = {(w, w) for w in worlds}
    while not (longer := then(closed, pairs)) <= closed:
        closed |= longer
    return closed


def pairs_of(model, term):
    """The pairs of worlds that a term relates."""
    match term:
        case ast.Scope.ALL_WORLDS:
            return set(itertools.product(model.worlds, repeat=2))
        case ast.Converse():
            return {(b, a) for a, b in pairs_of(model, term.of)}
        case ast.Star():
            return star(pairs_of(model, term.of), model.worlds)
        case ast.Composition():
            return functools.reduce(then, [pairs_of(model, part) for part in term.parts])
        case ast.Union():
            return set().union(*(pairs_of(model, part) for part in term.parts))
        case ast.Other():
            return {(s, t) for s, t, r in model.triples() if r not in term.names}
    return {(s, t) for s, t, r in model.triples() if term in (r, ast.Scope.ANY_EDGE)}


def saturated(model, logic, names):
    """A model whose stored relations are all that the logic's modalities range over."""
    how, relations = logic.modalities, [pairs_of(model, name) for name in names]
    if how.hidden:
        silent = star({(s, t) for s, t, r in model.triples() if r in how.hidden}, model.worlds)
        visible = [r for name, r in zip(names, relations, strict=True) if name not in how.hidden]
        relations = [silent, *(then(then(silent, r), silent) for r in visible)]
    if how.converse:
        relations += [{(b, a) for a, b in r} for r in relations]
    terms = [*how.terms, *[ast.Scope.ALL_WORLDS] * how.everywhere]
    relations += [pairs_of(model, term) for term in terms]
    edges = [(s, t, i) for i, pairs in enumerate(relations) for s, t in pairs]
    return ql.KripkeModel({w: model.propositions(w) for w in model.worlds}, edges)


def of_assignments(model, count):
    """A world for each partial assignment, and a relation for each variable."""
    worlds, edges = {}, []
    for values in itertools.product([None, *model.worlds], repeat=count):
        given = [(i, w) for i, w in enumerate(values) if w is not None]
        atoms = [f"{p}({i})" for i, w in given for p in model.propositions(w)]
        for (i, w), (j, v) in itertools.product(given, repeat=2):
            atoms += [f"{r}({i},{j})" for s, t, r in model.triples() if (s, t) == (w, v)]
            atoms += [f"{i}={j}"] * (w == v)
        worlds[values] = atoms
        for i, w in itertools.product(range(count), model.worlds):
            edges.append((values, (*values[:i], w, *values[i + 1 :]), i))
    return ql.KripkeModel(worlds, edges)


def answers(quantifiers, counts):
    """What the quantifiers say of every way to put the colors into their arguments."""
    return tuple(
        q.holds(tuple(sum(n for n, c in zip(counts, cells, strict=True) if c == cell)
                      for cell in range(2**q.width)))
        for q in quantifiers
        for cells in itertools.product(range(2**q.width), repeat=len(counts))
    )  # fmt: skip


def look_alike(quantifiers, first, second):
    """Whether no quantifier tells two lists of colors apart."""
    colors = sorted({*first, *second})
    ours, theirs = (tuple(map(side.count, colors)) for side in (first, second))
    return ours == theirs or answers(quantifiers, ours) == answers(quantifiers, theirs)


def rounds(graphs, logic):
    """For each round up to the stable one, the colors of the graphs' worlds, in a row."""
    names = sorted({name for graph in graphs for name in graph.relations}, key=str)
    if count := logic.modalities.variables:
        union = ql.disjoint_union(*(of_assignments(graph, count) for graph in graphs))
        shown = [(i, (w, *[None] * (count - 1))) for i, g in enumerate(graphs) for w in g.worlds]
    else:
        union = ql.disjoint_union(*(saturated(graph, logic, names) for graph in graphs))
        shown = union.worlds
    quantifiers = logic.representation(max(len(graph.worlds) for graph in graphs))
    sees = {w: [union.successors(w, r) for r in union.relations] for w in union.worlds}
    history = [dict(zip(union.worlds, union.labels.ids.tolist(), strict=True))]
    while True:
        old, new, leaders = history[-1], {}, {}
        seen = {w: [[old[u] for u in members] for members in sees[w]] for w in sees}
        for w in union.worlds:
            agree = (
                v
                for v in leaders.setdefault(old[w], [])
                if all(map(functools.partial(look_alike, quantifiers), seen[w], seen[v]))
            )
            leader = next(agree, w)
            leaders[old[w]] += [w] * (leader == w)
            new[w] = union.index(leader)
        if len(set(new.values())) == len(set(old.values())):
            return [oracle.partition(colors[w] for w in shown) for colors in history]
        history.append(new)


def near_copy(rng, model):
    """The model with one edge redirected, or none."""
    edges = list(model.triples())
    if edges and rng.random() < 0.8:
        source, _, relation = edges.pop(rng.randrange(len(edges)))
        edges.append((source, rng.choice(model.worlds), relation))
    return ql.KripkeModel({w: model.propositions(w) for w in model.worlds}, edges)


@functools.cache
def cases():
    """Seeded pairs of graphs with a logic, and the colors that brute force gives their worlds."""
    rng, found = random.Random(12), []
    for clause in CLAUSES * 5:
        quantifiers = rng.choice(["basic", "graded", rng.choice(oracle.LOGICS)])
        if rng.random() < 0.2:
            quantifiers = oracle.random_quantifier(rng)
        logic = ql.Logic(quantifiers, with_=clause)
        is_wide = any(q.width > 1 for q in logic.representation(2))
        size = 3 if is_wide or logic.modalities.variables == 3 else 5
        named = "a" in clause.replace("variable", "").replace("global", "") or rng.random() < 0.3
        first = oracle.random_model(rng, size, 2, "p", ("a", "tau") if named else (None,))
        second = near_copy(rng, first)
        found.append((first, second, logic, rounds([first, second], logic)))
    return found
