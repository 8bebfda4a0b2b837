"""Shrinks a model, or a pair, for as long as it keeps a property."""

from collections.abc import Callable, Iterator
from itertools import chain, permutations, product

from qlogic.lab.sketch import Sketch
from qlogic.progress import checkpoint

__all__ = ["Sketches", "shrink", "without_spare_facts"]

Sketches = tuple[Sketch, ...]


def shrink(sketches: Sketches, keeps: Callable[[Sketches], bool]) -> Iterator[Sketches]:
    """Ever smaller cases that keep the property, so that a caller who is stopped has the best yet.

    The last cannot lose any one world, edge or proposition. It need not be the smallest of all.
    """
    tried = {sketches}
    while True:
        for smaller in _smaller(sketches):
            if smaller not in tried:
                tried.add(smaller)
                checkpoint()
                if keeps(smaller):
                    yield (sketches := smaller)
                    break
        else:
            return


def without_spare_facts(sketch: Sketch, keeps: Callable[[Sketch], bool]) -> Sketch:
    """The same worlds, less edges and propositions until no single one can go."""
    while (smaller := next(filter(keeps, _fewer_facts(sketch)), None)) is not None:
        sketch = smaller
    return sketch


def _smaller(sketches: Sketches) -> Iterator[Sketches]:
    """The boldest cuts come first. Cuts on both sides at once can keep a pair alike."""
    for name in sorted({name for s in sketches for label in s.labels for name in label}):
        yield tuple(Sketch.new((label - {name} for label in s.labels), s.edges) for s in sketches)
    for cuts in (_fewer_worlds, _fewer_facts, _merged):
        for i, sketch in enumerate(sketches):
            yield from ((*sketches[:i], cut, *sketches[i + 1 :]) for cut in cuts(sketch))
    for cuts in (_fewer_worlds, _fewer_facts):
        yield from product(*map(cuts, sketches))


def _fewer_worlds(sketch: Sketch) -> Iterator[Sketch]:
    generated = (sketch.pointed_at(world).reachable() for world in sketch.worlds)
    without_one = (sketch.on(w for w in sketch.worlds if w != gone) for gone in sketch.worlds)
    for cut in chain(generated, without_one):
        checkpoint()
        if 0 < len(cut.labels) < len(sketch.labels):
            yield cut


def _fewer_facts(sketch: Sketch) -> Iterator[Sketch]:
    for gone in sketch.edges:
        checkpoint()
        yield sketch.with_edges(edge for edge in sketch.edges if edge != gone)
    for world, label in enumerate(sketch.labels):
        for name in sorted(label):
            yield sketch.with_label(world, label - {name})


def _merged(sketch: Sketch) -> Iterator[Sketch]:
    """A world goes, and the edges into it lead to another instead."""
    for kept, gone in permutations(sketch.worlds, 2):
        if gone != 0:
            led = sketch.with_edges((s, kept if t == gone else t, r) for s, t, r in sketch.edges)
            yield led.on(world for world in sketch.worlds if world != gone)
