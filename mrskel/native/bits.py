"""Machine instructions that Python has no spelling for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from mrskel.native.compiler import intrinsic

I8, I32, I64, I128 = (ir.IntType(bits) for bits in (8, 32, 64, 128))


def call_external(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    """Generate a call to a function of LLVM, of the C library or of CPython."""
    signature = ir.FunctionType(returns, [each.type for each in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def prefetch_address(builder: Any, address: Any) -> None:
    call_external(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))


def data_of(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """The pointer to an array's first element."""
    return context.make_array(kind)(context, builder, array).data


def view_of(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    """A C-ordered array over memory that someone else keeps alive."""
    array = context.make_array(kind)(context, builder)
    itemsize = I64(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    strides = [itemsize]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    data = builder.bitcast(data, array.data.type)
    populate_array(array, data, shape, strides, itemsize, meminfo=None)
    return array._getvalue()


def stir(builder: Any, a: Any, b: Any) -> Any:
    """Both halves of the 128-bit product, folded: each bit depends on all bits of `a`."""
    product = builder.mul(builder.zext(a, I128), builder.zext(b, I128))
    high = builder.trunc(builder.lshr(product, I128(64)), I64)
    return builder.xor(high, builder.trunc(product, I64))


@intrinsic
def stirred(_: Any, a: Any, b: Any) -> Any:
    """`stir`, for compiled Python."""
    return types.int64(types.int64, types.int64), lambda c, builder, s, args: stir(builder, *args)


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.int64), lambda c, builder, s, args: builder.ctpop(args[0])


@intrinsic
def usually(_: Any, condition: Any) -> Any:
    """`condition`, with a hint that lets LLVM give its registers to the path where it is true."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call_external(builder, "llvm.expect.i1", args[0].type, args[0], cgutils.true_bit)

    return types.boolean(types.boolean), generate


@intrinsic
def store_unaligned(_: Any, buffer: Any, offset: Any, value: Any) -> Any:
    """Write all eight bytes of `value` at `buffer[offset:]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.gep(data_of(context, builder, buffer, args[0]), [args[1]])
        builder.store(args[2], builder.bitcast(address, I64.as_pointer()), align=1)

    return types.void(buffer, types.int64, types.int64), generate


@intrinsic
def copy_memory(_: Any, target: Any, at: Any, source: Any, size: Any) -> Any:
    """Copy `size` bytes from the address `source` to the array `target`, `at` bytes in."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        start = builder.bitcast(data_of(context, builder, target, args[0]), I8.as_pointer())
        origin = builder.inttoptr(args[2], I8.as_pointer())
        cgutils.raw_memcpy(builder, builder.gep(start, [args[1]]), origin, args[3], 1)

    return types.void(target, types.int64, types.int64, types.int64), generate


@intrinsic
def move_rows(_: Any, rows: Any, target: Any, source: Any, count: Any) -> Any:
    """`rows[target:][:count] = rows[source:][:count]`. The two may overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        view = context.make_array(rows)(context, builder, args[0])
        width = builder.extract_value(view.shape, 1)
        ends = (builder.gep(view.data, [builder.mul(each, width)]) for each in args[1:3])
        cgutils.raw_memmove(builder, *ends, builder.mul(args[3], width), 8)

    return types.void(rows, types.int64, types.int64, types.int64), generate


@intrinsic
def scratch(_: Any, length: Any) -> Any:
    """An int64 array of constant length, on the calling function's stack."""
    kind = types.Array(types.int64, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = cgutils.alloca_once(builder, I64, size=length.literal_value)
        return view_of(context, builder, kind, data, [I64(length.literal_value)])

    return (kind(length), generate) if isinstance(length, types.IntegerLiteral) else None
