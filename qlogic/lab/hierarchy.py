"""Logics in the order of their distinguishing power: two at a time, or many in a diagram."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, permutations, product
from typing import Any, NamedTuple, overload

from qlogic.decide.definability import separators
from qlogic.display import Displayed
from qlogic.errors import ArgumentError, UndecidedError, whole_number
from qlogic.lab.separation import Separation, confirmed, find_separation, logic_name
from qlogic.logic import Logic, LogicLike
from qlogic.progress import task, time_limit

__all__ = ["LogicDiagram", "Step", "diagram_of_logics", "separate_logics"]


class Step(NamedTuple):
    """An edge between two of the diagram's `classes`, and a pair that only the upper parts."""

    lower: int
    upper: int
    witness: Separation


@dataclass(frozen=True, repr=False)
class LogicDiagram(Displayed):
    """Logics ordered by distinguishing power, on all models or up to the out-degree `max_degree`.

    `classes` groups the logics that are equal there, weaker groups first. `steps` are the edges of
    their Hasse diagram. `separations[a, b]` is a pair that a tells apart and b does not, if any.
    Where none was found and none is ruled out, `unsettled[a, b]` says why, and the diagram is drawn
    as if there were none.
    """

    classes: tuple[tuple[Logic, ...], ...]
    steps: tuple[Step, ...]
    separations: Mapping[tuple[Logic, Logic], Separation]
    max_degree: int | None
    unsettled: Mapping[tuple[Logic, Logic], str]

    @property
    def names(self) -> list[str]:
        """A name for each class, such as 'basic = graded(1)'. An unsettled equality is '=?'."""
        return [" ".join(self.equation(i)) for i in range(len(self.classes))]

    @property
    def incomparable(self) -> list[tuple[int, int]]:
        """The pairs of classes in which each tells apart a pair that the other does not."""
        pairs = combinations(range(len(self.classes)), 2)
        return [(i, j) for i, j in pairs if self.witness(i, j) and self.witness(j, i)]

    @property
    def proved(self) -> bool:
        """Whether the whole diagram is proved at every out-degree."""
        return self.max_degree is None and not self.unsettled

    @property
    def heading(self) -> str:
        """What the diagram claims, and of which models."""
        if self.max_degree is not None:
            return f"Distinguishing power on all models of out-degree at most {self.max_degree}"
        exception = "" if self.proved else ", except where marked ?"
        return f"Distinguishing power, proved on all models{exception}"

    def witness(self, finer: int, coarser: int) -> Separation | None:
        """A pair that the class with the first index tells apart, and the other does not."""
        return self.separations.get((self.classes[finer][0], self.classes[coarser][0]))

    def is_settled(self, lower: int, upper: int) -> bool:
        """Whether nothing is open about the upper class telling apart all that the lower does."""
        return self.unsettled.keys().isdisjoint(product(self.classes[lower], self.classes[upper]))

    def equation(self, index: int) -> list[str]:
        """The logics of a class, each after the first with its '=' or '=?'."""
        logics = self.classes[index]
        parts = [logic_name(logics[0])]
        for a, b in pairwise(logics):
            is_open = (a, b) in self.unsettled or (b, a) in self.unsettled
            parts.append(f"{'=?' if is_open else '='} {logic_name(b)}")
        return parts

    def to_json(self) -> dict[str, Any]:
        """The diagram as `qlogic separate --json` prints it."""
        unbounded = self.max_degree is None
        return {
            "max_degree": self.max_degree,
            "proved": self.proved,
            "classes": [list(map(str, logics)) for logics in self.classes],
            "steps": [
                {"lower": i, "upper": j, "proved": unbounded and self.is_settled(i, j)}
                | pair.to_json()
                for i, j, pair in self.steps
            ],
            "incomparable": self.incomparable,
            "incomparable_witnesses": [
                [pair.to_json() for pair in self.witnesses(i, j)] for i, j in self.incomparable
            ],
            "unsettled": [
                {"finer": str(a), "coarser": str(b), "reason": reason}
                for (a, b), reason in self.unsettled.items()
            ],
        }

    def witnesses(self, i: int, j: int) -> list[Separation]:
        """For incomparable classes: a pair that only the first parts, and one for the second."""
        return [pair for pair in (self.witness(i, j), self.witness(j, i)) if pair]

    def __str__(self) -> str:
        names = self.names
        rows = [
            (f"{names[i]} {'<' if self.is_settled(i, j) else '<?'} {names[j]}", _shown(pair))
            for i, j, pair in self.steps
        ]
        for i, j in self.incomparable:
            both = "; ".join(map(_shown, self.witnesses(i, j)))
            rows.append((f"{names[i]} and {names[j]}", f"incomparable: {both}"))
        width = max((len(relation) for relation, _ in rows), default=0)
        lines = [f"  {relation:{width}}  {why}" for relation, why in rows] or [f"  {names[0]}"]
        lines += [
            f"? Does {logic_name(b)} tell apart all that {logic_name(a)} does? Unknown: {reason}."
            for (a, b), reason in self.unsettled.items()
        ]
        return "\n".join([f"{self.heading}:", *lines])

    def __repr__(self) -> str:
        bound = "" if self.max_degree is None else f" up to out-degree {self.max_degree}"
        return f"<LogicDiagram: {len(self.classes)} classes{bound}>"


