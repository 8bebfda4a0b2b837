"""Hot loops, compiled by numba only once that pays.

Opening the cache takes some hundredths of a second and compiling takes seconds, so kernels run as
plain Python until the process has given them enough work. Both ways run the same source.
A kernel takes numbers, arrays, records, bytes and tuples of these, and returns nothing, a
number or a tuple of numbers. It allocates nothing, so its code runs without numba.
"""

import functools
import importlib
import inspect
import marshal
import os
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import OutOfTimeError
from qlogic.machine_code import Kind, Linked, MachineCode, flatten
from qlogic.progress import seconds_left, within_limit

if TYPE_CHECKING:
    from qlogic.disk_cache import CacheFile

__all__ = ["Kernel", "inline", "subroutine"]

# What the interpreter does in about a second, where one unit is one array element handled.
WORK_PER_SECOND = 150_000
# A kernel is compiled for a call with more work than this.
INTERPRETED_WORK = WORK_PER_SECOND
# It is also compiled once smaller calls have taken this many times as long.
PATIENCE = 3
# Up to this share of that work, a call is small: by itself it is not worth loading a kernel for.
LOADING_SHARE = 0.02
# Larger calls are felt once they have taken so many seconds, and this share of the process's time.
FELT_SECONDS, FELT_SHARE = 0.08, 0.25
# Calls of any size are felt once all kernels have taken so many seconds, and theirs this share.
LONG_SECONDS, LONG_SHARE = 1.0, 0.02
# What an earlier process felt too is likely to recur, and is compiled.
# But not within a time limit that is nearer than this, since this run could do without.
AMPLE_SECONDS = 60.0

P = ParamSpec("P")
R = TypeVar("R")

_IS_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")
_is_inlined: dict[Callable[..., Any], bool] = {}  # of each subroutine
_interpreted_seconds = 0.0  # of all kernels


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. It stays an ordinary Python function."""
    _is_inlined[function] = False
    return function


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a subroutine that is called so often that the call itself would show."""
    _is_inlined[function] = True
    return function


class Kernel(Generic[P, R]):
    """Decorates a hot loop. `kernel.sized(work)` is the version to call for that much work."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._variants: dict[Kind, _Variant[R]] = {}
        self.__doc__ = function.__doc__

    def sized(self, work: int) -> Callable[P, R]:
        return functools.partial(self._run, work)

    def _run(self, work: float, /, *args: Any, **kwargs: Any) -> R:
        small = LOADING_SHARE * INTERPRETED_WORK
        if work + _interpreted_seconds * WORK_PER_SECOND <= small or _IS_DISABLED:
            return _interpret(self._function, *args, **kwargs)[0]
        if kwargs or len(args) != self._function.__code__.co_argcount:
            bound = inspect.signature(self._function).bind(*args, **kwargs)
            bound.apply_defaults()
            args = tuple(bound.arguments.values())
        leaves: list[Any] = []
        kind = flatten(args, leaves)
        if (variant := self._variants.get(kind)) is None:
            variant = self._variants.setdefault(kind, _Variant(self._function, kind))
        if variant.linked is None and variant.is_worth_compiling(work):
            variant.compile_in_time()
        return variant.linked(leaves) if variant.linked else variant.interpret(args, work > small)


def _interpret(function: Callable[..., R], /, *args: Any, **kwargs: Any) -> tuple[R, float]:
    """The result, and the seconds that it took."""
    global _interpreted_seconds
    start = time.thread_time()
    with np.errstate(over="ignore"):  # hashes wrap around on purpose
        result = function(*args, **kwargs)
    _interpreted_seconds += (seconds := time.thread_time() - start)
    return result, seconds


class _Variant(Generic[R]):
    """A kernel for one kind of arguments. It is `linked` once its code has been loaded or made."""

    def __init__(self, function: Callable[..., R], kind: Kind) -> None:
        self._function, self._kind, self._compiling = function, kind, threading.Lock()
        self._seconds = self._seconds_on_large = 0.0  # spent on interpreting it
        self.linked: Callable[[list[Any]], R] | None = None
        self._recurs = functools.cache(self._load().ask_for)

    def _load(self) -> "CacheFile":
        """Link the code if it is in the cache, and return its place there."""
        from qlogic.kernel_cache import cache_file

        file = cache_file(self._function, self._kind, _is_inlined)
        if self.linked is None and (kept := file.load()):  # linked code may be running
            self.linked = Linked(MachineCode(*marshal.loads(kept)))
        return file

    def is_worth_compiling(self, work: float) -> bool:
        return max(work, self._seconds * WORK_PER_SECOND / PATIENCE) > INTERPRETED_WORK

    def interpret(self, args: tuple[Any, ...], is_large: bool) -> R:
        result, seconds = _interpret(self._function, *args)
        self._seconds += seconds
        self._seconds_on_large += seconds if is_large else 0
        if self._is_felt() and self._recurs() and seconds_left() > AMPLE_SECONDS:
            self.compile_in_time()
        return result

    def _is_felt(self) -> bool:
        least = max(FELT_SECONDS, FELT_SHARE * time.process_time())
        adds_up = _interpreted_seconds > LONG_SECONDS and self._seconds > LONG_SHARE * LONG_SECONDS
        return self._seconds_on_large > least or adds_up

    def compile_in_time(self) -> None:
        """If time runs out, the compiler goes on while the process lasts, and fills the cache."""
        try:
            within_limit(self._compile)
        except OutOfTimeError as error:
            error.add_note(
                "note: qlogic was compiling its inner loops. That takes some seconds, once: "
                "after a run with no time limit, they come from the cache"
            )
            raise

    def _compile(self) -> None:
        from qlogic.kernel_cache import subroutines_are_unchanged

        with self._compiling, collector_paused():
            # Asked anew: the source may have changed, or another process may have compiled it.
            file = self._load()
            if self.linked or importlib.import_module("numba").config.DISABLE_JIT:
                return
            from qlogic.compiler import compile_kernel

            subroutines = _is_inlined.copy()
            code = compile_kernel(self._function, self._kind, subroutines)
            if subroutines_are_unchanged(self._function, subroutines):
                file.save(marshal.dumps(tuple(code)))
            self.linked = Linked(code)
