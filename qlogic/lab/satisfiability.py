"""Finds a model of a formula with the fewest worlds, by clingo."""

from collections.abc import Iterator, Sequence

from qlogic import asp
from qlogic.errors import ArgumentError, SelfCheckError, listing, whole_number
from qlogic.lab.decisions import Decisions
from qlogic.lab.shrinking import without_spare_facts
from qlogic.lab.sketch import Sketch
from qlogic.logic import (
    TRUE,
    And,
    Box,
    Formula,
    Iff,
    Implies,
    Modality,
    Not,
    Or,
    Prop,
    Scope,
    parse,
)
from qlogic.model import Pointed
from qlogic.progress import task, time_limit
from qlogic.semantics import holds

__all__ = ["find_model"]

_OPERATORS = {Not: "neg", And: "and", Or: "or", Implies: "implies", Iff: "iff"}
_SCOPES = {Scope.ANY_EDGE: "any", Scope.ALL_WORLDS: "all"}


def find_model(
    formula: Formula | str, max_worlds: int = 6, *, timeout: float | None = None
) -> Pointed | None:
    """A pointed model of the formula with the fewest worlds, confirmed by the model checker.

    It has no edge or proposition to spare. None means that there is none of up to `max_worlds`
    worlds; there may be a larger one. For a countermodel, pass the negation.

    >>> find_model("<>p & <>~p", max_worlds=1) is None
    True
    >>> find_model("<>p & <>~p", max_worlds=5).model
    <KripkeModel: 2 worlds, 2 edges, start='w0'>
    """
    formula = parse(formula)
    max_worlds = whole_number(max_worlds, "max_worlds", least=1)
    relations = _relations(formula)
    # Without a modality, only the point itself is ever looked at.
    sizes = range(1, (max_worlds if formula.depth else 1) + 1)
    with time_limit(timeout), task("searching for a model") as progress:
        for size in sizes:
            if (sketch := _solve(formula, relations, size)) is not None:
                return _confirmed(formula, sketch)
            progress.advance(note=f"none up to size {size}")
    return None


def _relations(formula: Formula) -> Sequence[str | None]:
    """The relations that a model may need."""
    named = sorted(relation for relation in formula.relations if isinstance(relation, str))
    if named and None in formula.relations:
        raise ArgumentError(
            f"this formula follows both unnamed edges and the relations {listing(named)}, but a "
            "model's edges are all named or all unnamed. Write <@_> for any edge"
        )
    if named and Scope.ANY_EDGE in formula.relations:  # @_ may need an edge that is none of these
        other = "other"
        while other in named:
            other += "_"
        return [*named, other]
    return named or [None]


def _solve(formula: Formula, relations: Sequence[str | None], size: int) -> Sketch | None:
    nodes = formula.subformulas()
    answer = asp.solve(asp.encoding("qlogic.lab", "model.lp"), _facts(nodes, relations, size))
    if answer is None:
        return None
    names = {i: node.name for i, node in enumerate(nodes) if isinstance(node, Prop)}
    labels = [[names[i] for i, at in answer["label"] if at == world] for world in range(size)]
    return Sketch.new(labels, [(w, v, relations[r]) for r, w, v in answer["edge"]])


def _facts(
    nodes: Sequence[Formula], relations: Sequence[str | None], size: int
) -> Iterator[asp.Fact]:
    formula, number = nodes[-1], {node: i for i, node in enumerate(nodes)}
    yield "root", number[formula]
    yield from (("world", world) for world in range(size))
    yield from (("relation", r) for r in range(len(relations)))
    if Scope.ALL_WORLDS not in formula.relations:
        yield "radius", min(formula.depth, size)
    decisions, everyone = Decisions(), [(world, 1) for world in range(size)]
    kinds = dict.fromkeys((f.quantifier, type(f) is Box) for f in nodes if isinstance(f, Modality))
    roots = {(q, box): decisions.add(q, everyone, dual=box, optional=True) for q, box in kinds}
    yield from decisions.facts()
    for node, i in number.items():
        yield from (("child", i, place, number[c]) for place, c in enumerate(node.children))
        if isinstance(node, Modality):
            along = node.relation
            scope = _SCOPES[along] if isinstance(along, Scope) else relations.index(along)
            yield "modal", i, scope, roots[node.quantifier, type(node) is Box]
        elif node.children:
            yield "op", i, _OPERATORS[type(node)]
        elif isinstance(node, Prop) or node is TRUE:
            yield "top" if node is TRUE else "atom", i


def _confirmed(formula: Formula, sketch: Sketch) -> Pointed:
    def satisfies(candidate: Sketch) -> bool:
        return holds(candidate.model(), formula)

    if not satisfies(sketch):
        raise SelfCheckError(
            f"the model checker rejected the model found for {formula!r}. Either a quantifier's "
            "test gave two answers to one question, or this is a bug in qlogic"
        )
    return without_spare_facts(sketch, satisfies).model().at()
