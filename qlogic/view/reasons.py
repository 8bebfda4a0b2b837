"""One step of an account: the sentences that give a formula's truth value from its parts."""

from collections.abc import Sequence

from qlogic.errors import counted
from qlogic.logic import (
    SOME,
    And,
    Box,
    Constant,
    Formula,
    Implies,
    Modality,
    Not,
    Or,
    Prop,
    Quantifier,
    Relation,
    Scope,
)
from qlogic.logic.builtin import Builtin
from qlogic.model import KripkeModel
from qlogic.semantics import Checker
from qlogic.view.wording import brief, listed, shown

__all__ = ["meaning", "reasons"]

# Sentences, and the (subformula, world index) pairs that they rest on.
Reasons = tuple[list[str], list[tuple[Formula, int]]]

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
    name, _, parameter = quantifier.text.removesuffix(")").partition("(")
    return _MEANINGS[name].format(parameter) if name in _MEANINGS else None


def reasons(model: KripkeModel, checker: Checker, formula: Formula, world: int) -> Reasons:
    """Why the formula has its truth value at the world with this index."""
    match formula:
        case Constant():
            return [f"It holds {'everywhere' if formula.value else 'nowhere'}."], []
        case Prop():
            true = listed(sorted(model.propositions_at(world))) or "none"
            return [f"The propositions true at {shown(model.worlds[world])}: {true}."], []
        case Modality():
            return _modality(model, checker, formula, world)
    parts = _operands(formula)
    values = [checker.holds(part, world) for part in parts]
    sentence, decisive = _connective(formula, values)
    return [sentence], [(parts[i], world) for i in decisive]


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
            return f"What it negates {'holds' if values[0] else 'fails'}.", every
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


def _modality(model: KripkeModel, checker: Checker, node: Modality, world: int) -> Reasons:
    domain, box = checker.successors(world, node.relation), isinstance(node, Box)
    sets = [[v for v in domain if checker.holds(part, v) != box] for part in node.children]

    def names(indices: Sequence[int]) -> str:
        return f": {listed((model.worlds[i] for i in indices), len(indices))}." if indices else "."

    sentences = [_domain(shown(model.worlds[world]), node.relation, len(domain)) + names(domain)]
    for part, members in zip(node.children, sets, strict=True):
        if domain:
            sentences.append(f"{brief(part)} {_share(len(members), box)}{names(members)}")
    sentences += _judgment(node, len(domain), sets, checker.holds(node, world) != box)
    # One witness settles `some`; any other answer rests on every successor.
    looked_at = sets[0][:1] if node.quantifier == SOME and sets[0] else domain
    compound = [part for part in dict.fromkeys(node.children) if part.children]
    return sentences, [(part, v) for v in looked_at for part in compound]


def _domain(world: str, relation: Relation, size: int) -> str:
    if relation is Scope.ALL_WORLDS:
        return f"The model has {counted(size, 'world')}"
    along = "any edge" if relation is Scope.ANY_EDGE else shown(relation) or '""'
    successors = counted(size, "successor") if size else "no successors"
    return f"{world} has {successors}" + ("" if relation is None else f" along {along}")


def _share(size: int, box: bool) -> str:
    """A diamond counts the successors where its argument holds, and a box those where it fails."""
    if size:
        return f"{'fails' if box else 'holds'} at {size:,} of them"
    return f"holds at {'all' if box else 'none'} of them"


def _judgment(node: Modality, n: int, sets: list[list[int]], answer: bool) -> list[str]:
    """What the quantifier made of the counts."""
    quantifier, name = node.quantifier, shown(node.quantifier, 80)
    if isinstance(node, Box) and quantifier == SOME:
        return [f"A box allows no exception, and finds {len(sets[0]) or 'none'}."]
    counts = [f"n = {n:,}"]
    counts += [f"k{i if len(sets) > 1 else ''} = {len(s):,}" for i, s in enumerate(sets, start=1)]
    if len(sets) == 2:
        counts.append(f"{len(set(sets[0]) & set(sets[1])):,} in both")
    facts = f"With {', '.join(counts[:-1])} and {counts[-1]}"
    verdict = "yes" if answer else "no"
    if (asked := meaning(quantifier)) is None or quantifier.text.startswith("{"):
        sentence = f"{facts}, {name} says {verdict}."
    else:
        sentence = f"{name} asks for {shown(asked, 80)}. {facts}, it says {verdict}."
    if not isinstance(node, Box):
        return [sentence]
    return [sentence, f"[Q]a is ~<Q>~a, so the box {'fails' if answer else 'holds'}."]
