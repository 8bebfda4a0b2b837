"""Hot loops, compiled by numba only once that pays.

Loading a kernel from the cache takes some hundredths of a second and compiling it takes seconds,
so it runs as plain Python until the process has given it enough work. Both ways run the same
source. A kernel takes numbers, arrays, records, bytes and tuples of these, and returns nothing, a
number or a tuple of numbers. It allocates nothing, so its code runs without numba.
"""

import functools
import inspect
import os
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from qlogic.collector import collector_paused
from qlogic.errors import OutOfTimeError
from qlogic.machine_code import Kind, Linked, flatten
from qlogic.progress import seconds_left, within_limit

__all__ = ["Kernel", "inline", "subroutine"]

# About a second of interpreted work, where one unit is one array element handled. A kernel is
# compiled after this much.
INTERPRETED_WORK = 150_000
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
        self._work = 0
        self._variants: dict[Kind, _Variant] = {}
        self.__doc__ = function.__doc__

    def sized(self, work: int) -> Callable[P, R]:
        self._work += work
        if self._work <= LOADING_SHARE * INTERPRETED_WORK or _IS_DISABLED:
            return self._interpreted
        return self._fastest

    def _interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            return self._function(*args, **kwargs)

    def _fastest(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if kwargs or len(args) != self._function.__code__.co_argcount:
            bound = inspect.signature(self._function).bind(*args, **kwargs)
            bound.apply_defaults()
            return self._fastest(*bound.args, **bound.kwargs)
        leaves: list[Any] = []
        kind = flatten(args, leaves)
        if (variant := self._variants.get(kind)) is None:
            variant = self._variants.setdefault(kind, _Variant(self._function, kind))
        if variant.linked is None and variant.is_worth_compiling(self._work):
            variant.compile_in_time()
        result: R = variant.linked(leaves) if variant.linked else self._interpreted(*args, **kwargs)
        return result


class _Variant:
    """A kernel for one kind of arguments. It is `linked` once its code has been loaded or made."""

    def __init__(self, function: Callable[..., Any], kind: Kind) -> None:
        from qlogic.kernel_cache import CacheFile

        self._function, self._kind, self._compiling = function, kind, threading.Lock()
        self._file = CacheFile(function, kind, _is_inlined)
        self._recurs = functools.cache(self._file.ask_for)
        self.linked = Linked(code) if (code := self._file.load()) else None

    def is_worth_compiling(self, work: int) -> bool:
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
                self._file.save(code)
                self.linked = Linked(code)
