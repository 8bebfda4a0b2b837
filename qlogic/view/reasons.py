"""One step of an account: the sentences that give a formula's truth value from its parts."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from qlogic.errors import counted
from qlogic.logic import (
    SOME,
    WORLD,
    And,
    AnnouncedBox,
    Announcement,
    Box,
    Constant,
    Converse,
    Edge,
    Equal,
    Fixpoint,
    Formula,
    Implies,
    Modality,
    Not,
    Or,
    Predicate,
    Prop,
    Quantifier,
    Relation,
    Scope,
    SetVariable,
    Term,
    Variable,
)
from qlogic.logic.builtin import Builtin
from qlogic.semantics.structure import CONNECTIVES, Mask
from qlogic.semantics.terms import automaton, is_single_step, witness_value
from qlogic.semantics.unfolding import helpful_value
from qlogic.semantics.walks import Walks
from qlogic.view.claims import MAX_BRANCHES, Claim, Reasons
from qlogic.view.fixpoint_reasons import fixpoint_reasons, shortest_path
from qlogic.view.wording import brief, listed, shown, truth

__all__ = ["meaning", "reasons"]

_MEANINGS = {
    "some": "k ≥ 1",
    "all": "k = n",
    "atleast": "k ≥ {}",
    "atmost": "k ≤ {}",
    "exactly": "k = {}",
    "majority": "2k > n",
    "morethan": "k > {} · n",
    "even": "an even k",
    "odd": "an odd k",
    "prime": "a prime k",
    "more": "k1 > k2",
    "equal": "k1 = k2",
    "most": "most of the first to be second",
}


def meaning(quantifier: Quantifier) -> str | None:
    """What a quantifier asks of n and k, unless its test is a Python function."""
    if not isinstance(quantifier, Builtin):
        return quantifier.condition
    return _MEANINGS.get(quantifier.kind, "").format(quantifier.parameter) or None


def reasons(claim: Claim) -> Reasons:
    """Why the claim has its truth value."""
    match formula := claim.formula:
        case Constant():
            return Reasons([f"It holds {'everywhere' if formula.value else 'nowhere'}."])
        case Prop() | Predicate() | Edge() | Equal():
            return Reasons([_atom(claim)])
        case Modality():
            return _modality(claim, formula)
        case Fixpoint() | SetVariable():
            return fixpoint_reasons(claim)
        case Announcement():
            return _announcement(claim)
    parts = _parts(claim)
    sentence, decisive = _connective(formula, [part.holds for part in parts])
    return Reasons([sentence], [parts[i] for i in decisive])


def _atom(claim: Claim) -> str:
    atom, value, model = claim.formula, claim.assignment, claim.setting.graphs.model

    def name(variable: str) -> str:
        return shown(claim.setting.name(value[variable]))

    if isinstance(atom, Equal):
        if claim.holds:
            return f"Both stand for {name(atom.left)}."
        return f"{name(atom.left)} and {name(atom.right)} are different worlds."
    if isinstance(atom, Edge):
        ends = f"from {name(atom.source)} to {name(atom.target)}"
        edges = model.neighborhood_at(value[atom.source])
        between = [relation for relation, targets in edges.items() if value[atom.target] in targets]
        if not between:
            return f"No edge leads {ends}."
        if between == [None]:
            return f"An edge without a name leads {ends}."
        return f"The relations that lead {ends}: {listed(between)}."
    variable = atom.variable if isinstance(atom, Predicate) else WORLD
    true = listed(sorted(model.propositions_at(value[variable]))) or "none"
    return f"The propositions true at {name(variable)}: {true}."


def _announcement(claim: Claim) -> Reasons:
    (news, then), before = map(claim.about, claim.formula.children), claim.setting
    removed, here = np.flatnonzero(~before.evaluator(news.closed)), shown(before.name(claim.world))
    if not news.holds:
        box = isinstance(claim.formula, AnnouncedBox)
        outcome = "so nothing is asked of what follows" if box else "so it cannot be announced"
        sentence = f"{brief(news.formula)} fails at {here}, {outcome}."
        return Reasons([sentence], [news], removed=removed)
    after = before.after(news.closed)
    there = {WORLD: after.place(before, claim.world)}
    then = replace(then, setting=after, assignment=there).being(claim.holds)
    sentences = [
        f"{brief(news.formula)} holds at {here}. Announcing it removes "
        f"{f'{len(removed):,}' if len(removed) else 'none'} of the "
        f"{counted(before.graphs.size, 'world')}{before.listed(removed)}",
        f"In what is left, {brief(then.formula)} {truth(then.holds)} at {here}.",
    ]
    return Reasons(sentences, [news, then] if news.needs_reasons else [then], removed=removed)


def _parts(claim: Claim) -> list[Claim]:
    """A connective's operands. The largest is evaluated only if the others leave its value open."""
    parts, connective = [*map(claim.about, _operands(claim.formula))], type(claim.formula)
    largest = max(parts, key=lambda part: part.formula.size)

    def fits(guess: bool) -> bool:
        values = [np.bool_(guess if part is largest else part.holds) for part in parts]
        combine = CONNECTIVES[connective]
        return (
            bool(combine(*values) if connective is Not else reduce(combine, values)) == claim.holds
        )

    possible = [*filter(fits, (False, True))]
    return [p.being(possible[0]) if p is largest and len(possible) == 1 else p for p in parts]


