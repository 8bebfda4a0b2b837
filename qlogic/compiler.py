"""Turns a kernel into machine code that runs without numba.

numba compiles the kernel. In place of its wrapper for Python there is a small function in C's
convention, `entry(leaves, results)`, which builds the arguments from what `machine_code.flatten`
made of them. It returns null, or the exception that the kernel raised.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable
from numba.np.arrayobj import populate_array

from qlogic.machine_code import ENTRY, Kind, MachineCode

__all__ = ["compile_kernel"]

_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_POINTER, _SIZES = cgutils.voidptr_t, cgutils.intp_t.as_pointer()
# numpy's PyArrayObject: Python's header, the data, the number of axes, the shape, the strides.
_NDARRAY = ir.LiteralStructType(
    [ir.ArrayType(cgutils.int8_t, object.__basicsize__), _POINTER, cgutils.int32_t, _SIZES, _SIZES]
)

_registered: set[Callable[..., Any]] = set()


def compile_kernel(
    kernel: Callable[..., Any], kind: Kind, is_inlined: Mapping[Callable[..., Any], bool]
) -> MachineCode:
    """A kernel's code for arguments of this kind. It may call the functions in `is_inlined`."""
    with global_compiler_lock:
        for function in is_inlined.keys() - _registered:
            register_jitable(forceinline=is_inlined[function], **_OPTIONS)(function)
            _registered.add(function)
        dispatcher = numba.njit(**_OPTIONS)(kernel)
        dispatcher.compile(tuple(_numba_type(kind)))
        [compiled] = dispatcher.overloads.values()
        library = compiled.library
        if library.has_dynamic_globals:
            raise TypeError(f"{kernel.__name__} reads a global that only this process has")
        *_, (object_file, bitcode) = library.serialize_using_object_code()
        module = llvm.parse_bitcode(bitcode)
        needed = [s.name for s in (*module.functions, *module.global_variables) if s.is_declaration]
        entry = compiled.target_context.create_module(ENTRY)
        results = _write_entry(entry, compiled)
        return MachineCode(
            [object_file, library.codegen._tm.emit_object(llvm.parse_assembly(str(entry)))],
            [name for name in needed if not name.startswith("llvm.")],
            results,
            isinstance(compiled.signature.return_type, types.BaseTuple),
        )


def _numba_type(kind: Kind) -> Any:
    match kind:
        case (type() as tuple_class, *members):
            return types.BaseTuple.from_types(list(map(_numba_type, members)), tuple_class)
        case (dtype, axes, is_contiguous):
            return types.Array(numba.from_dtype(dtype), axes, "C" if is_contiguous else "A")
    return types.none if kind is None else numba.from_dtype(kind)


def _write_entry(module: Any, compiled: Any) -> str:
    """Define the entry, and return the format of its results."""
    context, signature = compiled.target_context, compiled.signature
    parameters = [_NDARRAY.as_pointer().as_pointer(), ir.IntType(64).as_pointer()]
    entry = ir.Function(module, ir.FunctionType(_POINTER, parameters), ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    leaves, slots = (_places(builder, argument) for argument in entry.args)
    arguments = [_argument(context, builder, of, leaves) for of in signature.args]
    status, result = context.call_internal_no_propagate(
        builder, compiled.fndesc, signature, arguments
    )
    with builder.if_then(status.is_error):
        builder.ret(builder.bitcast(status.excinfoptr, _POINTER))
    returned, letters = signature.return_type, []
    if isinstance(returned, types.BaseTuple):
        numbers = list(zip(returned, cgutils.unpack_tuple(builder, result), strict=True))
    else:
        numbers = [] if returned == types.none else [(returned, result)]
    for (of, value), slot in zip(numbers, slots, strict=False):
        if not isinstance(of, types.Boolean | types.Integer | types.Float):
            raise TypeError(f"a kernel cannot return {returned}")
        place = builder.bitcast(slot, context.get_data_type(of).as_pointer())
        context.pack_value(builder, of, value, place)
        dtype = np.dtype(types.unliteral(of).name)
        letters.append(f"{dtype.char}{8 - dtype.itemsize}x")
    builder.ret(_POINTER(None))
    return "".join(letters)


def _places(builder: Any, first: Any) -> Iterator[Any]:
    return (cgutils.gep(builder, first, i) for i in itertools.count())


def _argument(context: Any, builder: Any, of: Any, leaves: Iterator[Any]) -> Any:
    """Code that builds a value of this type from the next leaves."""
    if of == types.none:
        return context.get_dummy_value()
    if isinstance(of, types.BaseTuple):
        return context.make_tuple(builder, of, [_argument(context, builder, t, leaves) for t in of])
    leaf = builder.load(next(leaves))
    data, shape, strides = (builder.load(cgutils.gep(builder, leaf, 0, i)) for i in (1, 3, 4))
    item = context.get_data_type(of.dtype if isinstance(of, types.Array) else of)
    data = builder.bitcast(data, item.as_pointer())
    if not isinstance(of, types.Array):
        return context.unpack_value(builder, of, data)
    array = context.make_array(of)(context, builder)
    shape, strides = (
        [builder.load(place) for place in itertools.islice(_places(builder, sizes), of.ndim)]
        for sizes in (shape, strides)
    )
    populate_array(array, data, shape, strides, context.get_abi_sizeof(item), meminfo=None)
    return array._getvalue()
