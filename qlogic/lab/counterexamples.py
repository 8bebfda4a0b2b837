"""Searches for a small counterexample to a user's claim about models or about pairs."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import product
from math import factorial
from os import PathLike
from typing import Any, Literal, NamedTuple

from qlogic.display import Displayed
from qlogic.errors import ArgumentError, OutOfTimeError, counted, whole_number
from qlogic.lab.arguments import Names, proposition_names, relation_names
from qlogic.lab.enumeration import all_sketches
from qlogic.lab.hard_pairs import hard_pair
from qlogic.lab.random_models import random_model, random_tree
from qlogic.lab.shrinking import Sketches, shrink
from qlogic.lab.sketch import Pair, Sketch, describe, pair_of, side_by_side
from qlogic.lab.sweeps import Stop, case_random, run_cases, sweeping, worlds_bound
from qlogic.model import KripkeModel
from qlogic.progress import checkpoint

__all__ = ["CounterexampleSearch", "find_counterexample"]

# A size is searched in full if that takes about this many cases or fewer.
EXHAUSTIVE_CASES = 5_000
_BATCH = 50

Claim = Callable[..., Any]
Over = Literal["pairs", "models"]


@dataclass(repr=False)
class CounterexampleSearch(Displayed):
    """What `find_counterexample` found and covered. It is true if it found a counterexample.

    `counterexample` is a model, a pair of pointed models, or None. Of the `checked` cases,
    `assumed` met the assumption and `random` were random. Every case whose models have at most
    `exhausted` worlds was checked.
    """

    over: Over
    seed: int
    max_worlds: int
    props: tuple[str, ...]
    relations: tuple[str | None, ...]
    counterexample: KripkeModel | Pair | None = None
    checked: int = 0
    assumed: int = 0
    random: int = 0
    exhausted: int = 0
    stopped: Stop | None = None

    @property
    def found(self) -> bool:
        return self.counterexample is not None

    @property
    def model(self) -> KripkeModel | None:
        """The counterexample as one model. A pair lies side by side, with the points w0 and v0."""
        found = self.counterexample
        return side_by_side(found) if isinstance(found, tuple) else found

    @property
    def verdict(self) -> str:
        """The outcome in one line."""
        ending = f" ({self.stopped})" if self.stopped else ""
        if (model := self.model) is not None:
            where = ", at w0 and v0" if self.over == "pairs" else ""
            return f"A counterexample with {counted(len(model.worlds), 'world')}{where}{ending}."
        if not self.checked:
            return f"Nothing was tested{ending}."
        if not self.assumed:
            return f"Nothing was tested: no case met the assumption{ending}."
        return f"No counterexample among the cases checked{ending}."

    def coverage(self) -> list[tuple[str, str]]:
        """What was searched, as rows of a heading and its text."""
        each = " a model" if self.over == "pairs" else ""
        small = f"all up to {counted(self.exhausted, 'world')}{each}" if self.exhausted else "none"
        large = f"{self.random:,} of up to {counted(self.max_worlds, 'world')}{each}"
        names = counted(len(self.props), "proposition"), counted(len(self.relations), "relation")
        return [
            ("checked", f"{counted(self.checked, self.over[:-1])}, with {' and '.join(names)}"),
            ("met the assumption", f"{self.assumed:,}"),
            ("exhaustive", small),
            ("random", f"{large}, seed {self.seed}" if self.random else "none"),
        ]

    def save(self, path: str | PathLike[str]) -> None:
        """Write `model` to a file, as `qlogic.save` does."""
        from qlogic.formats import save

        if (model := self.model) is None:
            raise ArgumentError("no counterexample was found, so there is nothing to save")
        save(model, path)

    def __bool__(self) -> bool:
        return self.found

    def __str__(self) -> str:
        shown = [] if self.model is None else [describe(self.model), "Searched:"]
        table = [f"  {heading:18}  {text}" for heading, text in self.coverage()]
        return "\n".join([self.verdict, *shown, *table])

    def __repr__(self) -> str:
        return f"<CounterexampleSearch: {self.verdict}>"


class _Space(NamedTuple):
    """The numbered cases: first all the small ones, smallest first, and then random ones."""

    over: Over
    props: tuple[str, ...]
    relations: Names
    max_worlds: int
    seed: int

    def case(self, number: int) -> Sketches:
        small = _small_cases(self)
        if number < len(small):
            return small[number]
        rng = case_random(self.seed, number - len(small))
        shape: dict[str, Any] = {"props": self.props, "relations": self.relations}
        shape["max_degree"] = rng.randint(min(2, self.max_worlds), self.max_worlds)
        if self.over == "pairs" and rng.random() < 0.8:
            return tuple(map(Sketch.of, hard_pair(rng, max_worlds=self.max_worlds, **shape)))
        makers = rng.choices([random_model, random_tree], [3, 1], k=1 + (self.over == "pairs"))
        sizes = [max(rng.choices(range(1, self.max_worlds + 1), k=2)) for _ in makers]
        return tuple(Sketch.of(m(n, rng, **shape)) for m, n in zip(makers, sizes, strict=True))


def find_counterexample(
    claim: Claim,
    over: Over = "pairs",
    assume: Claim | None = None,
    props: Names = 1,
    max_worlds: int = 8,
    trials: int = 1000,
    seed: int = 0,
    *,
    relations: Names = 1,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> CounterexampleSearch:
    """Look for a case where `assume` is true and `claim` is false, and shrink it.

    Both take two pointed models or, with `over="models"`, one model. The smallest sizes are
    searched in full, up to isomorphism, and then `trials` random cases; most of the random pairs
    are hard pairs. Workers, Ctrl-C and time limits behave as in `verify`.

    >>> search = find_counterexample(lambda m: m.edge_count <= len(m.worlds), over="models")
    >>> search.model.edges
    [('w0', 'w0'), ('w0', 'w1'), ('w1', 'w0')]
    """
    if over not in ("pairs", "models"):
        raise ArgumentError(f"over must be 'pairs' or 'models', not {over!r}")
    _check_signature(claim, "claim", over)
    if assume is not None:
        _check_signature(assume, "assume", over)
    names = relation_names(relations)
    space = _Space(
        over,
        proposition_names(props),
        1 if names == (None,) else tuple(map(str, names)),
        worlds_bound(max_worlds),
        whole_number(seed, "seed"),
    )
    search = CounterexampleSearch(over, space.seed, space.max_worlds, space.props, names)
    judge = partial(_judge, claim, assume)
    with sweeping(search, timeout):
        count = len(_small_cases(space)) + whole_number(trials, "trials")
        work = partial(_run_batch, judge, space)
        verdicts = run_cases(work, count, "searching", batch=_BATCH, jobs=jobs, scheduler=scheduler)
        with closing(verdicts):
            refuted = any(_record(search, space, verdict) for verdict in verdicts)
        if refuted:
            case = space.case(search.checked - 1)
            search.counterexample = _as_given(case)
            for smaller in shrink(case, partial(_refutes, judge)):
                search.counterexample = _as_given(smaller)
    return search


def _check_signature(function: Claim, name: str, over: Over) -> None:
    try:
        inspect.signature(function).bind(*[None] * (2 if over == "pairs" else 1))
    except (TypeError, ValueError):
        wanted, other = (
            ("two pointed models", "models") if over == "pairs" else ("a model", "pairs")
        )
        raise ArgumentError(
            f"with over={over!r}, {name} must be a function of {wanted}; or pass over={other!r}"
        ) from None


@lru_cache(maxsize=4)
def _small_cases(space: _Space) -> list[Sketches]:
    pairs, relations = space.over == "pairs", relation_names(space.relations)
    sketches: list[Sketch] = []
    for size in range(1, space.max_worlds + 1):
        labeled = 2 ** (size * len(space.props) + size * size * len(relations))
        if (labeled // factorial(size - pairs)) ** (1 + pairs) > EXHAUSTIVE_CASES:
            break
        sketches += all_sketches(size, space.props, relations, pointed=pairs)
    cases = product(sketches, repeat=1 + pairs)
    return sorted(cases, key=lambda case: sorted((len(s.labels) for s in case), reverse=True))


def _as_given(case: Sketches) -> KripkeModel | Pair:
    return pair_of(case) if len(case) == 2 else case[0].model()


def _judge(claim: Claim, assume: Claim | None, case: Sketches) -> bool | None:
    """Whether the claim holds, or None if the assumption does not."""
    given = _as_given(case)
    if assume is not None and not _ask(assume, "assume", given):
        return None
    return _ask(claim, "claim", given)


def _refutes(judge: Callable[[Sketches], bool | None], case: Sketches) -> bool:
    """A cut on which the claim raises is passed over, so that the counterexample is not lost."""
    try:
        return judge(case) is False
    except OutOfTimeError:
        raise
    except Exception:
        return False


def _ask(function: Claim, name: str, given: KripkeModel | Pair) -> bool:
    try:
        answer = function(*given) if isinstance(given, tuple) else function(given)
    except Exception as error:
        model = side_by_side(given) if isinstance(given, tuple) else given
        error.add_note(f"{name} raised this on the case:\n{describe(model)}")
        raise
    if answer is None:
        raise ArgumentError(f"{name} returned None, not True or False; is a return missing?")
    if isinstance(answer, Iterator):  # which would count as true
        raise ArgumentError(f"{name} returned an iterator, not True or False; is all() missing?")
    return bool(answer)


def _run_batch(
    judge: Callable[[Sketches], bool | None], space: _Space, numbers: range
) -> list[bool | None]:
    verdicts = []
    for number in numbers:
        checkpoint()
        verdicts.append(judge(space.case(number)))
        if verdicts[-1] is False:
            break
    return verdicts


def _record(search: CounterexampleSearch, space: _Space, verdict: bool | None) -> bool:
    """Count the next case. Returns whether it refutes the claim."""
    small = _small_cases(space)
    search.checked += 1
    search.assumed += verdict is not None
    search.random += search.checked > len(small)
    if search.checked < len(small):
        search.exhausted = max(len(sketch.labels) for sketch in small[search.checked]) - 1
    elif small:
        search.exhausted = len(small[-1][0].labels)
    return verdict is False
