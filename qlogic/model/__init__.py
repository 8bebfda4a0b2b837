"""Kripke models as immutable arrays, and collections of them."""

from qlogic.model.collection import GraphCollection
from qlogic.model.kripke import KripkeModel, Pointed, World
from qlogic.model.union import disjoint_union, pointed_union

__all__ = [
    "GraphCollection",
    "KripkeModel",
    "Pointed",
    "World",
    "disjoint_union",
    "pointed_union",
]
