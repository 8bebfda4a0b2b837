"""Keeps compiled kernels on disk, under a fingerprint of all that they were compiled from."""

import contextlib
import dis
import enum
import functools
import hashlib
import importlib.util
import marshal
import os
import pkgutil
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from qlogic.machine_code import Kind, MachineCode, processor

__all__ = ["CacheFile", "fingerprint"]

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}  # for which their versions stand
_SETTINGS = "BOUNDSCHECK", "CPU_FEATURES", "CPU_NAME", "ENABLE_AVX", "OPT"  # of numba

Subroutines = Mapping[Callable[..., Any], object]  # each with its options for the compiler


class CacheFile:
    """The place of a kernel's code for one kind of arguments, on this processor.

    A file that fails its checksum is damaged or out of date, and is never run.
    """

    def __init__(self, kernel: Callable[..., Any], kind: Kind, subroutines: Subroutines) -> None:
        variant = _digest(repr((_spelled(kind), processor(), sys.version_info[:2])).encode())
        name = f"{kernel.__module__}.{kernel.__name__}-{variant[:16]}.kernel"
        self._paths = [folder / name for folder in _folders(kernel)]
        self._stamp = repr((variant, _compiler(), fingerprint(kernel, subroutines))).encode()

    def load(self) -> MachineCode | None:
        for path in self._paths:
            with contextlib.suppress(OSError):
                checksum, _, packed = path.read_bytes().partition(b"\n")
                if checksum == self._checksum(packed):
                    return MachineCode(*marshal.loads(packed))
        return None

    def save(self, code: MachineCode) -> None:
        """Write to the first folder that takes it, if any does."""
        packed = marshal.dumps(tuple(code))
        for path in self._paths:
            draft = path.with_suffix(f".{os.urandom(8).hex()}.part")
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    draft.write_bytes(self._checksum(packed) + b"\n" + packed)
                    draft.replace(path)
                    return
                finally:
                    draft.unlink(missing_ok=True)

    def ask_for(self) -> bool:
        """Leave an empty file as a sign that the code was wanted. Was it wanted before?"""
        for path in self._paths:
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                if os.access(path.parent, os.W_OK):
                    was_wanted = path.exists()
                    path.touch()
                    return was_wanted
        return False

    def _checksum(self, packed: bytes) -> bytes:
        return _digest(self._stamp + packed).encode()


def _folders(kernel: Callable[..., Any]) -> list[Path]:
    """Where numba would keep its own files: as it is told, beside the source, or for the user."""
    source = Path(kernel.__code__.co_filename).parent
    own = f"qlogic-{_digest(os.fsencode(source))[:16]}"  # installations may share a folder
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, own)]
    users = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folders = source / "__pycache__", Path(users, "numba", own)
    return [folder for folder in folders if folder.is_absolute()]


@functools.cache
def _compiler() -> object:
    """What makes the code, as far as that can be told without importing numba."""
    numba = importlib.util.find_spec("numba")
    if numba is None or numba.origin is None:
        raise ModuleNotFoundError("No module named 'numba'")
    sources = [pkgutil.get_data("qlogic", name) for name in ("compiler.py", "machine_code.py")]
    sources.append(Path(numba.origin).with_name("_version.py").read_bytes())
    settings = [os.environ.get(f"NUMBA_{name}") for name in _SETTINGS]
    return _digest(b"".join(filter(None, sources))), np.__version__, sys.version, settings


def _spelled(kind: Any) -> object:
    """A kind with the names of its fields, which are compiled into positions."""
    if isinstance(kind, tuple):
        return list(map(_spelled, kind))
    if isinstance(kind, type):
        return kind.__name__, getattr(kind, "_fields", None)
    return kind.descr if isinstance(kind, np.dtype) else kind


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