def _operands(formula: Formula) -> list[Formula]:
    """A connective's operands, where a & b & c has three."""
    if not isinstance(formula, And | Or):
        return list(formula.children)
    operands, seen, stack = [], set(), list(reversed(formula.children))
    while stack:
        if (node := stack.pop()) in seen:
            continue
        seen.add(node)
        if type(node) is type(formula):
            stack += reversed(node.children)
        else:
            operands.append(node)
    return operands


def _connective(formula: Formula, values: list[bool]) -> tuple[str, Sequence[int]]:
    """The reason, and the places of the operands that decide it."""
    every = range(len(values))
    match formula:
        case Not():
            return f"What it negates {truth(values[0])}.", every
        case And() if all(values):
            return "Every conjunct holds.", every
        case And():
            return "One conjunct that fails is enough.", [values.index(False)]
        case Or() if any(values):
            return "One disjunct that holds is enough.", [values.index(True)]
        case Or():
            return "Every disjunct fails.", every
        case Implies() if not values[0]:
            return "Its premise fails, so it asks for nothing.", [0]
        case Implies() if values[1]:
            return "Its conclusion holds.", [1]
        case Implies():
            return "Its premise holds, but its conclusion fails.", every
    return f"Its two sides {'agree' if values[0] == values[1] else 'differ'}.", every


def _modality(claim: Claim, node: Modality) -> Reasons:
    setting, relation, box = claim.setting, node.relation, isinstance(node, Box)
    variable = relation.name if isinstance(relation, Variable) else WORLD
    if relation is Scope.ALL_WORLDS or isinstance(relation, Variable):
        domain = np.arange(setting.graphs.size)
    else:
        domain = np.array(setting.checker.successors(claim.world, relation), dtype=np.int64)
    values = [claim.about(part).values(variable, domain) for part in node.children]
    sets = [holds != box for holds in values]
    sentences = [_domain(claim, relation, len(domain)) + setting.listed(domain)]
    for part, chosen in zip(node.children, sets, strict=True):
        if len(domain):
            share = _share(int(chosen.sum()), box, isinstance(relation, Variable))
            sentences.append(f"{brief(part)} {share}{setting.listed(domain[chosen])}")
    sentences += _judgment(node, sets, claim.holds != box)
    found = Reasons(sentences, counted=domain, arguments=values)
    if (sought := witness_value(node, claim.holds)) is None:
        # Any answer that one witness does not settle rests on every world that is counted.
        parts = list(dict.fromkeys(node.children))
        needed = [_needed(claim, node, node.children.index(part), values) for part in parts]
        places = np.argwhere(np.column_stack(needed))
        value = dict(zip(node.children, values, strict=True))
        found.grounds = [
            claim.about(parts[i], domain[j], variable).being(value[parts[i]][j])
            for j, i in places[:MAX_BRANCHES]
        ]
        return replace(found, further=len(places[MAX_BRANCHES:]))
    witnesses = domain[values[0] == sought]
    if isinstance(relation, Term):
        walks = setting.once(
            ("walks", relation),
            lambda: Walks(setting.graphs, automaton(relation, 0, 1, itertools.count(2)), {}),
        )
        ends = np.isin(np.arange(setting.graphs.size), witnesses)
        found.path = walks.shortest(claim.world, {1: ends})
    world = found.path.worlds[-1] if found.path else witnesses[0]
    found.witness = witness = claim.about(node.children[0], world, variable).being(sought)
    if found.path:
        sentences.append(shortest_path(witness, found.path))
    return replace(found, grounds=[witness] if witness.needs_reasons else [])


