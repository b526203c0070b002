"""Between a user's keys and values and their lanes.

A *kind* is the numba type that lanes stand for: int64, uint64, float64, boolean, a word,
a tuple of kinds, or a 1-D array of numbers.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from mrskel.native.bits import I64, data_of, view_of
from mrskel.native.compiler import intrinsic, raise_if
from mrskel.native.words import WORD, is_string

type Kind = Any

# Each holds all values of those before it, but for the rare ones that `_encode_number` refuses.
_NATURAL = types.uint32  # stands for any integer that suits both int64 and uint64
_NUMBERS = (types.boolean, _NATURAL, types.uint64, types.int64, types.float64)
_DOUBLE = ir.DoubleType()


def kind_for(*given: Any) -> Kind | None:
    """The narrowest kind that holds values of all these numba types, if there is one."""
    given = tuple(each.type if isinstance(each, types.Optional) else each for each in given)
    if all(each == WORD or is_string(each) for each in given):
        return WORD
    if all(isinstance(each, types.Boolean | types.Integer | types.Float) for each in given):
        widest = max(map(_number_kind, given), key=_NUMBERS.index)
        return types.int64 if widest == _NATURAL else widest
    if all(isinstance(each, types.Array) and each.ndim == 1 for each in given):
        item = kind_for(types.uint8, *(each.dtype for each in given))
        return item and types.Array(item, 1, "C")
    if all(isinstance(each, types.BaseTuple) and len(each) == len(given[0]) for each in given):
        parts = [kind_for(*column) for column in zip(*given, strict=True)]
        if parts and all(part is not None and not is_array(part) for part in parts):
            return types.BaseTuple.from_types(parts)
    return None


def _number_kind(number: Any) -> Kind:
    if isinstance(number, types.Boolean):
        return types.boolean
    if isinstance(number, types.Float):
        return types.float64
    if isinstance(number, types.IntegerLiteral) and 0 <= number.literal_value < 2**63:
        return _NATURAL
    if number.signed:
        return types.int64
    return types.uint64 if number.bitwidth == 64 else _NATURAL


def is_array(kind: Kind) -> bool:
    return isinstance(kind, types.Array)


def is_tuple(kind: Kind) -> bool:
    return isinstance(kind, types.BaseTuple)


def leaves(kind: Kind) -> list[Kind]:
    """The numbers and words that a kind is made of. An array has one, for all its items."""
    if is_tuple(kind):
        return [leaf for part in kind for leaf in leaves(part)]
    return [kind.dtype if is_array(kind) else kind]


def lane_count(kind: Kind) -> int:
    """How many lanes a kind takes. An array's length is not known yet, and counts as 0."""
    return 0 if is_array(kind) else sum(2 if leaf == WORD else 1 for leaf in leaves(kind))


def widened(kind: Kind, least: Kind) -> Kind:
    """`kind` with each of its numbers at least as wide as `least`."""
    if is_tuple(kind):
        return types.BaseTuple.from_types([widened(part, least) for part in kind])
    return kind_for(kind, types.Array(least, 1, "C") if is_array(kind) else least)


def encode(context: Any, builder: Any, value: Any, given: Any, kind: Kind, is_key: bool) -> Any:
    """Generate the lanes of `value`, whose numba type is `given`."""
    if isinstance(given, types.Optional):
        value, given = context.cast(builder, value, given, given.type), given.type
    if is_tuple(kind):
        parts = zip(cgutils.unpack_tuple(builder, value, len(kind)), given, kind, strict=True)
        return [lane for part in parts for lane in encode(context, builder, *part, is_key)]
    if kind == WORD:
        return cgutils.unpack_tuple(builder, context.cast(builder, value, given, WORD), 2)
    return [_encode_number(context, builder, value, given, kind, is_key)]


