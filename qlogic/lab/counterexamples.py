"""Searches for a small counterexample to a user's claim about models or about pairs."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from os import PathLike
from typing import Any

from qlogic.decide import FrameClass
from qlogic.display import Displayed
from qlogic.errors import ArgumentError, LimitError, OutOfTimeError, counted, listing, whole_number
from qlogic.lab.arguments import Names, proposition_names, relation_names
from qlogic.lab.case_space import CaseSpace, Over
from qlogic.lab.frames import ALL_FRAMES, FrameLike, Frames
from qlogic.lab.shrinking import Sketches, shrink
from qlogic.lab.sketch import Pair, Sketch, describe, pair_of, side_by_side
from qlogic.lab.sweeps import Stop, run_cases, sweeping, worlds_bound
from qlogic.lab.watching import Asked, watched, watching
from qlogic.model import KripkeModel

__all__ = ["CounterexampleSearch", "find_counterexample"]

# The search starts over when a claim asks about further names, up to so many times.
MAX_RESTARTS = 50
_BATCH = 50

Claim = Callable[..., Any]
# Whether the claim holds; None if the assumption does not; or the names that the case lacked.
_Outcome = bool | None | Asked


@dataclass(repr=False)
class CounterexampleSearch(Displayed):
    """What `find_counterexample` found and covered. It is true if it found a counterexample.

    `counterexample` is a model, a pair of pointed models, or None. Of the `checked` cases,
    `assumed` met the assumption, `inflated` had copies of a world, and `random` were random. Every
    case in the `frame` class, with these `props` and `relations`, whose models have at most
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
    inflated: int = 0
    frame: FrameClass = ALL_FRAMES.kind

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
        cases = counted(self.checked, self.over[:-1])
        if self.frame != ALL_FRAMES.kind:
            cases += f" in {self.frame}"
        names = _named(self.props, "proposition"), _named(self.relations, "relation")
        return [
            ("checked", f"{cases}, with {' and '.join(names[self.over == 'frames' :])}"),
            ("met the assumption", f"{self.assumed:,}"),
            ("exhaustive", small),
            ("inflated", f"{self.inflated:,}" if self.inflated else "none"),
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


def find_counterexample(
    claim: Claim,
    over: Over = "pairs",
    assume: Claim | None = None,
    props: Names = 1,
    max_worlds: int = 8,
    trials: int = 1000,
    seed: int = 0,
    *,
    frame: FrameLike = "K",
    relations: Names = 1,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> CounterexampleSearch:
    """Look for a case where `assume` is true and `claim` is false, and shrink it.

    Both take two pointed models; with `over="models"`, one model; and with `over="frames"`, one
    without propositions. All lie in the `frame` class. Besides `props` and `relations`, they have
    those that the functions ask about. The smallest sizes are searched in full, up to isomorphism;
    then small models with many copies of a world; and then `trials` random cases. Workers, Ctrl-C
    and time limits behave as in `verify`.

    >>> search = find_counterexample(lambda m: m.edge_count <= len(m.worlds), over="models")
    >>> search.model.edges
    [('w0', 'w0'), ('w0', 'w1'), ('w1', 'w0')]
    """
    if over not in ("pairs", "models", "frames"):
        raise ArgumentError(f"over must be 'frames', 'pairs' or 'models', not {over!r}")
    _check_signature(claim, "claim", over)
    if assume is not None:
        _check_signature(assume, "assume", over)
    space = CaseSpace(
        over,
        () if over == "frames" else proposition_names(props),
        Frames(FrameClass.of(frame), relation_names(relations)),
        worlds_bound(max_worlds),
        whole_number(seed, "seed"),
    )
    trials, search = whole_number(trials, "trials"), _blank(space)
    with sweeping(search, timeout):
        for _ in range(MAX_RESTARTS + 1):
            judge = partial(_judge, claim, assume, space)
            count = len(space.small) + len(space.inflated) + trials
            work = partial(_outcome, judge, space)
            run = run_cases(
                work,
                count,
                "searching",
                batch=_BATCH,
                jobs=jobs,
                scheduler=scheduler,
                is_last=_ends_the_search,
            )
            with closing(run):
                outcome = _recorded(search, space, run)
            if not isinstance(outcome, Asked):
                break
            space = _widened(space, outcome)
            vars(search).update(vars(_blank(space)))
        else:
            raise LimitError(
                f"the claim went on asking about new names, past the limit of {MAX_RESTARTS} "
                "times; list them all in props and relations"
            )
        if outcome is False:
            case = space.case(search.checked - 1)
            search.counterexample = _as_given(case)
            for smaller in shrink(case, partial(_refutes, judge), space.frames):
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


def _named(names: tuple[str | None, ...], noun: str) -> str:
    count = counted(len(names), noun)
    return count if names in ((), (None,)) else f"{count} ({listing(names)})"


def _blank(space: CaseSpace) -> CounterexampleSearch:
    over, props, frames, max_worlds, seed = space
    return CounterexampleSearch(over, seed, max_worlds, props, frames.relations, frame=frames.kind)


def _widened(space: CaseSpace, lacking: Asked) -> CaseSpace:
    """The space with these names too. Named relations take the place of an unnamed one."""
    if space.over == "frames" and lacking.props:
        raise ArgumentError(
            f"the claim asks a frame about {listing(sorted(lacking.props))}, but a frame has no "
            "propositions. For all valuations, ask valid(formula, frame=m); or pass over='models'"
        )
    named = (*(r for r in space.frames.relations if r is not None), *sorted(lacking.relations))
    frames = Frames(space.frames.kind, named or (None,))
    return space._replace(props=(*space.props, *sorted(lacking.props)), frames=frames)


def _as_given(case: Sketches) -> KripkeModel | Pair:
    return pair_of(case) if len(case) == 2 else case[0].model()


@lru_cache(maxsize=256)
def _watched_model(sketch: Sketch, prefix: str) -> KripkeModel:
    """Each small model is in many pairs."""
    return watched(sketch.model(prefix))


def _judge(claim: Claim, assume: Claim | None, space: CaseSpace, case: Sketches) -> _Outcome:
    first = _watched_model(case[0], "w")
    given = (first.at(), _watched_model(case[1], "v").at()) if len(case) == 2 else first
    with watching() as asked:
        assumed = assume is None or _ask(assume, "assume", given)
        verdict = _ask(claim, "claim", given) if assumed else None
    asked.props.difference_update(space.props)
    asked.relations.difference_update(space.frames.relations)
    return asked if any(asked) else verdict


def _refutes(judge: Callable[[Sketches], _Outcome], case: Sketches) -> bool:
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


def _outcome(judge: Callable[[Sketches], _Outcome], space: CaseSpace, number: int) -> _Outcome:
    return judge(space.case(number))


def _ends_the_search(outcome: _Outcome) -> bool:
    return outcome not in (True, None)


def _recorded(
    search: CounterexampleSearch, space: CaseSpace, outcomes: Iterator[_Outcome]
) -> _Outcome:
    """Count the cases, up to the first that refutes the claim or lacks a name; its outcome."""
    small, listed = space.small, len(space.small) + len(space.inflated)
    for outcome in outcomes:
        if isinstance(outcome, Asked):
            return outcome
        search.checked += 1
        search.assumed += outcome is not None
        search.inflated += len(small) < search.checked <= listed
        search.random += search.checked > listed
        if search.checked < len(small):
            search.exhausted = max(len(sketch.labels) for sketch in small[search.checked]) - 1
        elif small:
            search.exhausted = len(small[-1][0].labels)
        if outcome is False:
            return outcome
    return None
