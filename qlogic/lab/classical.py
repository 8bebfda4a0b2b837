"""Textbook 1-WL and bisimulation. They share no code with Q-WL, which is held against them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import product

from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["Pairs", "alike", "bisimulation_rounds", "wl_rounds"]

Pairs = set[tuple[int, int]]


def alike(colors: Iterable[Hashable]) -> Pairs:
    """The pairs of world indices that have one color."""
    checkpoint()
    return {(w, v) for (w, a), (v, b) in product(enumerate(colors), repeat=2) if a == b}


def wl_rounds(model: KripkeModel) -> Iterator[Pairs]:
    """The worlds that 1-WL keeps together in rounds 0, 1, ..: by multisets of colors."""
    edges = _edges(model)
    keys: list[Hashable] = list(map(model.propositions, model.worlds))
    while True:
        colors = [keys.index(key) for key in keys]
        yield alike(colors)
        seen = [Counter((relation, colors[v]) for relation, v in out) for out in edges]
        keys = [(c, frozenset(counts.items())) for c, counts in zip(colors, seen, strict=True)]


def bisimulation_rounds(model: KripkeModel) -> Iterator[Pairs]:
    """The pairs that are d-bisimilar for d = 0, 1, ..: by the atom, forth and back conditions."""
    edges = _edges(model)

    def forth(w: int, v: int, related: Pairs) -> bool:
        checkpoint()
        return all(any(r == s and (x, y) in related for s, y in edges[v]) for r, x in edges[w])

    related = alike(map(model.propositions, model.worlds))
    while True:
        yield related
        related = {(w, v) for w, v in related if forth(w, v, related) and forth(v, w, related)}


def _edges(model: KripkeModel) -> list[list[tuple[str | None, int]]]:
    neighborhoods = map(model.neighborhood_at, range(len(model.worlds)))
    return [[(r, v) for r, targets in near.items() for v in targets] for near in neighborhoods]