def _encode_number(
    context: Any, builder: Any, value: Any, given: Any, kind: Kind, is_key: bool
) -> Any:
    number = context.cast(builder, value, given, types.int64 if kind == types.boolean else kind)
    if kind == types.int64 and given == types.uint64:
        is_lost = builder.icmp_signed("<", number, I64(0))
        message = "A uint64 of 2**63 or more cannot be emitted beside signed integers"
        raise_if(context, builder, is_lost, OverflowError, message)
    if kind != types.float64:
        return number
    if is_key and isinstance(given, types.Integer):
        is_lost = builder.icmp_signed("!=", context.cast(builder, number, kind, given), value)
        message = "An integer key beyond 2**53 cannot be emitted beside float keys"
        raise_if(context, builder, is_lost, OverflowError, message)
    if is_key:  # equal keys need equal lanes: one zero, and one NaN
        is_nan = builder.fcmp_unordered("uno", number, number)
        number = builder.select(is_nan, _DOUBLE(math.nan), builder.fadd(number, _DOUBLE(0.0)))
    return builder.bitcast(number, I64)


def encode_array(context: Any, builder: Any, value: Any, given: Any, kind: Kind, out: Any) -> None:
    """Generate the copying of an array's items to the lanes at the pointer `out`."""
    with each_item(context, builder, value, given, kind) as (i, lane):
        builder.store(lane, builder.gep(out, [i]))


@contextmanager
def each_item(context: Any, builder: Any, value: Any, given: Any, kind: Kind) -> Iterator[Any]:
    """Generate a loop over an array. Its body gets each item's number and lane."""
    array = context.make_array(given)(context, builder, value)
    with cgutils.for_range(builder, array.nitems) as loop:
        place = cgutils.get_item_pointer(context, builder, given, array, [loop.index])
        item = context.unpack_value(builder, given.dtype, place, align=1)
        lane = _encode_number(context, builder, item, given.dtype, kind.dtype, is_key=False)
        yield loop.index, lane


def _decode(context: Any, builder: Any, lanes: Any, kind: Kind) -> Any:
    """Generate the value whose lanes start at the pointer `lanes`."""
    if is_tuple(kind):
        parts = []
        for part in kind:
            parts.append(_decode(context, builder, lanes, part))
            lanes = builder.gep(lanes, [I64(lane_count(part))])
        return context.make_tuple(builder, kind, parts)
    if kind == types.boolean:
        return cgutils.is_not_null(builder, builder.load(lanes))
    return builder.load(builder.bitcast(lanes, context.get_value_type(kind).as_pointer()))


def decoder(kind: Kind) -> Any:
    """A compiled function from an array of lanes to the value at its start."""

    @intrinsic
    def decode(_: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            row = context.make_array(lanes)(context, builder, args[0])
            if is_array(kind):
                return view_of(context, builder, kind, row.data, [row.nitems])
            return _decode(context, builder, row.data, kind)

        return kind(lanes), generate

    return decode


def encoder(kind: Kind) -> Any:
    """A compiled function `(value, lanes_out)`."""

    @intrinsic
    def encode_into(_: Any, value: Any, lanes: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            out = data_of(context, builder, lanes, args[1])
            if not is_array(kind):
                for i, lane in enumerate(encode(context, builder, args[0], value, kind, False)):
                    builder.store(lane, builder.gep(out, [I64(i)]))
                return
            arrays = zip(signature.args, args, strict=True)
            sizes = [context.make_array(t)(context, builder, each).nitems for t, each in arrays]
            message = "combine must return an array as long as those it is given"
            raise_if(context, builder, builder.icmp_signed("!=", *sizes), ValueError, message)
            encode_array(context, builder, args[0], value, kind, out)

        return types.void(value, lanes), generate

    return encode_into


def viewer(kind: Kind) -> Any:
    """A compiled function that sees rows of lanes as one array of numbers or of arrays."""
    viewed = types.Array(leaves(kind)[0], 2 if is_array(kind) else 1, "C")

    @intrinsic
    def view(_: Any, rows: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lanes = context.make_array(rows)(context, builder, args[0])
            shape = cgutils.unpack_tuple(builder, lanes.shape)[: viewed.ndim]
            return view_of(context, builder, viewed, lanes.data, shape)

        return viewed(rows), generate

    return view
