"""Recursion on a stack of our own, since formulas and plays can be a million deep."""

from collections.abc import Callable, Generator, Hashable
from typing import Any, TypeVar

from qlogic.progress import checkpoint

__all__ = ["drive"]

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")
Result = TypeVar("Result")

_STEPS_PER_CHECKPOINT = 64


def drive(
    computation: Generator[Question, Answer, Result],
    answering: Callable[[Question], Generator[Question, Answer, Answer]],
    known: dict[Question, Answer],
) -> Result:
    """Run a computation that yields questions and is sent their answers.

    A question that is not `known` is answered by running `answering(question)` in the same way,
    and is known from then on. No answer may be None.

    >>> def fibonacci(n):
    ...     return n if n < 2 else (yield n - 1) + (yield n - 2)
    >>> drive(fibonacci(50), fibonacci, {})
    12586269025
    """
    stack: list[tuple[Any, Generator[Question, Any, Any]]] = [(None, computation)]
    answer: Any = None
    while True:
        question, running = stack[-1]
        try:
            asked = running.send(answer)
        except StopIteration as finished:
            answer = finished.value
            stack.pop()
            if not stack:
                result: Result = answer
                return result
            known[question] = answer
            if len(known) % _STEPS_PER_CHECKPOINT == 0:
                checkpoint()
        else:
            if (answer := known.get(asked)) is None:
                stack.append((asked, answering(asked)))
