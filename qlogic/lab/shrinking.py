"""Shrinks a model, or a pair, for as long as it keeps a property."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import chain, permutations, product

from qlogic.lab.frames import ALL_FRAMES, Frames
from qlogic.lab.sketch import Edge, Sketch
from qlogic.progress import checkpoint

__all__ = ["Sketches", "shrink", "without_spare_facts"]

Sketches = tuple[Sketch, ...]


def shrink(
    sketches: Sketches, keeps: Callable[[Sketches], bool], within: Frames = ALL_FRAMES
) -> Iterator[Sketches]:
    """Ever smaller cases that keep the property, so that a caller who is stopped has the best yet.

    All stay `within` the frames. The last cannot lose any one world, edge or proposition, and
    need not be the smallest of all.
    """
    tried = {sketches}
    while True:
        for smaller in _smaller(sketches, within):
            if smaller not in tried:
                tried.add(smaller)
                checkpoint()
                if keeps(smaller):
                    yield (sketches := smaller)
                    break
        else:
            return


def without_spare_facts(sketch: Sketch, keeps: Callable[[Sketch], bool], within: Frames) -> Sketch:
    """The same worlds, less edges and propositions until no single one can go."""
    cuts = partial(_cut_within, within, _fewer_facts)
    while (smaller := next(filter(keeps, cuts(sketch)), None)) is not None:
        sketch = smaller
    return sketch


def _smaller(sketches: Sketches, within: Frames) -> Iterator[Sketches]:
    """The boldest cuts come first. Cuts on both sides at once can keep a pair alike."""
    for name in sorted({name for s in sketches for label in s.labels for name in label}):
        yield tuple(Sketch.new((label - {name} for label in s.labels), s.edges) for s in sketches)
    for cuts in (_fewer_worlds, _fewer_facts, _merged):
        for i, sketch in enumerate(sketches):
            for cut in _cut_within(within, cuts, sketch):
                yield (*sketches[:i], cut, *sketches[i + 1 :])
    for cuts in (_fewer_worlds, _fewer_facts):
        yield from product(*(_cut_within(within, cuts, sketch) for sketch in sketches))


def _cut_within(
    frames: Frames, cuts: Callable[[Sketch], Iterator[Sketch]], sketch: Sketch
) -> Iterator[Sketch]:
    """The cuts that are still smaller when they have the edges back that the frames demand."""
    if frames.unrestricted:
        return cuts(sketch)
    together = _fewer_edges_at_once(sketch) if cuts is _fewer_facts else ()
    closed = map(frames.closed, chain(together, cuts(sketch)))
    return (cut for cut in closed if cut.size < sketch.size)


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


def _fewer_edges_at_once(sketch: Sketch) -> Iterator[Sketch]:
    """For edges that imply each other: those out of a world, into it or both; or between two."""
    groups: defaultdict[Hashable, set[Edge]] = defaultdict(set)
    for edge in sketch.edges:
        source, target, relation = edge
        for group in (("at", source), ("at", target), ("out", source), ("in", target)):
            groups[relation, group].add(edge)
        groups[relation, frozenset([source, target])].add(edge)
    for gone in sorted(groups.values(), key=len, reverse=True):
        checkpoint()
        yield sketch.with_edges(set(sketch.edges) - gone)


def _merged(sketch: Sketch) -> Iterator[Sketch]:
    """A world goes, and the edges into it lead to another instead."""
    for kept, gone in permutations(sketch.worlds, 2):
        if gone != 0:
            led = sketch.with_edges((s, kept if t == gone else t, r) for s, t, r in sketch.edges)
            yield led.on(world for world in sketch.worlds if world != gone)
