"""Solves a program with its facts."""

import functools
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any, Self

from qlogic.asp.child import Child
from qlogic.asp.engine import AnswerSet, Engine
from qlogic.asp.facts import Fact, write_facts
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
    """A ground program.

    `options` are clingo's, such as "--const=n=3". With `brief`, the caller vouches that all the
    work takes a fraction of a second: it is then done in this process, and cannot be stopped.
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

    def solve(self) -> AnswerSet | None:
        """One answer set, an optimal one if the program minimizes; None if there is none."""
        found: AnswerSet | None = self._ask("solve")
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
