"""Hot loops, compiled by numba only once that pays.

Loading numba takes a third of a second and a first compile takes several, so a kernel runs as
plain Python until the process has given it enough work. Both ways run the same source. Kernels
allocate nothing, which lets numba leave out reference counting.
"""

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

__all__ = ["Kernel", "inline", "subroutine"]

# About a second of interpreted work, where one unit is one array element handled.
INTERPRETED_WORK = 150_000

P = ParamSpec("P")
R = TypeVar("R")

_unregistered: list[tuple[Callable[..., Any], bool]] = []


def subroutine(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. It stays an ordinary Python function."""
    _unregistered.append((function, False))
    return function


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a subroutine that is called so often that the call itself would show."""
    _unregistered.append((function, True))
    return function


class Kernel(Generic[P, R]):
    """Decorates a hot loop. `kernel.sized(work)` is the version to call for that much work."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._work = 0
        self.__doc__ = function.__doc__

    def sized(self, work: int) -> Callable[P, R]:
        self._work += work
        return self._compiled if self._work > INTERPRETED_WORK else self._interpreted

    def _interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):  # hashes wrap around on purpose
            return self._function(*args, **kwargs)

    @functools.cached_property
    def _compiled(self) -> Callable[P, R]:
        import numba
        from numba.extending import register_jitable

        options = {"_nrt": False, "error_model": "numpy"}
        while _unregistered:
            function, inlined = _unregistered.pop()
            register_jitable(forceinline=inlined, **options)(function)
        compiled: Callable[P, R]
        try:
            compiled = numba.njit(cache=True, nogil=True, **options)(self._function)
        except RuntimeError:  # no folder that numba could keep its cache in is writable
            compiled = numba.njit(nogil=True, **options)(self._function)
        return compiled
