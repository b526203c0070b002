"""Pairs as rows of 64-bit lanes, and what compiled code can do with them.

    emit(word, 1)           [ word, bytes 0-7 | word, bytes 8-15 | 1 ]
    emit((i, j), 0.5)       [ i | j | 0.5 ]
                              '--- key lanes ---'  '- value lanes -'

Two keys are equal exactly when their lanes are, so a store never needs to know their type.
The functions here unroll over the lanes, and check no bounds.
"""

import functools
from dataclasses import dataclass, replace
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox

from mrskel.native.bits import I64, stir, view_of
from mrskel.native.compiler import call_address, intrinsic, raise_if
from mrskel.native.structs import unbox_address

LANES = types.Array(types.int64, 1, "C")
COMBINE = types.void(LANES, LANES)  # a compiled combiner folds the second into the first
CUSTOM = ("custom",)

_GOLDEN = I64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Layout:
    """The shape of a row, and how two values fold into one."""

    key_lanes: int
    value_lanes: int
    fold: tuple[str, ...] = ()  # a step for each lane, such as "sum float64"; or `CUSTOM`
    is_array: bool = False  # compiled code then reads the width from the rows; one step serves
    address: int = 0  # of the compiled combiner
    padding: int = 0  # unused lanes after each row

    @property
    def width(self) -> int:
        return self.key_lanes + self.value_lanes

    @property
    def stride(self) -> int:
        return self.width + self.padding

    @functools.cached_property
    def counting(self) -> Layout:
        """For rows of the same keys, each with a count."""
        return Layout(self.key_lanes, 1, ("sum int64",))

    @functools.cached_property
    def padded(self) -> Layout:
        return replace(self, padding=1)

    @functools.cached_property
    def values_alone(self) -> Layout:
        return Layout(0, self.value_lanes, self.fold, self.is_array, self.address)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        value_lanes = None if self.is_array else self.value_lanes
        return _layout_type(self.key_lanes, value_lanes, self.padding, self.fold)


class LayoutType(types.Type):
    def __init__(self, keys: int, values: int | None, padding: int, fold: tuple[str, ...]) -> None:
        self.key_lanes, self.value_lanes, self.padding, self.fold = keys, values, padding, fold
        super().__init__(f"Layout({keys}, {values}, {padding}, {', '.join(fold)})")


_layout_type = functools.cache(LayoutType)
register_model(LayoutType)(lambda manager, kind: models.PrimitiveModel(manager, kind, I64))
unbox(LayoutType)(lambda kind, layout, c: NativeValue(unbox_address(layout, c)))


def lanes_type(count: int | None) -> Any:
    """How compiled code holds lanes: as a tuple, or as an array if their count may vary."""
    return LANES if count is None else types.UniTuple(types.int64, count)


class _Row:
    """Generates code on `rows[i]`, for an intrinsic that starts with (layout, rows, i)."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.layout = context, builder, signature.args[0]
        rows = context.make_array(signature.args[1])(context, builder, args[1])
        key_lanes = I64(self.layout.key_lanes)
        if self.layout.value_lanes is None:
            self.value_lanes = builder.sub(builder.extract_value(rows.shape, 1), key_lanes)
        else:
            self.value_lanes = I64(self.layout.value_lanes)
        stride = builder.add(I64(self.layout.key_lanes + self.layout.padding), self.value_lanes)
        self.key = builder.gep(rows.data, [builder.mul(args[2], stride)])
        self.value = builder.gep(self.key, [key_lanes])

    def read(self, start: Any, count: int | None) -> Any:
        if count is None:
            return view_of(self.context, self.builder, LANES, start, [self.value_lanes])
        lanes = [self.builder.load(self.builder.gep(start, [I64(i)])) for i in range(count)]
        return cgutils.pack_array(self.builder, lanes, I64)

    def write(self, start: Any, kind: Any, lanes: Any) -> None:
        for _, target, lane in _each_lane(self.context, self.builder, start, kind, lanes):
            self.builder.store(lane, target)


def _each_lane(context: Any, builder: Any, start: Any, kind: Any, lanes: Any) -> Any:
    """Yield (number, where it goes, lane). An array yields once, inside a generated loop."""
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, lanes)
        with cgutils.for_range(builder, array.nitems) as loop:
            at = [loop.index]
            yield 0, builder.gep(start, at), builder.load(builder.gep(array.data, at))
    else:
        for i, lane in enumerate(cgutils.unpack_tuple(builder, lanes, len(kind))):
            yield i, builder.gep(start, [I64(i)]), lane


@intrinsic
def key_at(_: Any, layout: Any, rows: Any, i: Any) -> Any:
    """The key of `rows[i]`."""

    def generate(*site: Any) -> Any:
        row = _Row(*site)
        return row.read(row.key, layout.key_lanes)

    return lanes_type(layout.key_lanes)(layout, rows, types.int64), generate


@intrinsic
def value_at(_: Any, layout: Any, rows: Any, i: Any) -> Any:
    """The value of `rows[i]`."""

    def generate(*site: Any) -> Any:
        row = _Row(*site)
        return row.read(row.value, layout.value_lanes)

    return lanes_type(layout.value_lanes)(layout, rows, types.int64), generate


@intrinsic
def value_in_place(_: Any, layout: Any, rows: Any, i: Any) -> Any:
    """The value of `rows[i]`, as a view that can be written to."""

    def generate(*site: Any) -> Any:
        row = _Row(*site)
        return row.read(row.value, None)

    return LANES(layout, rows, types.int64), generate


@intrinsic
def has_key(_: Any, layout: Any, rows: Any, i: Any, key: Any) -> Any:
    """Whether `rows[i]` has this key, found with a single branch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row, difference = _Row(context, builder, signature, args), I64(0)
        for _, held, lane in _each_lane(context, builder, row.key, key, args[3]):
            difference = builder.or_(difference, builder.xor(builder.load(held), lane))
        return builder.icmp_unsigned("==", difference, I64(0))

    return types.boolean(layout, rows, types.int64, key), generate


