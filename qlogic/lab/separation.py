"""Pairs that one logic tells apart and another does not, and the diagram that they give."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple, Self, overload

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, SelfCheckError, whole_number
from qlogic.lab.arguments import proposition_names
from qlogic.lab.count_vectors import Counts, separating_counts
from qlogic.lab.sketch import Pair, Sketch, describe, pair_of, side_by_side
from qlogic.logic import Formula, Logic, LogicLike
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import task, time_limit

__all__ = ["LogicDiagram", "Separation", "Step", "diagram_of_logics", "separate_logics"]

DEFAULT_DEGREE = 12


class Separation(Displayed, tuple[Pointed, Pointed]):
    """Two pointed models that `finer` tells apart and `coarser` does not, at any depth.

    `formula`, of the finer logic, is true at the first and false at the second.
    """

    finer: Logic
    coarser: Logic
    formula: Formula

    def __new__(cls, pair: Pair, finer: Logic, coarser: Logic, formula: Formula) -> Self:
        self = super().__new__(cls, pair)
        self.finer, self.coarser, self.formula = finer, coarser, formula
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self), self.finer, self.coarser, self.formula

    @property
    def degree(self) -> int:
        """The out-degree that it takes. No pair of models of lower out-degree will do."""
        return max(point.model.max_degree for point in self)

    @property
    def model(self) -> KripkeModel:
        """Both models as one, in which the points are w0 and v0."""
        return side_by_side(self)

    def to_json(self) -> dict[str, Any]:
        """The pair as `qlogic separate --json` prints it."""
        from qlogic.formats.model_file import to_json

        pair = [to_json(point.model) for point in self]
        return {"pair": pair, "formula": str(self.formula), "degree": self.degree}

    def __str__(self) -> str:
        return (
            f"{_name(self.finer)} tells w0 from v0, and {_name(self.coarser)} does not. "
            f"It takes out-degree {self.degree}.\n"
            f"True at w0 and false at v0: {self.formula}\n{describe(self.model)}"
        )

    def __repr__(self) -> str:
        return f"<Separation of {self.finer} from {self.coarser} at out-degree {self.degree}>"


class Step(NamedTuple):
    """An edge between two of the diagram's `classes`, and a pair that only the upper parts."""

    lower: int
    upper: int
    witness: Separation


@dataclass(frozen=True, repr=False)
class LogicDiagram(Displayed):
    """Logics ordered by distinguishing power, on all models of out-degree up to `max_degree`.

    `classes` groups the logics that are equal there, weaker groups first. `steps` are the edges of
    their Hasse diagram. `separations[a, b]` is a pair that a tells apart and b does not, if any.
    """

    classes: tuple[tuple[Logic, ...], ...]
    steps: tuple[Step, ...]
    separations: Mapping[tuple[Logic, Logic], Separation]
    max_degree: int

    @property
    def names(self) -> list[str]:
        """A name for each class, such as 'basic = graded(1)'."""
        return [" = ".join(map(_name, logics)) for logics in self.classes]

    @property
    def incomparable(self) -> list[tuple[int, int]]:
        """The pairs of classes in which each tells apart a pair that the other does not."""
        return [
            (i, j)
            for (i, (a, *_)), (j, (b, *_)) in permutations(enumerate(self.classes), 2)
            if i < j and (a, b) in self.separations and (b, a) in self.separations
        ]

    def to_json(self) -> dict[str, Any]:
        """The diagram as `qlogic separate --json` prints it."""
        return {
            "max_degree": self.max_degree,
            "classes": [list(map(str, logics)) for logics in self.classes],
            "steps": [{"lower": i, "upper": j, **pair.to_json()} for i, j, pair in self.steps],
            "incomparable": self.incomparable,
        }

    def __str__(self) -> str:
        names = self.names
        rows = [
            (f"{names[i]} < {names[j]}", f"{pair.formula}, at out-degree {pair.degree}")
            for i, j, pair in self.steps
        ]
        rows += [(f"{names[i]} and {names[j]}", "incomparable") for i, j in self.incomparable]
        width = max((len(relation) for relation, _ in rows), default=0)
        lines = [f"  {relation:{width}}  {why}" for relation, why in rows] or [f"  {names[0]}"]
        heading = f"Distinguishing power on all models of out-degree at most {self.max_degree}:"
        return "\n".join([heading, *lines])

    def __repr__(self) -> str:
        return f"<LogicDiagram: {len(self.classes)} classes up to out-degree {self.max_degree}>"


