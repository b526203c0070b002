"""Many numbers at once, as portable LLVM vectors: SSE, AVX or NEON, as the CPU allows.

A vector fills several registers, so that one operation on it keeps several pipelines busy.
Arrays are in C order, a place in one is counted from its first item, and nothing is checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.extending import models, register_model

from mrskel.native.bits import I32, I64, call_external, data_of
from mrskel.native.compiler import intrinsic

SQUARE = 8  # the side of what `transpose_square` moves; it divides every vector's length


class VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        _, _, features = cpu_target.target_context.codegen().magic_tuple()
        bits = 2048 if "+avx512f" in features else 512  # four vectors take half the registers
        self.dtype, self.count = dtype, bits // dtype.bitwidth
        super().__init__(f"vector({self.count} x {dtype})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        item = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, kind.count))


def _shuffled(builder: Any, a: Any, b: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(I32, len(places)), places))


def _repeated(builder: Any, number: Any, count: int) -> Any:
    alone = builder.insert_element(ir.VectorType(number.type, 1)(ir.Undefined), number, I32(0))
    return _shuffled(builder, alone, alone, [0] * count)


def _pointer(builder: Any, data: Any, place: Any, count: int) -> Any:
    vector = ir.VectorType(data.type.pointee, count)
    return builder.bitcast(builder.gep(data, [place]), vector.as_pointer())


@intrinsic
def vector_length(_: Any, array: Any) -> Any:
    """How many of an array's items a vector holds."""
    return types.int64(array), lambda *_: I64(VectorType(array.dtype).count)


@intrinsic
def filled(_: Any, array: Any, number: Any) -> Any:
    """A vector of the array's type of item, with `number` in every place."""
    kind = VectorType(array.dtype)
    return kind(array, array.dtype), lambda c, b, s, args: _repeated(b, args[1], kind.count)


@intrinsic
def load(_: Any, array: Any, place: Any) -> Any:
    """The vector that starts at `place`."""
    kind = VectorType(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = data_of(context, builder, array, args[0])
        return builder.load(_pointer(builder, data, args[1], kind.count), align=1)

    return kind(array, types.int64), generate


@intrinsic
def add_squared_gap(_: Any, total: Any, vector: Any, number: Any) -> Any:
    """`total + (vector - number) ** 2`, with a fused multiply-add where the CPU has one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        gap = builder.fsub(args[1], _repeated(builder, args[2], total.count))
        name = f"llvm.fmuladd.v{total.count}f{total.dtype.bitwidth}"
        return call_external(builder, name, gap.type, gap, gap, args[0])

    return total(total, total, total.dtype), generate


@intrinsic
def no_labels(_: Any, vector: Any) -> Any:
    """A zero for each place of a vector: integers of the same width, so one mask serves both."""
    kind = VectorType(types.Integer.from_bitwidth(vector.dtype.bitwidth))
    return kind(vector), lambda context, *_: context.get_constant_null(kind)


@intrinsic
def keep_least(_: Any, least: Any, labels: Any, rival: Any, label: Any) -> Any:
    """`least` and `labels`, with `rival` and `label` in the places where `rival` is less."""
    both = types.Tuple([least, labels])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wins = builder.fcmp_ordered("<", args[2], args[0])
        new_least = builder.select(wins, args[2], args[0])
        new_labels = builder.select(wins, _repeated(builder, args[3], least.count), args[1])
        return context.make_tuple(builder, both, [new_least, new_labels])

    return both(least, labels, least, labels.dtype), generate


@intrinsic
def store(_: Any, array: Any, place: Any, vector: Any) -> Any:
    """Write a vector from `place` on. Integers are widened to the array's."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target = _pointer(builder, data_of(context, builder, array, args[0]), args[1], vector.count)
        is_narrow = vector.dtype != array.dtype
        items = builder.sext(args[2], target.type.pointee) if is_narrow else args[2]
        builder.store(items, target, align=1)

    return types.void(array, types.int64, vector), generate


@intrinsic
def transpose_square(_: Any, source: Any, i: Any, j: Any, target: Any) -> Any:
    """`target[j:, i:] = source[i:, j:].T`, for `SQUARE` rows and columns."""

    def rows_of(context: Any, builder: Any, kind: Any, array: Any, top: Any, left: Any) -> Any:
        view = context.make_array(kind)(context, builder, array)
        width = builder.extract_value(view.shape, 1)
        starts = (builder.mul(builder.add(top, I64(row)), width) for row in range(SQUARE))
        return [_pointer(builder, view.data, builder.add(each, left), SQUARE) for each in starts]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        origins = rows_of(context, builder, source, args[0], args[1], args[2])
        columns = _transposed(builder, [builder.load(each, align=1) for each in origins])
        targets = rows_of(context, builder, target, args[3], args[2], args[1])
        for column, pointer in zip(columns, targets, strict=True):
            builder.store(column, pointer, align=1)

    return types.void(source, types.int64, types.int64, target), generate


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Three perfect shuffles of 64 cards turn an 8 x 8 square over."""
    half = SQUARE // 2
    riffle = [place for i in range(SQUARE) for place in (i, SQUARE + i)]
    for _ in range(half.bit_length()):
        pairs = zip(rows[:half], rows[half:], strict=True)
        halves = riffle[:SQUARE], riffle[SQUARE:]
        rows = [_shuffled(builder, a, b, places) for a, b in pairs for places in halves]
    return rows