@overload
def separate_logics(
    a: LogicLike, b: LogicLike, max_degree: int | None = ..., *, timeout: float | None = ...
) -> Separation | None: ...
@overload
def separate_logics(
    a: Iterable[LogicLike], *, max_degree: int | None = ..., timeout: float | None = ...
) -> LogicDiagram: ...
def separate_logics(
    a: Any,
    b: "LogicLike | None" = None,
    max_degree: int | None = None,
    *,
    timeout: float | None = None,
) -> Separation | LogicDiagram | None:
    """Two small pointed models that logic `a` tells apart and `b` does not.

    None is a proof that on all models, b tells apart at each depth whatever a does. If neither can
    be established, `UndecidedError` is raised. With `max_degree`, the question is only about models
    of at most that out-degree. Given only a list of logics, this is `diagram_of_logics`.

    >>> separate_logics("ratio", "ratio(10)").degree, separate_logics("more", "ratio")
    (7, None)
    >>> print(separate_logics("ratio", "ratio(10)", max_degree=6))
    None
    """
    if b is None:
        return diagram_of_logics(a, max_degree, timeout=timeout)
    with time_limit(timeout), task("comparing logics"):
        return find_separation(Logic(a), Logic(b), max_degree)


def diagram_of_logics(
    logics: Iterable[LogicLike], max_degree: int | None = None, *, timeout: float | None = None
) -> LogicDiagram:
    """Order logics by distinguishing power, with a witness for each difference.

    >>> diagram = diagram_of_logics(["graded", "basic", "graded(1)"])
    >>> diagram.names, diagram.proved
    (['basic = graded(1)', 'graded'], True)
    """
    listed = isinstance(logics, Iterable) and not isinstance(logics, str)
    if not listed or not (distinct := list(dict.fromkeys(map(Logic, logics)))):
        raise ArgumentError(f"expected a list of logics, such as ['basic', 'graded']: {logics!r}")
    for logic in distinct:
        logic.require_plain("separate")
    max_degree = None if max_degree is None else whole_number(max_degree, "max_degree")
    separations, unsettled, pairs = {}, {}, list(permutations(distinct, 2))
    with time_limit(timeout), task("comparing logics", len(pairs)) as progress:
        for a, b in pairs:
            try:
                if found := find_separation(a, b, max_degree):
                    separations[a, b] = found
            except UndecidedError as doubt:
                unsettled[a, b] = str(doubt).removeprefix("unknown: ")
            progress.advance()
        _settle_by_the_rest(distinct, separations, unsettled)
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
    return LogicDiagram(classes, steps, separations, max_degree, unsettled)


def _settle_by_the_rest(
    logics: Sequence[Logic],
    separations: dict[tuple[Logic, Logic], Separation],
    unsettled: dict[tuple[Logic, Logic], str],
) -> None:
    """Try each known pair on the open questions, and chain the proofs. The order is then one."""
    known = sorted({s.counts for s in separations.values()}, key=lambda p: (max(map(sum, p)), p))
    for (a, b), pair in product(list(unsettled), known):
        apart = (any(separators(logic.members, pair)) for logic in (a, b))
        if (a, b) in unsettled and list(apart) == [True, False]:
            separations[a, b] = confirmed(pair, a, b, is_smallest=False)
            del unsettled[a, b]
    for middle, a, b in product(logics, repeat=3):
        if not any(link in separations or link in unsettled for link in [(a, middle), (middle, b)]):
            unsettled.pop((a, b), None)


def _shown(pair: Separation) -> str:
    return f"{pair.formula}, at out-degree {pair.degree:,}"
