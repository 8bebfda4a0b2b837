"""Which relations a formula follows, and so which ones its models need."""

from collections.abc import Collection

from qlogic.errors import ArgumentError, listing
from qlogic.logic import Edge, Formula, Modality, Relation, Term

__all__ = ["followed_by", "parts_of", "unused"]


def followed_by(formula: Formula) -> set[Relation]:
    """What its modalities and its atoms r(x, y) range over, and all parts of these terms."""
    nodes = formula.subformulas()
    parts = set(parts_of({node.relation for node in nodes if isinstance(node, Modality | Edge)}))
    if None in parts and (named := sorted(part for part in parts if isinstance(part, str))):
        raise ArgumentError(
            f"this formula follows both unnamed edges and the relations {listing(named)}, but a "
            "model's edges are all named or all unnamed. Write <@_> for any edge"
        )
    return parts


def parts_of(relations: Collection[Relation]) -> list[Relation]:
    """The relations, and all that their terms are built from."""
    found = list(relations)
    for relation in found:
        if isinstance(relation, Term):
            found += relation.parts
    return found


def unused(stem: str, names: Collection[str | None]) -> str:
    """The stem, lengthened until none of the names begins with it."""
    while any(str(name).startswith(stem) for name in names):
        stem += "_"
    return stem
