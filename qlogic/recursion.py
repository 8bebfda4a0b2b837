"""Recursion on a stack of our own, since formulas and plays can be a million deep."""

from collections.abc import Callable, Generator, Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

from qlogic.progress import checkpoint

__all__ = ["Nested", "dependencies", "drive", "run"]

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")
Result = TypeVar("Result")

# A computation that yields other such computations, and is sent their results.
Nested: TypeAlias = Generator[Any, Any, Result]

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
                if len(stack) % _STEPS_PER_CHECKPOINT == 0:
                    checkpoint()


def run(computation: Nested[Result]) -> Result:
    """Run a computation that yields the computations that it calls. Nothing is remembered."""
    stack: list[Nested[Any]] = [computation]
    answer: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(answer))
            answer = None
        except StopIteration as finished:
            answer = finished.value
            stack.pop()
    result: Result = answer
    return result


def dependencies(
    root: Question, parts: Callable[[Question], Sequence[Question]]
) -> dict[Question, Sequence[Question]]:
    """The root and all that it is made of, each with its parts and after them. None may be its own.

    >>> list(dependencies(12, lambda n: [n // p for p in (2, 3) if n % p == 0]))
    [1, 3, 2, 6, 4, 12]
    """
    done: dict[Question, Sequence[Question]] = {}
    stack = [(root, below := parts(root), iter(below))]
    while stack:
        for part in stack[-1][2]:
            if part not in done:
                stack.append((part, below := parts(part), iter(below)))
                break
        else:
            item, below, _ = stack.pop()
            done[item] = below
    return done
