"""The exercises of the notebooks, which mark themselves.

An answer is judged by what it means, so any way of writing a right one will do.

>>> print(check("safe-step", "<>p & []p").correct, check("safe-step", "~(<>~p | []false)").correct)
True True
>>> mark = check("safe-step", "[]p")
>>> mark.correct, mark.counterexample.model.edges
(False, [])
"""

from dataclasses import replace
from typing import Any

from qlogic.errors import ArgumentError, QLogicError, listing, suggestion
from qlogic.exercises.catalog import EXERCISES
from qlogic.exercises.marks import Exercise, Mark
from qlogic.progress import time_limit

__all__ = ["EXERCISES", "Exercise", "Mark", "check", "given"]

MAX_SECONDS = 60


def check(name: str, answer: object = ...) -> Mark:
    """Mark an answer to the exercise of this name. A wrong one gets a counterexample.

    `...` is no answer yet. Neither that nor an answer that cannot be read raises an error, so a
    notebook runs to its end.
    """
    exercise = _named(name)
    if answer is ... or answer is None:
        mark = Mark(None, f"Your turn. Replace the dots with {exercise.form}.")
    else:
        try:
            with time_limit(MAX_SECONDS):
                mark = exercise.judge(answer)
        except QLogicError as error:
            mark = Mark(None, f"Not marked. The answer is {exercise.form}.", problem=str(error))
    return mark if mark.correct else replace(mark, hint=exercise.hint)


def given(name: str) -> Any:
    """The model, the pair or the data that the exercise of this name is about."""
    if (make := _named(name).given) is None:
        raise ArgumentError(f"the exercise {name!r} comes with no model or data")
    return make()


def _named(name: str) -> Exercise:
    if not isinstance(name, str) or name not in EXERCISES:
        hint = suggestion(name, EXERCISES) or f"; there are {listing(EXERCISES, len(EXERCISES))}"
        raise ArgumentError(f"there is no exercise {name!r}{hint}")
    return EXERCISES[name]
