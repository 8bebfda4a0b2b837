"""An exercise, and the mark that an answer to it gets."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from qlogic.errors import ArgumentError, LimitError, OutOfTimeError, UndecidedError
from qlogic.logic import Formula, parse
from qlogic.model import KripkeModel, Pointed
from qlogic.progress import time_limit
from qlogic.view import markup
from qlogic.view.account import Account, why
from qlogic.view.rich_display import figure_html

__all__ = [
    "MAX_STEPS",
    "Exercise",
    "Mark",
    "if_settled_soon",
    "refuted",
    "right",
    "unsolvable",
    "wrong",
]

# Of an account that is shown unasked.
MAX_STEPS = 12
# For a proof that a new exercise has no solution.
VETTING_SECONDS = 5

_COLORS = {True: "#2e8b57", False: "#d1495b", None: "#8a94a0"}


@dataclass(frozen=True, repr=False)
class Mark:
    """`correct` is None if there was no answer, or a `problem` kept it from being settled.

    `counterexample` is anything that `draw` takes, `formula` is what to show on it, and `why`
    accounts for a formula's value there. A `picture` is drawn in the counterexample's place, and
    `drawing` has further arguments for `draw`.
    """

    correct: bool | None
    message: str
    counterexample: Any = None
    formula: Formula | None = None
    problem: str = ""
    hint: str = ""
    why: Account | None = None
    picture: Any = None
    drawing: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.correct)

    def __str__(self) -> str:
        why = "" if self.why is None else str(self.why)
        return "\n".join(filter(None, [self.message, self.problem, why]))

    def __repr__(self) -> str:
        return f"<Mark: {self.message}>"

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        verdict, stop, reason = self.message.partition(". ")
        parts = [markup.paragraph(markup.element("b", verdict, stop), reason)]
        if self.problem:
            parts.append(markup.preformatted(self.problem))
        if (drawn := self.counterexample if self.picture is None else self.picture) is not None:
            parts.append(figure_html(drawn, self.message, formula=self.formula, **self.drawing))
        if self.why is not None:
            parts.append(self.why.html())
        if self.hint:
            summary = markup.element("summary", "Hint", style="cursor: pointer")
            parts.append(markup.element("details", summary, self.hint))
        style = f"padding: 0.1em 0.8em; border-left: 4px solid {_COLORS[self.correct]}"
        box = markup.element("div", *parts, style=style)
        return {"text/plain": str(self), "text/html": markup.page(box)}


class Exercise(NamedTuple):
    """`form` says what an answer looks like, and `given` makes what the question is about.

    `judge` returns `right(..)` or `wrong(..)`, and raises a `QLogicError` if it cannot mark.
    """

    form: str
    hint: str
    judge: Callable[[Any], Mark]
    given: Callable[[], Any] | None = None

    def __repr__(self) -> str:
        return f"<Exercise: the answer is {self.form}>"


def right(reason: str) -> Mark:
    """The mark of a right answer."""
    return Mark(True, f"Right. {reason}")


def wrong(
    reason: str, counterexample: object = None, formula: Formula | str | None = None, **more: Any
) -> Mark:
    """The mark of a wrong answer. The arguments after the reason are those of `Mark`."""
    shown = None if formula is None else parse(formula)
    return Mark(False, f"Not yet. {reason}", counterexample, shown, **more)


def unsolvable(reason: str) -> ArgumentError:
    return ArgumentError(f"this exercise has no solution: {reason}")


@contextmanager
def if_settled_soon() -> Iterator[None]:
    """For a question that an exercise can be made without."""
    with suppress(UndecidedError, OutOfTimeError, LimitError), time_limit(VETTING_SECONDS):
        yield


def refuted(reason: str, point: Pointed | KripkeModel, formula: Formula, **more: Any) -> Mark:
    """The mark of an answer that is wrong because of this formula's value at this point."""
    return wrong(reason, point, formula, why=why(point, formula, MAX_STEPS), **more)
