"""Calls clingo, and reads its answer sets into plain Python values."""

import contextlib
import functools
import signal
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from qlogic.errors import SelfCheckError

if TYPE_CHECKING:
    import clingo

__all__ = ["AnswerSet", "Engine"]

# The sorted argument tuples of each shown predicate. One without atoms gives an empty list.
AnswerSet = dict[str, list[tuple[Any, ...]]]


class Engine:
    """clingo itself, in whichever process this is."""

    _control: "clingo.Control"

    def __init__(self) -> None:
        self._messages: list[str] = []

    def call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        try:
            with _interrupt_deferred():
                return getattr(self, method)(*arguments)
        except RuntimeError as error:
            cause = " ".join([str(error), *self._messages])
            raise SelfCheckError(f"clingo failed: {cause}") from error

    def start(self, text: str, options: list[str]) -> None:
        import clingo

        messages = self._messages = []
        self._control = clingo.Control(
            ["--warn=none", *options], lambda _, message: messages.append(message)
        )
        self._control.add("base", [], text)
        self._control.ground([("base", [])])

    def solve(self) -> AnswerSet | None:
        with self._control.solve(yield_=True) as models:
            found = [model.symbols(shown=True) for model in models]
        return _answer_set(found[-1]) if found else None

    def literals(self, atoms: list[str]) -> list[int]:
        import clingo

        known: Any = self._control.symbolic_atoms
        return [known[clingo.parse_term(atom)].literal for atom in atoms]

    def satisfiable(self, assumptions: list[int]) -> bool | None:
        return self._control.solve(assumptions).satisfiable

    def ground_rules(self) -> float:
        return float(self._control.statistics["problem"]["lp"]["rules"])

    def release(self) -> None:
        with _interrupt_deferred():
            vars(self).pop("_control", None)

    abort = release


@contextlib.contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends.

    Raised in one of clingo's callbacks it would end the process, and in its finalizer be lost.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            handler(signal.SIGINT, None)


class _AnswerSet(defaultdict[str, list[tuple[Any, ...]]]):
    __repr__ = dict.__repr__


def _answer_set(symbols: "Iterable[clingo.Symbol]") -> AnswerSet:
    atoms = _AnswerSet(list)
    for symbol in sorted(symbols):
        name, arguments = _read_atom(symbol)
        atoms[name].append(arguments)
    return atoms


@functools.lru_cache(maxsize=2**16)
def _read_atom(symbol: "clingo.Symbol") -> tuple[str, tuple[Any, ...]]:
    return symbol.name, tuple(map(_read_term, symbol.arguments))


def _read_term(symbol: "clingo.Symbol") -> Any:
    """An integer, a name, a tuple, or for f(x, y) the tuple ("f", x, y)."""
    kind = symbol.type.name
    if kind != "Function":
        return symbol.number if kind == "Number" else str(symbol)
    name, arguments = _read_atom(symbol)
    if not name:
        return arguments
    return (name, *arguments) if arguments else name
