"""Solves a program with its facts, once or step by step."""

import functools
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any, Self

from qlogic.asp.child import Child
from qlogic.asp.engine import AnswerSet, Engine
from qlogic.asp.facts import Fact, write_atom, write_facts
from qlogic.progress import checkpoint

__all__ = ["Solver", "encoding", "solve"]


@functools.cache
def encoding(package: str, *names: str) -> str:
    """The text of a package's .lp files, one after the other."""
    folder = resources.files(package)
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def solve(
    program: str, facts: Iterable[Fact] = (), options: Sequence[str] = (), *, brief: bool = False
) -> AnswerSet | None:
    """One answer set, an optimal one if the program minimizes; None if there is none."""
    with Solver(program, facts, options, brief=brief) as solver:
        return solver.solve()


class Solver:
    """A program whose base part is ground, to be solved and extended any number of times.

    `options` are clingo's, such as "--const=n=3". With `brief`, the caller vouches that all the
    work takes a fraction of a second: it is then done in this process, and cannot be stopped.

    >>> program = "#program step(n). #external ask(n). big(n) :- n > 1. :- ask(n), not big(n)."
    >>> with Solver(program) as solver:
    ...     for n in (1, 2):
    ...         solver.ground("step", n)
    ...         solver.assign(("ask", n), True)
    ...         print(n, solver.solve() is not None)
    ...         solver.assign(("ask", n), None)
    1 False
    2 True
    """

    def __init__(
        self,
        program: str,
        facts: Iterable[Fact] = (),
        options: Sequence[str] = (),
        *,
        brief: bool = False,
    ) -> None:
        text = f"{write_facts(facts)}\n{program}"
        self._engine: Engine | Child = Engine() if brief else Child.take()
        self._ask("start", text, list(options))

    def add(self, facts: Iterable[Fact]) -> None:
        """Add facts, which the parts that are ground from now on can use."""
        self._ask("add", write_facts(facts))

    def ground(self, part: str, *parameters: Any) -> None:
        """Ground a `#program` part."""
        self._ask("ground", write_atom((part, *parameters)))

    def assign(self, external: Fact, value: bool | None) -> None:
        """Set an `#external` atom, or with None make it false for good."""
        self._ask("assign", write_atom(external), value)

    def solve(self) -> AnswerSet | None:
        """One answer set, an optimal one if the program minimizes; None if there is none."""
        found: list[AnswerSet] = self._ask("solve", -1)
        return found[-1] if found else None

    def solve_all(self, most: int = 0) -> list[AnswerSet]:
        """Every answer set, or the first `most`."""
        found: list[AnswerSet] = self._ask("solve", most)
        return found

    def ground_rules(self) -> int:
        """The size of the ground program that was last solved."""
        return int(self._ask("ground_rules"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.release()

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            checkpoint()
            return self._engine.call(method, arguments)
        except BaseException:
            self._engine.abort()
            raise
