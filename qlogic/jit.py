"""Hot loops, compiled by numba only once that pays.

Loading a kernel from the cache takes some hundredths of a second and compiling it takes seconds,
so it runs as plain Python until the process has given it enough work. Both ways run the same
source. A kernel takes numbers, arrays, records, bytes and tuples of these, and returns nothing, a
number or a tuple of numbers. It allocates nothing, so its code runs without numba.
"""

import functools
import inspect
import marshal
import os
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import OutOfTimeError
from qlogic.machine_code import Kind, Linked, MachineCode, flatten
from qlogic.progress import seconds_left, within_limit

__all__ = ["Kernel", "inline", "subroutine"]

# What the interpreter does in about a second, where one unit is one array element handled.
WORK_PER_SECOND = 150_000
# A kernel is compiled once the work at hand, with the time spent on it so far, is more than this.
INTERPRETED_WORK = WORK_PER_SECOND
# After this share of it, a kernel is loaded if it is in the cache.
LOADING_SHARE = 0.02
# After this share, it is compiled if an earlier process got as far: such work is likely to recur.
RECURRING_SHARE = 0.06
# But not within a time limit that is nearer than this, since this run could do without.
AMPLE_SECONDS = 60.0

P = ParamSpec("P")
R = TypeVar("R")

_IS_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")
_is_inlined: dict[Callable[..., Any], bool] = {}  # of each subroutine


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
        self._seconds = 0.0  # spent on interpreting it
        self._variants: dict[Kind, _Variant] = {}
        self.__doc__ = function.__doc__

    def sized(self, work: int) -> Callable[P, R]:
        return functools.partial(self._run, work)

    def _run(self, work: float, /, *args: Any, **kwargs: Any) -> R:
        work += self._seconds * WORK_PER_SECOND
        if work <= LOADING_SHARE * INTERPRETED_WORK or _IS_DISABLED:
            return self._interpret(*args, **kwargs)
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
        result: R = variant.linked(leaves) if variant.linked else self._interpret(*args)
        return result

    def _interpret(self, *args: Any, **kwargs: Any) -> R:
        start = time.thread_time()
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            result = self._function(*args, **kwargs)
        self._seconds += time.thread_time() - start
        return result


class _Variant:
    """A kernel for one kind of arguments. It is `linked` once its code has been loaded or made."""

    def __init__(self, function: Callable[..., Any], kind: Kind) -> None:
        from qlogic.kernel_cache import cache_file

        self._function, self._kind, self._compiling = function, kind, threading.Lock()
        self._file = cache_file(function, kind, _is_inlined)
        self._recurs = functools.cache(self._file.ask_for)
        kept = self._file.load()
        self.linked = Linked(MachineCode(*marshal.loads(kept))) if kept else None

    def is_worth_compiling(self, work: float) -> bool:
        if work > INTERPRETED_WORK:
            return True
        is_felt = work > RECURRING_SHARE * INTERPRETED_WORK
        return is_felt and self._recurs() and seconds_left() > AMPLE_SECONDS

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
        with self._compiling, collector_paused():
            if self.linked is None:
                from qlogic.compiler import compile_kernel

                code = compile_kernel(self._function, self._kind, _is_inlined.copy())
                self._file.save(marshal.dumps(tuple(code)))
                self.linked = Linked(code)
