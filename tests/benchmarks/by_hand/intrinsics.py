"""The few machine operations that numba has no name for."""

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def pointer_into(context, builder, signature, args, kind):
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer())


@intrinsic
def eight_bytes(_, array, index):
    def generate(context, builder, signature, args):
        return builder.load(pointer_into(context, builder, signature, args, I64), align=1)

    return types.uint64(array, types.int64), generate


@intrinsic
def nonzero_bits(_, array, index):
    """A bit for each of 64 bytes."""

    def generate(context, builder, signature, args):
        vector = ir.VectorType(I8, 64)
        block = builder.load(pointer_into(context, builder, signature, args, vector), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", block, vector(None)), I64)

    return types.uint64(array, types.int64), generate


@intrinsic
def trailing_zeros(_, bits):
    def generate(context, builder, signature, args):
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.uint64), generate


@intrinsic
def count_ones(_, bits):
    def generate(context, builder, signature, args):
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(_, array, index):
    def generate(context, builder, signature, args):
        kind = ir.FunctionType(ir.VoidType(), [I8.as_pointer(), I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = pointer_into(context, builder, signature, args, I8)
        builder.call(function, [address, I32(1), I32(3), I32(1)])

    return types.void(array, types.int64), generate