def _needed(claim: Claim, node: Modality, i: int, values: list[Mask]) -> Mask:
    """Where a modality's i-th argument needs an account of its own."""
    part = claim.about(node.children[i])
    if not part.formula.free_set_variables:
        return np.full(len(values[i]), part.needs_reasons)
    # A fixpoint's body is monotone, so only the worlds that speak for its value matter.
    helpful = helpful_value(claim.setting.evaluator, node, i, claim.holds)
    return np.equal(values[i], helpful) if helpful is not None else np.zeros_like(values[i])


def _domain(claim: Claim, relation: Relation, size: int) -> str:
    def so_many(noun: str) -> str:
        return counted(size, noun) if size else f"no {noun}s"

    if relation is Scope.ALL_WORLDS:
        return f"The model has {so_many('world')}"
    if isinstance(relation, Variable):
        return f"{shown(relation)} ranges over {so_many('world')}"
    world, noun = shown(claim.setting.name(claim.world)), "successor"
    if isinstance(relation, Term) and not is_single_step(relation):
        return f"From {world}, {shown(relation, 80)} leads to {so_many('world')}"
    if isinstance(relation, Converse) and not isinstance(relation.of, Term):
        relation, noun = relation.of, "predecessor"
    along = "any edge" if relation is Scope.ANY_EDGE else shown(relation) or '""'
    return f"{world} has {so_many(noun)}" + ("" if relation is None else f" along {along}")


def _share(size: int, box: bool, of_values: bool) -> str:
    """A diamond counts the worlds where its argument holds, and a box those where it fails."""
    at = "for" if of_values else "at"
    if size:
        return f"{truth(not box)} {at} {size:,} of them"
    return f"holds {at} {'all' if box else 'none'} of them"


def _judgment(node: Modality, sets: list[Mask], answer: bool) -> list[str]:
    """What the quantifier made of the counts."""
    quantifier, name = node.quantifier, shown(node.quantifier, 80)
    if isinstance(node, Box) and quantifier == SOME:
        return [
            f"A box allows no exception, and finds {f'{sets[0].sum():,}' if answer else 'none'}."
        ]
    counts = [f"n = {len(sets[0]):,}"]
    counts += [f"k{i if len(sets) > 1 else ''} = {s.sum():,}" for i, s in enumerate(sets, start=1)]
    if len(sets) == 2:
        counts.append(f"{(sets[0] & sets[1]).sum():,} in both")
    facts = f"With {', '.join(counts[:-1])} and {counts[-1]}"
    verdict = "yes" if answer else "no"
    if (asked := meaning(quantifier)) is None or quantifier.text.startswith("{"):
        sentence = f"{facts}, {name} says {verdict}."
    else:
        sentence = f"{name} asks for {shown(asked, 80)}. {facts}, it says {verdict}."
    if not isinstance(node, Box):
        return [sentence]
    return [sentence, f"[Q]a is ~<Q>~a, so the box {truth(not answer)}."]