@intrinsic
def is_zero(_: Any, key: Any) -> Any:
    """Whether all of a key's lanes are zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.is_null(
            builder, functools.reduce(builder.or_, cgutils.unpack_tuple(builder, args[0]))
        )

    return types.boolean(key), generate


@intrinsic
def set_key(_: Any, layout: Any, rows: Any, i: Any, key: Any) -> Any:
    """Write the key of `rows[i]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        row = _Row(context, builder, signature, args)
        row.write(row.key, key, args[3])

    return types.void(layout, rows, types.int64, key), generate


@intrinsic
def set_value(_: Any, layout: Any, rows: Any, i: Any, value: Any) -> Any:
    """Write the value of `rows[i]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        row = _Row(context, builder, signature, args)
        row.write(row.value, signature.args[3], args[3])

    return types.void(layout, rows, types.int64, types.unliteral(value)), generate


@intrinsic
def swap_rows(_: Any, layout: Any, rows: Any, i: Any, j: Any) -> Any:
    """Exchange `rows[i]` and `rows[j]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        a, b = (_Row(context, builder, signature, (*args[:2], each)) for each in args[2:])
        with cgutils.for_range(builder, builder.add(I64(layout.key_lanes), a.value_lanes)) as loop:
            places = [builder.gep(row.key, [loop.index]) for row in (a, b)]
            for lane, place in zip(list(map(builder.load, places)), places[::-1], strict=True):
                builder.store(lane, place)

    return types.void(layout, rows, types.int64, types.int64), generate


@intrinsic
def fold_value(_: Any, layout: Any, rows: Any, i: Any, value: Any) -> Any:
    """Fold `value` into the value of `rows[i]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        row = _Row(context, builder, signature, args)
        _fold(context, builder, layout, args[0], row.read(row.value, None), value, args[3])

    return types.void(layout, rows, types.int64, value), generate


@intrinsic
def fold_into(_: Any, layout: Any, held: Any, value: Any) -> Any:
    """Fold `value` into what `value_in_place` gave."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _fold(context, builder, layout, args[0], args[1], value, args[2])

    return types.void(layout, LANES, value), generate


def _fold(
    context: Any, builder: Any, layout: Any, combiner: Any, held: Any, kind: Any, new: Any
) -> None:
    view = context.make_array(LANES)(context, builder, held)
    if layout.fold == CUSTOM:
        if not isinstance(kind, types.Array):
            lanes = cgutils.alloca_once_value(builder, new)
            new = view_of(context, builder, LANES, lanes, [view.nitems])
        call_address(context, builder, combiner, COMBINE, (held, new))
        return
    for number, target, lane in _each_lane(context, builder, view.data, kind, new):
        fold_lane(context, builder, layout.fold[number], target, lane)


def fold_lane(context: Any, builder: Any, step: str, target: Any, new: Any) -> None:
    """Generate the folding of the lane `new` into the one at `target`."""
    builder.store(_folded(context, builder, step, builder.load(target), new), target)


def _folded(context: Any, builder: Any, step: str, held: Any, new: Any) -> Any:
    operation, number = step.split()
    order = "<" if operation == "min" else ">"
    if number == "float64":
        a, b = (builder.bitcast(lane, ir.DoubleType()) for lane in (held, new))
        if operation == "sum":
            return builder.bitcast(builder.fadd(a, b), I64)
        is_nan = builder.fcmp_unordered("uno", b, b)  # NaN wins, whichever value comes first
        return builder.select(builder.or_(builder.fcmp_ordered(order, b, a), is_nan), new, held)
    if operation == "sum":
        add = builder.sadd_with_overflow if number == "int64" else builder.uadd_with_overflow
        total, overflow = cgutils.unpack_tuple(builder, add(held, new), 2)
        raise_if(context, builder, overflow, OverflowError, f"A sum does not fit in {number}")
        return total
    compare = builder.icmp_signed if number == "int64" else builder.icmp_unsigned
    return builder.select(compare(order, new, held), new, held)


@intrinsic
def hash_key(_: Any, key: Any) -> Any:
    """64 well-mixed bits, the same in every process. Tables use the low ones. Zero gives zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mixed = I64(0)
        for lane in cgutils.unpack_tuple(builder, args[0]):
            mixed = stir(builder, builder.xor(mixed, lane), _GOLDEN)
        return mixed

    return types.uint64(key), generate


@intrinsic
def share_of(_: Any, hashed: Any, shares: Any) -> Any:
    """Which of `shares` equal shares a hash is in. It uses other bits than a table does."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        high = builder.lshr(args[0], I64(32))
        return builder.lshr(builder.mul(high, args[1]), I64(32))

    return types.uint64(types.uint64, types.int64), generate


@intrinsic
def compare_key(_: Any, layout: Any, rows: Any, i: Any, key: Any) -> Any:
    """-1, 0 or 1 as the key of `rows[i]` is below, at or above `key`, byte by byte.

    That is alphabetical order for words of up to 16 bytes, and some fixed order for other keys.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = _Row(context, builder, signature, args)
        wide = ir.IntType(64 * layout.key_lanes)
        held, given = (
            builder.bswap(builder.load(builder.bitcast(lanes, wide.as_pointer()), align=8))
            for lanes in (row.key, cgutils.alloca_once_value(builder, args[3]))
        )
        above, below = (builder.icmp_unsigned(order, held, given) for order in "><")
        return builder.sub(builder.zext(above, I64), builder.zext(below, I64))

    return types.int64(layout, rows, types.int64, key), generate
