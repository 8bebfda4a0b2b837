"""Finds a model of a formula with the fewest worlds, by a circuit. It does not use the prover."""

from collections.abc import Iterator, Sequence
from itertools import product

from qlogic import asp
from qlogic.decide import FrameClass
from qlogic.decide.relations import followed_by, unused
from qlogic.errors import SelfCheckError, whole_number
from qlogic.lab.circuits import Circuit, Law
from qlogic.lab.frames import FrameLike, Frames
from qlogic.lab.shrinking import without_spare_facts
from qlogic.lab.sketch import Sketch
from qlogic.lab.translation import Row, Translation
from qlogic.logic import Formula, Other, Scope, beyond_modal, check_constants, parse
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import checkpoint, task, time_limit
from qlogic.semantics import holds, truth_values

__all__ = ["ModelSearch", "find_model", "rejected"]


def find_model(
    formula: Formula | str,
    max_worlds: int = 6,
    *,
    frame: FrameLike = "K",
    timeout: float | None = None,
) -> Pointed | None:
    """A pointed model of the formula with the fewest worlds, confirmed by the model checker.

    It lies in the frame class, and has no edge or proposition to spare. None means that there is
    none of up to `max_worlds` worlds; there may be a larger one. For a countermodel, pass the
    negation.

    >>> find_model("<>p & <>~p", max_worlds=1) is None
    True
    >>> find_model("<>p & <>~p", max_worlds=5).model
    <KripkeModel: 2 worlds, 2 edges, start='w0'>
    """
    max_worlds = whole_number(max_worlds, "max_worlds", least=1)
    with time_limit(timeout):
        search = ModelSearch(parse(formula), FrameClass.of(frame))
        if (sketch := search.up_to(max_worlds)) is None:
            return None
        return without_spare_facts(sketch, search.accepts, search.frames_like(sketch)).model().at()


class ModelSearch:
    """Tries each number of worlds in turn. There is no model of `ruled_out` worlds or fewer."""

    def __init__(self, formula: Formula, frame: FrameClass) -> None:
        check_constants(formula)
        self.formula, self.ruled_out = formula, 0
        self._frame, self._named = frame, tuple(sorted(formula.relation_names))
        self._followed = followed_by(formula)
        self._radius: int | None = formula.depth
        if beyond_modal(formula) or Scope.ALL_WORLDS in self._followed:
            self._radius = None
            truth_values(KripkeModel(["w"]), formula)  # it refuses what has no meaning

    def up_to(self, max_worlds: int) -> Sketch | None:
        """A smallest model, if it has at most so many worlds. A later call goes on from there."""
        if self._radius == 0:  # only the point itself is ever looked at
            max_worlds = min(max_worlds, 1)
        with task("searching for a model") as progress:
            for size in range(self.ruled_out + 1, max_worlds + 1):
                for relations in self._relation_choices(size):
                    if (sketch := self._solve(size, relations)) is not None:
                        if not self.accepts(sketch):
                            raise rejected(self.formula)
                        return sketch
                self.ruled_out = size
                progress.advance(note=f"none up to size {size}")
        return None

    def frames_like(self, sketch: Sketch) -> Frames:
        """The class, over the relations that the formula names or the sketch has."""
        relations = dict.fromkeys([*self._named, *(relation for *_, relation in sketch.edges)])
        return Frames(self._frame, tuple(relations) or (None,))

    def accepts(self, sketch: Sketch) -> bool:
        """Whether the model checker finds the formula true there, and the frame is in the class."""
        model = sketch.model()
        outside = self._frame.violation(model, self.frames_like(sketch).relations)
        return not outside and holds(model, self.formula)

    def _relation_choices(self, size: int) -> Iterator[tuple[str | None, ...]]:
        """Lists of relations such that, if there is a model of this size, one has such a list."""
        frame, named = self._frame, self._named
        excludes = any(isinstance(relation, Other) for relation in self._followed)
        if None in self._followed or not (excludes or Scope.ANY_EDGE in self._followed):
            yield named or (None,)
            return
        stem = unused("other", named)
        if excludes and frame.serial:  # a further relation could not be empty
            yield named
        yield (*named, stem) if named else (None,)
        if frame.transitive or frame.euclidean:
            # A union of such relations need not be one. At worst, each edge has its own.
            for doublings in range(1, (size * size - 1).bit_length() + 1):
                yield (*named, *(f"{stem}{i + 1}" for i in range(2**doublings)))

    def _solve(self, size: int, relations: tuple[str | None, ...]) -> Sketch | None:
        circuit, worlds = Circuit(), range(size)
        edges = [{r: {v: circuit.input() for v in worlds} for r in relations} for _ in worlds]
        places = product(range(len(relations)), worlds, worlds)
        stands_for = {edges[w][relations[r]][v]: (r, w, v) for r, w, v in places}
        facts: list[asp.Fact] = [
            *(("world", world) for world in worlds),
            *(("stands_for", literal, *edge) for literal, edge in stands_for.items()),
            *([] if self._radius is None else [("radius", min(self._radius, size))]),
        ]
        translation = Translation(circuit, edges)
        goal = [translation.holds(self.formula, 0)]
        if self._frame.serial:
            goal += (circuit.any(row.values()) for rows in edges for row in rows.values())
        if self._frame.reflexive:
            goal += (row[w] for w in worlds for row in edges[w].values())
        # The laws are written for the first relation. Each next one's inputs are `size` further on.
        laws = _laws(self._frame, [rows[relations[0]] for rows in edges])
        shifts = range(0, size * len(relations), size)
        if (chosen := circuit.solve(circuit.all(goal), laws, shifts, ["model.lp"], facts)) is None:
            return None
        found = (edge for literal, edge in stands_for.items() if literal in chosen)
        return Sketch.new(translation.labels(chosen), [(w, v, relations[r]) for r, w, v in found])


def _laws(frame: FrameClass, sees: Sequence[Row]) -> Iterator[Law]:
    """How the edges of one relation follow from each other in the class."""
    for w, successors in enumerate(sees):
        checkpoint()
        for v, edge in successors.items():
            if v == w:  # a loop would only lead from an edge to that same edge
                continue
            if frame.symmetric:
                yield edge, edge, sees[v][w]
            if frame.transitive:
                yield from ((edge, sees[v][u], successors[u]) for u in successors if u != v)
            if frame.euclidean:
                yield from ((edge, successors[u], sees[v][u]) for u in successors)


def rejected(formula: Formula) -> SelfCheckError:
    return SelfCheckError(
        f"the model checker rejected the model found for {formula!r}. Either a quantifier's "
        "test gave two answers to one question, or this is a bug in qlogic"
    )
