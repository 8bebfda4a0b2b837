"""One grounding for many small instances."""

import threading
import weakref
from collections.abc import Iterable

from qlogic.asp.engine import Engine
from qlogic.asp.facts import Fact, write_facts
from qlogic.progress import checkpoint

__all__ = ["OpenProgram"]

_MOST_CONFLICTS = 2000


class OpenProgram:
    """A program with its `facts`, ground once for whichever of the `possible` facts are added.

    It lives in this process, so the caller vouches that grounding takes a fraction of a second.

    >>> program = OpenProgram(":- on(X), on(X+1).", [], [("on", 1), ("on", 2), ("on", 3)])
    >>> program.admits([("on", 1), ("on", 3)]), program.admits([("on", 1), ("on", 2)])
    (True, False)
    """

    def __init__(self, program: str, facts: Iterable[Fact], possible: Iterable[Fact]) -> None:
        self._place = {fact: i for i, fact in enumerate(dict.fromkeys(possible))}
        self._engine, self._lock = Engine(), threading.Lock()
        weakref.finalize(self, self._engine.release)  # at exit, while clingo is still loaded
        atoms = write_facts(self._place).replace(".", "").split()
        text = f"{write_facts(facts)}\n{{ {';'.join(atoms)} }}.\n{program}"
        # Or each instance would leave its learned clauses behind, and slow the next ones.
        options = [f"--solve-limit={_MOST_CONFLICTS}", "--forget-on-step=lemmas"]
        self._engine.call("start", (text, options))
        literals = self._engine.call("literals", (atoms,))
        self._all_false = [-literal for literal in literals]

    def admits(self, facts: Iterable[Fact]) -> bool | None:
        """Whether there is an answer set with just these facts added; None if that is hard."""
        checkpoint()
        assumptions = self._all_false.copy()
        for i in map(self._place.__getitem__, facts):
            assumptions[i] = -self._all_false[i]
        with self._lock:
            found: bool | None = self._engine.call("satisfiable", (assumptions,))
        return found
