"""Runs a compiled kernel, without numba: llvmlite links its code, and ctypes calls it.

The code gets its arguments as a list of numpy arrays, the leaves. All else about them, such as the
tuples that hold them, is their kind, and is compiled in.
"""

import ctypes
import functools
import pickle
import struct
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

__all__ = ["ENTRY", "Kind", "Linked", "MachineCode", "flatten", "processor"]

ENTRY = "entry"
_NUMBERS = int, float, np.number, np.bool_

# None; a scalar's dtype; an array's (dtype, axes, whether contiguous); a tuple's (class, *kinds).
Kind = Hashable


class MachineCode(NamedTuple):
    objects: list[bytes]  # object files, of which one defines `ENTRY`
    imports: list[str]  # the symbols that they need from the process
    results: str  # how the entry writes the result's numbers, as a format of `struct`
    returns_tuple: bool


class _Raised(ctypes.Structure):
    """How numba reports an exception: its class, arguments and place, pickled."""

    _fields_ = ("pickled", ctypes.c_void_p), ("size", ctypes.c_int32)


_Entry = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)  # releases the GIL


def flatten(values: tuple[Any, ...], leaves: list[Any]) -> Kind:
    """The kind of a tuple. Its leaves are appended, and share its memory."""
    kind: list[Kind] = [type(values)]
    for value in values:
        if isinstance(value, ndarray):
            leaves.append(value)
            kind.append((value.dtype, value.ndim, value.flags.c_contiguous))
        elif isinstance(value, tuple):
            kind.append(flatten(value, leaves))
        elif isinstance(value, _NUMBERS):
            leaves.append(leaf := np.asarray(value))
            kind.append(leaf.dtype)
        elif isinstance(value, np.void):
            leaves.append(np.frombuffer(value, np.uint8))
            kind.append(value.dtype)
        elif isinstance(value, bytes):
            leaves.append(leaf := np.frombuffer(value, np.uint8))
            kind.append((leaf.dtype, 1, True))
        elif value is None:
            kind.append(None)
        else:
            raise TypeError(f"a kernel cannot take a {type(value).__name__}")
    return tuple(kind)


class Linked:
    """Machine code in this process's memory. Call it with the leaves of its arguments."""

    def __init__(self, code: MachineCode) -> None:
        from llvmlite import binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        # An engine for each kernel, since numba's names are unique only within one process.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        if not all(map(llvm.address_of_symbol, code.imports)):
            from numba.core.registry import cpu_target

            cpu_target.target_context.refresh()  # declares numba's helper functions
        if missing := [name for name in code.imports if not llvm.address_of_symbol(name)]:
            raise ImportError(f"a kernel needs {missing}")  # LLVM would abort
        for data in code.objects:
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(data))
        self._engine.finalize_object()
        self._entry = _Entry(self._engine.get_function_address(ENTRY))
        self._results, self._returns_tuple = struct.Struct(code.results), code.returns_tuple
        self._buffer = ctypes.c_char * self._results.size

    def __call__(self, leaves: list[Any]) -> Any:
        written = self._buffer()
        if address := self._entry(struct.pack(f"{len(leaves)}P", *map(id, leaves)), written):
            raised = _Raised.from_address(address)
            error, arguments, _ = pickle.loads(ctypes.string_at(raised.pickled, raised.size))
            raise error(*arguments or ())
        results = self._results.unpack(written)
        return results if self._returns_tuple else next(iter(results), None)


@functools.cache
def processor() -> tuple[str, ...]:
    """What decides whether this machine can run some code."""
    from llvmlite import binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system, and numba then uses none
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features
