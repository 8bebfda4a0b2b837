"""Says where a compiled kernel is kept, under a fingerprint of all that it was compiled from."""

import enum
import functools
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from qlogic.disk_cache import CacheFile, digest
from qlogic.machine_code import Kind, processor

__all__ = ["cache_file", "fingerprint", "subroutines_are_unchanged"]

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}  # for which their versions stand
_SETTINGS = "BOUNDSCHECK", "CPU_FEATURES", "CPU_NAME", "ENABLE_AVX", "OPT"  # of numba

Subroutines = Mapping[Callable[..., Any], object]  # each with its options for the compiler

_first_compiled: dict[Callable[..., Any], str] = {}  # the fingerprint of each subroutine


def cache_file(kernel: Callable[..., Any], kind: Kind, subroutines: Subroutines) -> CacheFile:
    """The place of a kernel's code for one kind of arguments, on this processor."""
    variant = digest(repr((_spelled(kind), processor(), sys.version_info[:2])).encode())
    name = f"{kernel.__module__}.{kernel.__name__}-{variant[:16]}.kernel"
    stamp = variant, _compiler(), fingerprint(kernel, subroutines)
    return CacheFile(kernel.__code__.co_filename, name, stamp)


@functools.cache
def _compiler() -> object:
    """What makes the code, as far as that can be told without importing numba."""
    numba = importlib.util.find_spec("numba")
    if numba is None or numba.origin is None:
        raise ModuleNotFoundError("No module named 'numba'")
    sources = [pkgutil.get_data("qlogic", name) for name in ("compiler.py", "machine_code.py")]
    sources.append(Path(numba.origin).with_name("_version.py").read_bytes())
    settings = [os.environ.get(f"NUMBA_{name}") for name in _SETTINGS]
    return digest(b"".join(filter(None, sources))), np.__version__, sys.version, settings


def _spelled(kind: Any) -> object:
    """A kind with the names of its fields, which are compiled into positions."""
    if isinstance(kind, tuple):
        return list(map(_spelled, kind))
    if isinstance(kind, type):
        return kind.__name__, getattr(kind, "_fields", None)
    return kind.descr if isinstance(kind, np.dtype) else kind


def fingerprint(kernel: Callable[..., Any], subroutines: Subroutines) -> str:
    """A hash of a kernel's code, of the subroutines that it reaches, and of what all these read.

    It is taken from the loaded code, so comments and line numbers do not count, and neither does
    a file that has been changed since it was imported.
    """
    return digest(repr(list(_descriptions(kernel, subroutines).values())).encode())


def subroutines_are_unchanged(kernel: Callable[..., Any], subroutines: Subroutines) -> bool:
    """Whether the subroutines of a kernel just compiled are as this process first compiled them.

    numba keeps their first code, so after a patch or a reload its result is not fit for the cache.
    """
    called = _descriptions(kernel, subroutines).keys() & subroutines.keys()
    now = {function: fingerprint(function, subroutines) for function in called}
    return now == {f: _first_compiled.setdefault(f, found) for f, found in now.items()}


def _descriptions(kernel: Callable[..., Any], subroutines: Subroutines) -> dict[Any, object]:
    """Of a kernel and of each subroutine that it reaches, the code and what that reads."""
    reached: list[Any] = [kernel]

    def describe(value: Any, names: list[str]) -> object:
        """`names` are the attributes that the code at hand may take from a module."""
        match value:
            case FunctionType() if value in subroutines:
                if value not in reached:
                    reached.append(value)
                return "subroutine", reached.index(value), subroutines[value]
            case CodeType():
                variables = value.co_argcount, value.co_varnames, value.co_names
                return value.co_code, variables, describe(value.co_consts, names)
            case ModuleType() if value.__name__.partition(".")[0] in _LIBRARIES:
                return value.__name__
            case ModuleType():
                used = [name for name in names if name in vars(value)]
                # Each name is followed once, since modules may import one another.
                return value.__name__, [
                    (name, describe(vars(value)[name], [n for n in names if n != name]))
                    for name in used
                ]
            case enum.EnumType():
                return repr(value.__members__)
            case type() if hasattr(value, "_fields"):
                return value.__name__, [vars(value).get(a) for a in ("_fields", "_field_defaults")]
            case np.ndarray():
                return str(value.dtype), value.shape, digest(value.tobytes())
            case tuple() | list():
                return getattr(value, "_fields", ()), [describe(item, names) for item in value]
            case frozenset():
                return sorted(map(repr, value))
            case _ if callable(value):
                return getattr(value, "__module__", ""), getattr(value, "__name__", repr(value))
        # No kernel reads a plain object, but an attribute may have the name of one.
        return None if repr(value) == object.__repr__(value) else repr(value)

    descriptions = {}
    for function in reached:  # it grows meanwhile
        code, namespace = function.__code__, function.__globals__
        names = _names(code)
        read = [(name, namespace[name]) for name in names if name in namespace]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = code, function.__defaults__, enclosed, read
        descriptions[function] = describe(parts, names)
    return descriptions


def _names(code: CodeType) -> list[str]:
    """The globals and attributes that some code names, also in its inner functions, in order."""
    inner = (name for c in code.co_consts if isinstance(c, CodeType) for name in _names(c))
    return list(dict.fromkeys([*code.co_names, *inner]))
