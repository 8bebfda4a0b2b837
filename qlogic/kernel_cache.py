"""Keeps compiled kernels on disk, under a fingerprint of all that they were compiled from.

numba chooses the folder and packs the machine code. Its own files are not used, since they go by
the kernel's source file alone, and a damaged one is an error, or is run.
"""

import contextlib
import dis
import enum
import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.runtime import rtsys

__all__ = ["attach_cache", "fingerprint"]

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}  # for which their versions stand

Subroutines = Mapping[Callable[..., Any], object]  # each with its options for the compiler


def attach_cache(dispatcher: Any, subroutines: Subroutines) -> None:
    """Cache what numba compiles of a kernel, if there is any folder that can be written to."""
    with contextlib.suppress(OSError, RuntimeError):
        dispatcher._cache = _Cache(dispatcher, subroutines)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, dispatcher: Any, subroutines: Subroutines) -> None:
        function = dispatcher.py_func
        super().__init__(function)
        versions = numba.__version__, np.__version__, sys.version
        options = sorted(dispatcher.targetoptions.items())
        stamp = repr((versions, options, fingerprint(function, subroutines)))
        name = f"{function.__module__}.{function.__name__}"
        self._cache_file = _Files(Path(self.cache_path), name, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that its compiler knows, which loading does not need.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


class _Files:
    """A file for each signature of a kernel. One that fails its checksum counts as missing."""

    def __init__(self, folder: Path, name: str, stamp: str) -> None:
        self._folder, self._name, self._stamp = folder, name, stamp

    def load(self, key: Any) -> Any:
        with contextlib.suppress(OSError, ImportError, AttributeError):  # or a class has moved
            checksum, _, packed = self._path(key).read_bytes().partition(b"\n")
            if checksum == self._checksum(packed):
                return pickle.loads(packed)
        return None

    def save(self, key: Any, compiled: Any) -> None:
        path, packed = self._path(key), serialize.dumps(compiled)
        draft = path.with_suffix(f".{uuid.uuid4().hex}.part")
        try:
            draft.write_bytes(self._checksum(packed) + b"\n" + packed)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        argument_types, processor, _ = key
        variant = repr((list(map(_layout, argument_types)), processor, sys.version_info[:2]))
        return self._folder / f"{self._name}-{_digest(variant.encode())[:16]}.nbc"

    def _checksum(self, packed: bytes) -> bytes:
        return _digest(self._stamp.encode() + packed).encode()


def _layout(kind: Any) -> object:
    """A numba type with the names of its fields, which are compiled into positions."""
    members = [_layout(member) for member in getattr(kind, "types", ())]
    return str(kind), getattr(kind, "fields", ()), members


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(kernel: Callable[..., Any], subroutines: Subroutines) -> str:
    """A hash of a kernel's code, of the subroutines that it reaches, and of what all these read.

    It is taken from the loaded code, so comments and line numbers do not count, and neither does
    a file that has been changed since it was imported.
    """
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
                return str(value.dtype), value.shape, _digest(value.tobytes())
            case tuple() | list():
                return getattr(value, "_fields", ()), [describe(item, names) for item in value]
            case frozenset():
                return sorted(map(repr, value))
            case _ if callable(value):
                return getattr(value, "__module__", ""), getattr(value, "__name__", repr(value))
        return repr(value)

    descriptions = []
    for function in reached:  # it grows meanwhile
        code, namespace = function.__code__, function.__globals__
        read = [(name, namespace[name]) for name in _names(code, {"GLOBAL"}) if name in namespace]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = code, function.__defaults__, enclosed, read
        descriptions.append(describe(parts, list(_names(code, {"ATTR", "METHOD"}))))
    return _digest(repr(descriptions).encode())


def _names(code: CodeType, kinds: set[str]) -> dict[str, None]:
    """The names that some code loads as these kinds, also in its inner functions, in order."""
    steps = dis.get_instructions(code)
    names = dict.fromkeys(s.argval for s in steps if s.opname.removeprefix("LOAD_") in kinds)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            names |= _names(constant, kinds)
    return names
