"""Frame classes in the lab: whether a frame is in one, and the least way to put it there."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from qlogic.decide import FrameClass
from qlogic.errors import ArgumentError
from qlogic.lab.sketch import Sketch
from qlogic.model import KripkeModel, Pointed

__all__ = ["ALL_FRAMES", "FrameLike", "Frames", "conditions_of", "is_frame", "model_of"]

# A name such as "S4", or conditions such as ["reflexive", "transitive"].
FrameLike: TypeAlias = FrameClass | str | Iterable[str]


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
        """Adjacency matrices, with the fewest further edges to meet each condition but serial."""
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
        sees = np.zeros((len(self.relations), len(sketch.labels), len(sketch.labels)), dtype=bool)
        for source, target, relation in sketch.edges:
            sees[self.relations.index(relation), source, target] = True
        sees = self.closure(sees)
        if self.kind.serial:
            sees |= np.eye(len(sketch.labels), dtype=bool) & ~sees.any(axis=-1, keepdims=True)
        return sketch.with_edges(
            (source, target, self.relations[r]) for r, source, target in np.argwhere(sees).tolist()
        )


ALL_FRAMES = Frames(FrameClass(), ())
