"""A prefetch for the hand-written word count, which is about 4% slower with that of `hints`."""

from typing import Any

from llvmlite import ir
from numba import types

from mrskel.native.bits import I8, I32, call_external, data_of
from mrskel.native.compiler import intrinsic


@intrinsic
def prefetch_to_write(_: Any, array: Any, index: Any) -> Any:
    """Say that `array[index]`, in a contiguous array of one dimension, will be written soon."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        item = builder.gep(data_of(context, builder, array, args[0]), [args[1]])
        address = builder.bitcast(item, I8.as_pointer())
        call_external(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(1), I32(3), I32(1))

    return types.void(array, types.int64), generate