@overload
def separate_logics(
    a: LogicLike, b: LogicLike, max_degree: int = ..., *, timeout: float | None = ...
) -> Separation | None: ...
@overload
def separate_logics(
    a: Iterable[LogicLike], *, max_degree: int = ..., timeout: float | None = ...
) -> LogicDiagram: ...
def separate_logics(
    a: Any,
    b: "LogicLike | None" = None,
    max_degree: int = DEFAULT_DEGREE,
    *,
    timeout: float | None = None,
) -> Separation | LogicDiagram | None:
    """Two pointed models of the least out-degree that logic `a` tells apart and `b` does not.

    None means that on all models of out-degree at most `max_degree`, of any size, b tells apart at
    each depth whatever a does. It says nothing of higher degrees. Given only a list of logics,
    this is `diagram_of_logics`.

    >>> found = separate_logics("ratio", "ratio(10)", max_degree=8)
    >>> found.degree, separate_logics("ratio", "ratio(10)", max_degree=6)
    (7, None)
    """
    if b is None:
        return diagram_of_logics(a, max_degree, timeout=timeout)
    finer, coarser = Logic(a), Logic(b)
    with time_limit(timeout):
        counts = separating_counts(finer, coarser, whole_number(max_degree, "max_degree"))
        return None if counts is None else _confirmed(counts, finer, coarser)


def diagram_of_logics(
    logics: Iterable[LogicLike], max_degree: int = DEFAULT_DEGREE, *, timeout: float | None = None
) -> LogicDiagram:
    """Order logics by distinguishing power up to an out-degree, with a witness for each step.

    >>> diagram_of_logics(["graded", "basic", "graded(1)"]).names
    ['basic = graded(1)', 'graded']
    """
    listed = isinstance(logics, Iterable) and not isinstance(logics, str)
    if not listed or not (distinct := list(dict.fromkeys(map(Logic, logics)))):
        raise ArgumentError(f"expected a list of logics, such as ['basic', 'graded']: {logics!r}")
    max_degree, separations = whole_number(max_degree, "max_degree"), {}
    pairs = list(permutations(distinct, 2))
    with time_limit(timeout), task("comparing logics", len(pairs)) as progress:
        for a, b in pairs:
            if found := separate_logics(a, b, max_degree):
                separations[a, b] = found
            progress.advance()
    by_reach: dict[frozenset[Logic], list[Logic]] = {}
    for a in distinct:
        reach = frozenset(b for b in distinct if (b, a) not in separations)
        by_reach.setdefault(reach, []).append(a)
    reaches = sorted(by_reach, key=len)
    classes = tuple(tuple(by_reach[reach]) for reach in reaches)
    steps = tuple(
        Step(i, j, separations[classes[j][0], classes[i][0]])
        for (i, lower), (j, upper) in permutations(enumerate(reaches), 2)
        if lower < upper and not any(lower < between < upper for between in reaches)
    )
    return LogicDiagram(classes, steps, separations, max_degree)


def _confirmed(counts: tuple[Counts, Counts], finer: Logic, coarser: Logic) -> Separation:
    """Q-WL, which had no part in the search, must agree on both counts."""
    from qlogic.wl import compare

    pair = pair_of([_star(vector) for vector in counts])
    formula = compare(*pair, finer).formula
    if formula is None or not compare(*pair, coarser).equivalent:
        raise SelfCheckError(
            f"Q-WL did not confirm that the successor counts {counts} separate {finer} from "
            f"{coarser}. Either a family's representation is too small, or this is a bug in qlogic"
        )
    return Separation(pair, finer, coarser, formula)


def _star(counts: Counts) -> Sketch:
    props = proposition_names(len(counts).bit_length() - 1)
    cells = [cell for cell, count in enumerate(counts) for _ in range(count)]
    labels = [[name for i, name in enumerate(props) if cell >> i & 1] for cell in cells]
    return Sketch.new([[], *labels], [(0, leaf + 1, None) for leaf in range(len(cells))])


def _name(logic: Logic) -> str:
    return f"({logic})" if len(logic.members) > 1 else str(logic)
