"""The loop of a compiled `Stencil`: a user's function, inlined, on the window of each cell.

The window is an ordinary array, but its shape is a constant and its cells are on the stack.
So LLVM unrolls loops over it, drops the bounds checks that cannot fail, keeps the cells in
registers, and then computes several neighbouring results with each instruction.

Call `compile_stencil` through `Frozen.derive`, which does it once.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite.binding import parse_assembly
from numba import from_dtype, types
from numba.core import cgutils
from numba.np.numpy_support import as_dtype

from mrskel.native.bits import view_of
from mrskel.native.compiler import CHECKED, ENTRY, INLINED, Dispatcher, intrinsic
from mrskel.native.errors import compile_error
from mrskel.native.guards import GuardedPipeline
from mrskel.native.muscles import Frozen
from mrskel.native.products import FusingPipeline
from mrskel.native.structs import Array

_MOST_ON_STACK = 128  # cells: more would not fit the registers, and be slow to compile


@dataclass(frozen=True)
class CompiledStencil:
    """`fill(padded, out)` computes `out`, whose cells are those of `padded` inside its halo.

    Both are 2-D and contiguous: a 1-D array is one row.
    """

    dtype: np.dtype[Any]
    fill: Callable[[Array, Array], None]


def compile_stencil(
    f: Frozen, stored: np.dtype[Any], seen: np.dtype[Any], shape: tuple[int, ...]
) -> CompiledStencil:
    """For an array of dtype `stored`, which `f` sees through windows of `seen` and `shape`."""
    window = types.Array(from_dtype(seen), len(shape), "C")
    body = Dispatcher(f.function, INLINED | CHECKED, pipeline_class=FusingPipeline)
    omitted = map(types.Omitted, f.with_defaults((None,))[1:])
    returns = types.unliteral(body.compiled_for(window, *omitted).signature.return_type)
    if not isinstance(returns, types.Number | types.Boolean):
        cause = f"A compiled stencil returns one number for each window, not {returns}."
        raise compile_error(f.function, cause)
    loop = _loop_on_stack if math.prod(shape) <= _MOST_ON_STACK else _loop_on_heap
    grids = tuple(types.Array(kind, 2, "C") for kind in (from_dtype(stored), returns))
    fill = Dispatcher(loop(body, window, shape), ENTRY, pipeline_class=GuardedPipeline).compile(
        grids
    )
    return CompiledStencil(as_dtype(returns), fill)


def _loop_on_stack(f: Any, kind: Any, shape: tuple[int, ...]) -> Callable[..., None]:
    window_at = _window_reader(kind, shape)
    at = _unrollable(Dispatcher(lambda grid, i, j: f(window_at(grid, i, j)), INLINED))

    def fill(padded: Array, out: Array) -> None:
        for row in range(out.shape[0]):
            for column in range(out.shape[1]):
                # An unsigned index needs no test for being negative.
                out[np.uint64(row), np.uint64(column)] = at(padded, row, column)

    return fill


def _loop_on_heap(f: Any, kind: Any, shape: tuple[int, ...]) -> Callable[..., None]:
    dtype, (height, width) = as_dtype(kind.dtype), (1, *shape)[-2:]

    def fill(padded: Array, out: Array) -> None:
        cells = np.empty((height, width), dtype)
        window = cells.reshape(shape)
        for row in range(out.shape[0]):
            for column in range(out.shape[1]):
                for i in range(height):
                    for j in range(width):
                        cells[i, j] = padded[np.uint64(row + i), np.uint64(column + j)]
                out[row, column] = f(window)

    return fill


def _unrollable(function: Dispatcher) -> Callable[..., Any]:
    """A call of `function`, without LLVM's notes on its loops.

    numba optimises each function before it is inlined, so before a window's shape is known,
    and LLVM then notes that those loops are not to be unrolled again.
    """

    def define(_: Any, padded: Any, row: Any, column: Any) -> Any:
        compiled = function.compiled_for(padded, row, column)
        code = re.sub(r", !llvm\.loop !\d+", "", compiled.library.get_llvm_str())

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            library = context.codegen().create_library("unrollable")
            library.add_llvm_module(parse_assembly(code))
            context.add_linking_libs([library])
            return context.call_internal(builder, compiled.fndesc, signature, args)

        return compiled.signature, generate

    return intrinsic(define)


def _window_reader(kind: Any, shape: tuple[int, ...]) -> Callable[..., Any]:
    """`window_at(padded, row, column)`: a copy of the window whose first cell is there."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        grid_kind, (height, width) = signature.args[0], (1, *shape)[-2:]
        grid = context.make_array(grid_kind)(context, builder, args[0])
        cells = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), height * width)
        for place, offsets in enumerate(np.ndindex(height, width)):
            index = [builder.add(at, at.type(by)) for at, by in zip(args[1:], offsets, strict=True)]
            source = cgutils.get_item_pointer(context, builder, grid_kind, grid, index)
            value = context.unpack_value(builder, grid_kind.dtype, source, align=1)
            value = context.cast(builder, value, grid_kind.dtype, kind.dtype)
            context.pack_value(builder, kind.dtype, value, cgutils.gep(builder, cells, place))
        return view_of(context, builder, kind, cells, [*map(cgutils.intp_t, shape)])

    return intrinsic(lambda _, padded, row, column: (kind(padded, row, column), generate))
