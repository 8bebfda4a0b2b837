"""Models in which every world sees every world. They lie in every class, and suffice for S5."""

from collections.abc import Iterable

from qlogic.decide.counts import Counts, Kind
from qlogic.logic import SOME, Box, Formula, Implies, Modality, Not, Prop, conjunction, fold

__all__ = ["as_cluster", "flattened"]


def flattened(formula: Formula, stem: str) -> Formula:
    """A formula of depth 1 that has a reflexive model iff this one holds in some cluster.

    In a cluster, a modality has one answer for all worlds. So it is replaced by a proposition,
    named from the stem, that has its answer at the start and the same value at each successor.
    """
    definitions: list[Formula] = []

    def step(node: Formula, operands: list[Formula]) -> Formula:
        if not isinstance(node, Modality):
            return node.with_children(operands)
        answer = Prop(f"{stem}{len(definitions)}")
        definitions.append(answer.iff(type(node)(node.quantifier, *operands)))
        definitions.extend(Implies(value, Box(SOME, value)) for value in (answer, Not(answer)))
        return answer

    return conjunction([fold(formula, step), *definitions])


def as_cluster(
    flat: Counts, propositions: frozenset[str], relations: Iterable[str | None]
) -> Counts:
    """The worlds that the start sees in a model of `flattened`, each of them seeing all."""
    sizes: dict[frozenset[str], int] = {}
    for kind, size in sorted(flat.kinds[0].sees[None].items()):
        true = flat.kinds[kind].propositions & propositions
        sizes[true] = sizes.get(true, 0) + size
    everyone = dict(enumerate(sizes.values()))
    sees = dict.fromkeys(relations, everyone)
    return Counts(tuple(Kind(true, size, sees) for true, size in sizes.items()))
