"""An exercise, and the mark that an answer to it gets."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from qlogic.logic import Formula
from qlogic.view import markup
from qlogic.view.rich_display import figure_html

__all__ = ["Exercise", "Mark", "right", "wrong"]

_COLORS = {True: "#2e8b57", False: "#d1495b", None: "#8a94a0"}


@dataclass(frozen=True, repr=False)
class Mark:
    """`correct` is None if there was no answer, or a `problem` kept it from being marked.

    `counterexample` is anything that `draw` takes, and `formula` is what to show on it.
    """

    correct: bool | None
    message: str
    counterexample: Any = None
    formula: Formula | None = None
    problem: str = ""
    hint: str = ""

    def __bool__(self) -> bool:
        return bool(self.correct)

    def __str__(self) -> str:
        return f"{self.message}\n{self.problem}".rstrip()

    def __repr__(self) -> str:
        return f"<Mark: {self.message}>"

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        verdict, stop, reason = self.message.partition(". ")
        parts = [markup.paragraph(markup.element("b", verdict, stop), reason)]
        if self.problem:
            parts.append(markup.preformatted(self.problem))
        if self.counterexample is not None:
            parts.append(figure_html(self.counterexample, self.message, formula=self.formula))
        if self.hint:
            summary = markup.element("summary", "Hint", style="cursor: pointer")
            parts.append(markup.element("details", summary, self.hint))
        style = f"padding: 0.1em 0.8em; border-left: 4px solid {_COLORS[self.correct]}"
        box = markup.element("div", *parts, style=style)
        return {"text/plain": str(self), "text/html": markup.page(box)}


class Exercise(NamedTuple):
    """`form` says what an answer looks like, and `given` makes what the question is about."""

    form: str
    hint: str
    judge: Callable[[Any], Mark]
    given: Callable[[], Any] | None = None


def right(reason: str) -> Mark:
    return Mark(True, f"Right. {reason}")


def wrong(reason: str, counterexample: object = None, formula: Formula | None = None) -> Mark:
    return Mark(False, f"Not yet. {reason}", counterexample, formula)
