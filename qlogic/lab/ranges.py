"""What a logic's modalities range over, from the definitions. It shares no code with `frame`."""

from collections.abc import Iterable, Sequence
from functools import reduce

from qlogic.logic import (
    Composition,
    Converse,
    Logic,
    Other,
    Relation,
    Scope,
    Star,
    Step,
    Union,
    Variable,
    relation_names,
    variable_names,
)
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["named_in", "neighborhoods", "ranges_of", "sees_whole_graph"]


def ranges_of(logic: Logic, relations: Sequence[str | None]) -> list[Relation]:
    """What may follow the quantifier in the logic's modalities, on models with these relations.

    >>> print(*ranges_of(Logic("basic with weak(h)"), ["a", "h"]))
    h* h*;a;h*
    """
    given = logic.modalities
    if given.variables:
        return list(map(Variable, variable_names(given.variables)))
    steps: Sequence[Step | None] = relations
    if given.hidden:
        silent = Star(Union.of_all(given.hidden))
        visible = (_as_step(name) for name in relations if name not in given.hidden)
        steps = [silent, *(Composition(silent, step, silent) for step in visible)]
    backward = [Converse(_as_step(step)) for step in steps if given.converse]
    return [*steps, *backward, *[Scope.ALL_WORLDS] * given.everywhere, *given.terms]


def named_in(logic: Logic) -> list[str]:
    """The relations that the logic's `with` names."""
    in_terms = (name for term in logic.modalities.terms for name in relation_names(term))
    return list(dict.fromkeys([*logic.modalities.hidden, *in_terms]))


def sees_whole_graph(logic: Logic) -> bool:
    """Whether it matters to the logic if two models are one graph or two."""
    return bool(logic.modalities.variables) or Scope.ALL_WORLDS in ranges_of(logic, [])


def neighborhoods(model: KripkeModel, relation: Relation) -> list[frozenset[int]]:
    """The worlds that a relation or a term gives each world, all by their indices."""
    worlds = range(len(model.worlds))

    def of(part: Relation) -> list[frozenset[int]]:
        return neighborhoods(model, part)

    def united(parts: Iterable[Relation]) -> list[frozenset[int]]:
        each = list(map(of, parts))
        return [frozenset().union(*[sees[w] for sees in each]) for w in worlds]

    match relation:
        case None | str():
            targets: list[list[int]] = [[] for _ in worlds]
            for source, target, number in model.adjacency.rows():
                if model.relations[number] == relation:
                    targets[source].append(target)
            return list(map(frozenset, targets))
        case Scope.ANY_EDGE:
            return united(model.relations)
        case Other():
            return united(name for name in model.relations if name not in relation.names)
        case Union():
            return united(relation.parts)
        case Composition():
            return reduce(_composed, map(of, relation.parts))
        case Converse():
            forward = of(relation.of)
            return [frozenset(v for v in worlds if w in forward[v]) for w in worlds]
        case Star():
            reached = [sees | {w} for w, sees in enumerate(of(relation.of))]
            while (further := _composed(reached, reached)) != reached:
                reached = further
            return reached
    return [frozenset(worlds)] * len(worlds)  # `*`, or a variable


def _as_step(relation: Step | None) -> Step:
    """Terms write unnamed edges as `_`."""
    return Scope.ANY_EDGE if relation is None else relation


def _composed(first: list[frozenset[int]], second: list[frozenset[int]]) -> list[frozenset[int]]:
    checkpoint()
    return [frozenset().union(*[second[v] for v in sees]) for sees in first]
