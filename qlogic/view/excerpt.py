"""The part of a model that a picture has room for, and that part as a panel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qlogic.errors import ArgumentError, LimitError, counted, option
from qlogic.logic.syntax import printable
from qlogic.model import KripkeModel, Pointed
from qlogic.view.equivalence import equivalences
from qlogic.view.options import Options
from qlogic.view.picture import Edge, Layout, Line, Node, Panel, Within
from qlogic.view.wording import shown

__all__ = ["MAX_EDGES", "MAX_WORLDS", "Excerpt", "excerpt", "fits", "legible", "neighborhood"]

MAX_WORLDS = 150
MAX_EDGES = 800
# A neighborhood whose radius was not given stays small enough for a slide.
NEAR_WORLDS = 30
NEAR_EDGES = 120


@dataclass(frozen=True)
class Excerpt:
    """Some worlds of a model, by index. `point` is the world that gets the start arrow."""

    model: KripkeModel
    indices: Sequence[int]
    point: int | None = None
    note: str = ""

    def panel(
        self,
        options: Options,
        caption: Sequence[Line] = (),
        paint: Callable[[int, Node], Node] = lambda index, node: node,
    ) -> Panel:
        """The excerpt as a panel. `paint` may change the node of the world with each index."""
        place = {index: i for i, index in enumerate(self.indices)}
        return Panel(
            tuple(paint(index, self._node(index, options)) for index in self.indices),
            tuple(self._edges(place, equivalences(self.model, options.equivalence))),
            (*caption, *([Line(self.note, "note")] if self.note else [])),
            self._layout(options),
        )

    def _layout(self, options: Options) -> Layout:
        worlds = [self.model.worlds[index] for index in self.indices]
        if not isinstance(whole := options.layout, KripkeModel):
            return options.layout_of(worlds)
        if not fits(whole):
            raise LimitError(f"the layout cannot be that model's: {_too_large(whole)}")
        if missing := [world for world in worlds if world not in whole.worlds]:
            raise ArgumentError(f"the layout's model has no world {missing[0]!r}")
        panel = Excerpt(whole, range(len(whole.worlds))).panel(replace(options, layout="auto"))
        return Within(panel, tuple(map(whole.index, worlds)))

    def _node(self, index: int, options: Options) -> Node:
        true = self.model.propositions_at(index)
        visible = true if options.propositions is None else true & options.propositions
        world = printable(str(self.model.worlds[index])) or '""'
        return Node(
            world if options.names else "",
            tuple(name or '""' for name in sorted(visible)),
            pointed=index == self.point,
            partial=not np.isin(_targets(self.model, index), self.indices).all(),
            world=world,
        )

    def _edges(self, place: dict[int, int], plain: frozenset[str | None]) -> Iterator[Edge]:
        """One arrow for each pair of worlds, or two if their relations differ by direction.

        The `plain` relations are equivalences. They get one line without heads, and no loops.
        """
        offsets, targets, relations, names = self.model.adjacency
        between: dict[tuple[int, int], list[str | None]] = {}
        alike: dict[tuple[int, int], list[str | None]] = {}
        for index in self.indices:
            inside = np.flatnonzero(np.isin(_targets(self.model, index), self.indices))
            for edge in (inside + offsets[index]).tolist():
                pair = place[index], place[targets.item(edge)]
                name = names[relations.item(edge)]
                (alike if name in plain else between).setdefault(pair, []).append(name)
        yield from (Edge(u, v, _label(shared), 0) for (u, v), shared in alike.items() if u < v)
        mutual = {pair for pair in between if between.get(pair[::-1]) == between[pair]}
        for (source, target), shared in between.items():
            if (source, target) not in mutual:
                yield Edge(source, target, _label(shared))
            elif source <= target:
                yield Edge(source, target, _label(shared), 1 + (source < target))


def _label(relations: Sequence[str | None]) -> str:
    return ", ".join(name or '""' for name in relations if name is not None)


def fits(model: KripkeModel) -> bool:
    """Whether a model can be drawn whole."""
    return len(model.worlds) <= MAX_WORLDS and model.edge_count <= MAX_EDGES


def legible(model: KripkeModel) -> bool:
    """Whether a model is small enough to be drawn unasked, at the width of a notebook."""
    return len(model.worlds) <= 2 * NEAR_WORLDS and model.edge_count <= 2 * NEAR_EDGES


def excerpt(
    subject: KripkeModel | Pointed, options: Options, needed: Sequence[int] = ()
) -> Excerpt:
    """All of a model or, if that is too much or less is asked for, a world's neighborhood.

    Unless a neighborhood was asked for, it gives way to the `needed` worlds if it lacks any.
    """
    model, world = (
        (subject.model, subject.world) if isinstance(subject, Pointed) else (subject, subject.start)
    )
    point = None if world is None else model.index(world)
    if options.around is not None:
        center = model.index(options.around)
        return replace(neighborhood(model, center, options.radius), point=center)
    if options.radius is None and fits(model):
        return Excerpt(model, range(len(model.worlds)), point)
    if options.radius is None and needed:
        return _with(
            model, point, list(dict.fromkeys(needed if point is None else [point, *needed]))
        )
    if point is not None:
        return neighborhood(model, point, options.radius)
    problem = "a radius needs a center" if fits(model) else _too_large(model)
    raise LimitError(
        f"{problem}; choose a world to draw around, with {option('at', in_python='around=')}"
    )


def _with(model: KripkeModel, point: int | None, needed: list[int]) -> Excerpt:
    near = neighborhood(model, needed[0])
    if set(needed) <= set(near.indices):
        return replace(near, point=point)
    total = len(needed)
    while len(needed) > 1 and _edge_count(model, needed) > MAX_EDGES:
        needed.pop()
    which = "those" if len(needed) == total else "some"
    note = f"{len(needed)} of {len(model.worlds):,} worlds: {which} that the evidence needs"
    return Excerpt(model, needed, point, note)


def neighborhood(model: KripkeModel, center: int, radius: int | None = None) -> Excerpt:
    """The worlds within `radius` steps of the center. By default, as many steps as read well."""
    worlds, edges = (NEAR_WORLDS, NEAR_EDGES) if radius is None else (MAX_WORLDS, MAX_EDGES)
    name = shown(model.worlds[center])
    near, frontier, steps = [center], [center], 0
    while frontier and steps != radius:
        fresh = np.zeros(len(model.worlds), dtype=bool)
        fresh[np.concatenate([_targets(model, i) for i in frontier])] = True
        fresh[near] = False
        frontier = np.flatnonzero(fresh).tolist()
        if len(near) + len(frontier) <= worlds and _edge_count(model, near + frontier) <= edges:
            near, steps = near + frontier, steps + bool(frontier)
        elif radius is not None:
            raise LimitError(
                f"the worlds within {counted(steps + 1, 'step')} of {name} are past the limit of "
                f"{MAX_WORLDS} worlds and {MAX_EDGES} edges; give a smaller radius, or none"
            )
        elif steps == 0:
            some = frontier[: 12 if len(frontier) > 12 else -1]
            note = f"{name} and {len(some)} of its {len(frontier):,} successors"
            return Excerpt(model, [center, *some], center, note)
        else:
            break
    if len(near) == len(model.worlds):
        return Excerpt(model, range(len(near)), center)
    within = f"within {counted(steps, 'step')} of" if frontier else "reachable from"
    note = f"{len(near)} of {len(model.worlds):,} worlds: those {within} {name}"
    return Excerpt(model, near, center, note)


def _targets(model: KripkeModel, index: int) -> np.ndarray:
    offsets, targets, _, _ = model.adjacency
    return targets[offsets[index] : offsets[index + 1]]


def _edge_count(model: KripkeModel, indices: list[int]) -> int:
    return int(np.isin(np.concatenate([_targets(model, i) for i in indices]), indices).sum())


def _too_large(model: KripkeModel) -> str:
    return (
        f"a model of {counted(len(model.worlds), 'world')} and {counted(model.edge_count, 'edge')} "
        f"is too large to draw whole (the limit is {MAX_WORLDS} worlds and {MAX_EDGES} edges)"
    )
