"""Equivalences that leave, of a fixpoint's body, only what counters can follow."""

from collections.abc import Sequence

from qlogic.logic import (
    AnnouncedBox,
    AnnouncedDiamond,
    Announcement,
    Diamond,
    Fixpoint,
    Formula,
    Modality,
    Variable,
)
from qlogic.logic.builtin import PLAIN
from qlogic.recursion import dependencies
from qlogic.semantics.guards import unguarded
from qlogic.semantics.terms import in_single_steps

__all__ = ["announced_modality", "binds_a_variable", "inputs_of", "reduced"]


def inputs_of(fixpoint: Fixpoint) -> list[Formula]:
    """The formulas without free set variables whose values its network is built from."""

    def parts(node: Formula) -> Sequence[Formula]:
        if not node.free_set_variables:
            return ()
        if (simpler := reduced(node)) is not None:
            return [simpler]
        if (modality := announced_modality(node)) is not None:
            return [node.children[0], *modality.children]
        return () if binds_a_variable(node) or isinstance(node, Announcement) else node.children

    return [node for node in dependencies(fixpoint.body, parts) if not node.free_set_variables]


def binds_a_variable(node: Formula) -> bool:
    return isinstance(node, Modality) and isinstance(node.relation, Variable)


def reduced(node: Formula) -> Formula | None:
    """An equivalent that is nearer to what counters can follow, where it needs and has one."""
    if isinstance(node, Announcement):
        return _announced_further_in(node)
    if not isinstance(node, Modality):
        return None
    if binds_a_variable(node):
        return unguarded(node)
    if node.quantifier == PLAIN["most"]:
        among, wanted = node.children
        return Diamond(PLAIN["more"], among & wanted, among & ~wanted, relation=node.relation)
    return in_single_steps(node)


def _announced_further_in(node: Announcement) -> Formula | None:
    """The reduction axioms, which move an announcement inward as far as the next modality."""
    news, claim = node.children
    if isinstance(node, AnnouncedBox):
        return news >> AnnouncedDiamond(news, claim)
    if isinstance(claim, Announcement):
        more_news, claim_then = claim.children
        return news & claim.with_children([AnnouncedDiamond(news, more_news), claim_then])
    if (simpler := reduced(claim)) is not None:
        return AnnouncedDiamond(news, simpler)
    return None if isinstance(claim, Modality) else news & _in_each_part(news, claim)


def announced_modality(node: Formula) -> Formula | None:
    """For `<!a><Q>b`, the `<Q><!a>b` that it is where a holds, if Q sees only what is left."""
    if not isinstance(node, AnnouncedDiamond) or not isinstance(
        claim := node.children[1], Modality
    ):
        return None
    return None if binds_a_variable(claim) else _in_each_part(*node.children)


def _in_each_part(news: Formula, claim: Formula) -> Formula:
    return claim.with_children(AnnouncedDiamond(news, part) for part in claim.children)
