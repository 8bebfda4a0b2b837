"""Frame classes in the lab: whether a frame is in one, and the least way to put it there."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from qlogic.decide import FrameClass
from qlogic.errors import ArgumentError, LimitError
from qlogic.lab.sketch import Sketch
from qlogic.model import KripkeModel, Pointed
from qlogic.model.arrays import pack_edges
from qlogic.progress import checkpoint

__all__ = ["ALL_FRAMES", "FrameLike", "Frames", "conditions_of", "is_frame", "model_of"]

# A name such as "S4", or conditions such as ["reflexive", "transitive"].
FrameLike: TypeAlias = FrameClass | str | Iterable[str]
_Row: TypeAlias = Collection[int]  # of one world's successors

MAX_CLOSED_EDGES = 50_000_000


def is_frame(model: KripkeModel | Pointed, frame: FrameLike, relation: str | None = None) -> bool:
    """Whether a model's relations, or the one named, meet a condition or lie in a frame class.

    >>> m = KripkeModel(["w", "v"], [("w", "v"), ("v", "v")])
    >>> is_frame(m, "transitive"), is_frame(m, "KD45"), is_frame(m, ["serial", "symmetric"])
    (True, True, False)
    """
    model = model_of(model)
    relations = (model.relations or [None]) if relation is None else [relation]
    return FrameClass.of(frame).violation(model, relations) is None


def model_of(given: KripkeModel | Pointed) -> KripkeModel:
    if not isinstance(given, KripkeModel | Pointed):
        raise ArgumentError(f"expected a KripkeModel, not a {type(given).__name__}")
    return given.model if isinstance(given, Pointed) else given


def conditions_of(frame: FrameClass) -> list[str]:
    return [condition for condition, required in asdict(frame).items() if required]


@dataclass(frozen=True)
class Frames:
    """The frames that have these relations, each in the class. One may have no edge."""

    kind: FrameClass
    relations: tuple[str | None, ...]

    @property
    def unrestricted(self) -> bool:
        return self.kind == ALL_FRAMES.kind

    def closure(self, sees: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Many small adjacency matrices, each closed under the conditions but serial."""
        sees = sees | np.eye(sees.shape[-1], dtype=bool) & self.kind.reflexive
        while True:
            back = sees.swapaxes(-1, -2)
            more = sees | back & self.kind.symmetric
            if self.kind.transitive:
                more |= np.matmul(sees, sees, dtype=np.float32) > 0
            if self.kind.euclidean:
                more |= np.matmul(back, sees, dtype=np.float32) > 0
            if np.array_equal(more, sees):
                return more
            sees = more

    def closed(self, sketch: Sketch) -> Sketch:
        """The sketch with the edges that the class demands. If it is serial, a dead end loops."""
        if self.unrestricted:
            return sketch
        return sketch.with_edges(
            (source, target, relation)
            for relation, rows in zip(self.relations, self._closed_rows(sketch), strict=True)
            for source, row in enumerate(rows)
            for target in row
        )

    def closed_model(self, sketch: Sketch) -> KripkeModel:
        """`closed(sketch).model()`, without a Python object for each of the further edges."""
        model, size = sketch.model(), len(sketch.labels)
        if self.unrestricted:
            return model
        rows = list(chain.from_iterable(self._closed_rows(sketch)))
        relations, sources = np.divmod(np.arange(len(rows), dtype=np.int32), size)
        lengths = list(map(len, rows))
        targets = np.fromiter(chain.from_iterable(rows), np.int32, sum(lengths))
        edges = pack_edges(
            size, sources.repeat(lengths), targets, relations.repeat(lengths), self.relations
        )
        return KripkeModel.from_packed(model.worlds, model.labels, edges, model.start)

    def _closed_rows(self, sketch: Sketch) -> Iterator[list[_Row]]:
        """For each relation, the successors that each world has in `closed`."""
        kind, total = self.kind, 0
        loops = [[world] * kind.reflexive for world in sketch.worlds]
        given = {relation: list(map(set, loops)) for relation in self.relations}
        for source, target, relation in sketch.edges:
            given[relation][source].add(target)
            if kind.symmetric:
                given[relation][target].add(source)
        for sees in given.values():
            found: Iterable[tuple[int, _Row]] = enumerate(sees)
            if kind.euclidean:
                found = _euclidean(sees, kind.transitive)
            elif kind.transitive:
                found = _transitive(sees)
            rows: list[_Row] = [()] * len(sees)
            for world, row in found:
                checkpoint()
                rows[world] = row or [world] * kind.serial
                if (total := total + len(row)) > MAX_CLOSED_EDGES:
                    raise LimitError(
                        f"in {kind}, this model of {len(sees):,} worlds would have more edges "
                        f"than the limit of {MAX_CLOSED_EDGES:,}"
                    )
            yield rows


def _transitive(sees: Sequence[set[int]]) -> Iterator[tuple[int, _Row]]:
    """Each world with all that it reaches. A search ends at the worlds that have had theirs."""
    done: dict[int, _Row] = {}
    for world in reversed(range(len(sees))):  # in generated models, most edges lead upward
        reached, pending, row = set[int](), sorted(sees[world], reverse=True), None
        while pending and row is None:
            if (other := pending.pop()) in reached:
                continue
            reached.add(other)
            if other not in done:
                pending += sees[other]
            elif world in done[other]:  # each reaches the other
                row = done[other]
            else:
                reached.update(done[other])
        done[world] = tuple(reached) if row is None else row
        yield world, done[world]


def _euclidean(sees: Sequence[set[int]], transitive: bool) -> Iterator[tuple[int, _Row]]:
    """Each world with its successors in the least Euclidean relation, perhaps also transitive.

    The worlds that are seen fall into clusters, in which all see all. A world's successors share
    one, and it is among them if it is seen itself.
    """
    clusters = {world: [world] for world in set[int]().union(*sees)}
    for world, successors in enumerate(sees):
        for one, other in pairwise([*successors, *[world] * (world in clusters)]):
            if clusters[one] is not clusters[other]:
                smaller, larger = sorted([clusters[one], clusters[other]], key=len)
                larger += smaller
                clusters.update(dict.fromkeys(smaller, larger))
    for world, successors in enumerate(sees):
        if world in clusters:
            yield world, clusters[world]
        else:
            yield world, clusters[min(successors)] if transitive and successors else successors


ALL_FRAMES = Frames(FrameClass(), ())
