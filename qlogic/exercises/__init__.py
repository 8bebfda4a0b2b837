"""Exercises that mark themselves: those of the notebooks, and your own, which `ask` makes.

An answer is judged by what it means, so any way of writing a right one will do.

>>> print(check("safe-step", "<>p & []p").correct, check("safe-step", "~(<>~p | []false)").correct)
True True
>>> mark = check("safe-step", "[]p")
>>> mark.correct, mark.counterexample.model.edges
(False, [])
>>> print(check(ask.formula("<><>p", frame="S4", depth=1, solution="<>p"), "~[]~p"))
Right. It is proved to say just that, on every model in S4.
"""

from dataclasses import replace
from typing import Any

from qlogic.errors import (
    ArgumentError,
    OutOfTimeError,
    QLogicError,
    UndecidedError,
    listing,
    suggestion,
)
from qlogic.exercises import ask
from qlogic.exercises.catalog import EXERCISES
from qlogic.exercises.marks import Exercise, Mark, right, wrong
from qlogic.progress import time_limit

__all__ = ["EXERCISES", "Exercise", "Mark", "ask", "check", "given", "right", "wrong"]

MAX_SECONDS = 60


def check(name: str | Exercise, answer: object = ...) -> Mark:
    """Mark an answer to an exercise, or to the course's exercise of this name.

    A wrong answer gets a counterexample. `...` is no answer yet. Neither that nor an answer that
    cannot be read raises an error, so a notebook runs to its end.
    """
    exercise = _exercise(name)
    if answer is ... or answer is None or (isinstance(answer, str) and answer.strip() == "..."):
        mark = Mark(None, f"Your turn. Replace the dots with {exercise.form}.")
    else:
        try:
            with time_limit(MAX_SECONDS):
                mark = exercise.judge(answer)
        except (UndecidedError, OutOfTimeError) as error:
            doubt = "Unknown. It was neither proved right nor shown wrong. Try a simpler answer."
            mark = Mark(None, doubt, problem=str(error).removeprefix("unknown: "))
        except QLogicError as error:
            mark = Mark(None, f"Not marked. The answer is {exercise.form}.", problem=str(error))
    return mark if mark.correct else replace(mark, hint=exercise.hint)


def given(name: str | Exercise) -> Any:
    """The model, the pair or the data that an exercise is about."""
    if (make := _exercise(name).given) is None:
        which = f"the exercise {name!r}" if isinstance(name, str) else "this exercise"
        raise ArgumentError(f"{which} comes with no model or data")
    return make()


def _exercise(name: str | Exercise) -> Exercise:
    if isinstance(name, Exercise):
        return name
    if not isinstance(name, str) or name not in EXERCISES:
        hint = suggestion(name, EXERCISES) or f"; there are {listing(EXERCISES, len(EXERCISES))}"
        raise ArgumentError(f"there is no exercise {name!r}{hint}")
    return EXERCISES[name]
