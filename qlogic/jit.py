"""Hot loops, compiled by numba only once that pays.

Loading numba takes a third of a second and a first compile takes several, so a kernel runs as
plain Python until the process has given it enough work. Both ways run the same source. Kernels
allocate nothing, which lets numba leave out reference counting.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from qlogic.errors import OutOfTimeError
from qlogic.progress import within_limit

__all__ = ["Kernel", "inline", "subroutine"]

# About a second of interpreted work, where one unit is one array element handled.
INTERPRETED_WORK = 150_000

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS = {"_nrt": False, "error_model": "numpy"}

_is_inlined: dict[Callable[..., Any], bool] = {}  # of each subroutine
_registered: set[Callable[..., Any]] = set()
_loading = threading.Lock()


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
        self._compiled: Callable[P, R] | None = None
        self.__doc__ = function.__doc__

    def sized(self, work: int) -> Callable[P, R]:
        self._work += work
        if self._work <= INTERPRETED_WORK:
            return self._interpreted
        return self._compiled or within_limit(self._load)

    def _interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            return self._function(*args, **kwargs)

    def _load(self) -> Callable[P, R]:
        """numba's version, which compiles when it is first called with each type of arguments."""
        import numba
        from numba.extending import register_jitable

        from qlogic.kernel_cache import attach_cache

        with _loading:
            if self._compiled is None:
                subroutines = _is_inlined.copy()
                for function in subroutines.keys() - _registered:
                    register_jitable(forceinline=subroutines[function], **_OPTIONS)(function)
                    _registered.add(function)
                compiled = numba.njit(nogil=True, **_OPTIONS)(self._function)
                if compiled is not self._function:  # as it is under NUMBA_DISABLE_JIT
                    attach_cache(compiled, subroutines)
                    compiled.compile = functools.partial(_compile_in_time, compiled.compile)
                self._compiled = compiled
            return self._compiled


def _compile_in_time(compile_for: Callable[[Any], R], signature: Any) -> R:
    """If time runs out, the compiler goes on while the process lasts, and fills the cache."""
    try:
        return within_limit(functools.partial(compile_for, signature))
    except OutOfTimeError as error:
        error.add_note(
            "note: qlogic was loading or compiling its inner loops. Compiling takes some seconds, "
            "once: after a run with no time limit, they come from the cache"
        )
        raise
