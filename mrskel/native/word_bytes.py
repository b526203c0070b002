"""The length, order, prefixes and suffixes of words, from their two lanes.

A short word is measured and matched in registers. A long one's bytes are fetched from a lexicon.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from mrskel.native.bits import (
    I8,
    I32,
    I64,
    I128,
    bit_count,
    call_external,
    data_of,
    usually,
    view_of,
)
from mrskel.native.compiler import call_linked, inline, intrinsic
from mrskel.native.lexicon import LONG_MARKER, SHORT
from mrskel.native.tokeniser import Tokeniser, current_tokeniser, tokeniser_type

TWO_LANES = types.UniTuple(types.int64, 2)
_BYTES = types.Array(types.uint8, 1, "C")
_LOW_BITS = 0x7F7F7F7F7F7F7F7F


@intrinsic
def utf8_of(_: Any, word: Any) -> Any:
    """A word's bytes, good until the calling function returns or a new word is made."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        on_stack = cgutils.alloca_once_value(builder, args[0])
        packed = _packed(builder, args[0])
        padding = builder.lshr(_padding(builder, packed), I128(3))
        size = builder.sub(I64(SHORT), builder.trunc(padding, I64))
        result = cgutils.alloca_once_value(
            builder, view_of(context, builder, _BYTES, on_stack, [size])
        )
        is_long = builder.icmp_unsigned("==", builder.trunc(packed, I8), I8(LONG_MARKER))
        with cgutils.if_unlikely(builder, is_long):
            kinds, owner = (tokeniser_type(), TWO_LANES), current_tokeniser(context, builder)
            spelled = call_linked(context, builder, Tokeniser.spelling, kinds, (owner, args[0]))
            address, size = cgutils.unpack_tuple(builder, spelled, 2)
            data = builder.inttoptr(address, I8.as_pointer())
            builder.store(view_of(context, builder, _BYTES, data, [size]), result)
        return builder.load(result)

    return _BYTES(word), generate


@intrinsic
def _compare_bytes(_: Any, a: Any, b: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = (data_of(context, builder, _BYTES, each) for each in args[:2])
        return call_external(builder, "memcmp", I32, *starts, args[2])

    return types.int32(a, b, types.int64), generate


@inline
def length(word: Any) -> int:
    """The count of all bytes but those that continue a character."""
    low, high = word
    if usually(low & 0xFF != LONG_MARKER):
        return _characters_in(low) + _characters_in(high)
    utf8, count = utf8_of(word), 0
    for i in range(len(utf8)):
        count += utf8[i] & 0xC0 != 0x80
    return count


@inline
def _characters_in(lane: int) -> int:
    """The top bit of each byte is made to say whether it is neither zero nor 10xxxxxx."""
    bits, low_bits = np.uint64(lane), np.uint64(_LOW_BITS)
    is_ascii = ~bits & ((bits & low_bits) + low_bits)
    return int(bit_count((is_ascii | bits & (bits + bits)) & ~low_bits))


@inline
def order(word: Any, other: Any) -> Any:
    """Below, at or above zero. UTF-8 sorts as its code points do."""
    a, b = utf8_of(word), utf8_of(other)
    return _compare_bytes(a, b, min(len(a), len(b))) or len(a) - len(b)


@inline
def startswith(word: Any, prefix: Any) -> Any:
    if usually(_are_short(word, prefix)):
        return _begins(word, prefix)
    a, b = utf8_of(word), utf8_of(prefix)
    return len(a) >= len(b) and _compare_bytes(a, b, len(b)) == 0


@inline
def endswith(word: Any, suffix: Any) -> Any:
    if usually(_are_short(word, suffix)):
        return _begins(_reversed(word), _reversed(suffix))
    a, b = utf8_of(word), utf8_of(suffix)
    return len(a) >= len(b) and _compare_bytes(a[len(a) - len(b) :], b, len(b)) == 0


@inline
def _are_short(word: Any, other: Any) -> Any:
    return (word[0] & 0xFF != LONG_MARKER) & (other[0] & 0xFF != LONG_MARKER)


@intrinsic
def _begins(_: Any, word: Any, prefix: Any) -> Any:
    """For short words, in registers. Only padding is zero, so one that is too short differs."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, part = (_packed(builder, each) for each in args)
        same = builder.cttz(builder.xor(whole, part), cgutils.false_bit)
        return builder.icmp_unsigned(">=", same, builder.sub(I128(128), _padding(builder, part)))

    return types.boolean(word, prefix), generate


@intrinsic
def _reversed(_: Any, word: Any) -> Any:
    """A short word's bytes, last first."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        packed = _packed(builder, args[0])
        shift = builder.and_(_padding(builder, packed), I128(127))  # the empty word needs none
        flipped = builder.bswap(builder.shl(packed, shift))
        halves = flipped, builder.lshr(flipped, I128(64))
        return cgutils.pack_array(builder, [builder.trunc(each, I64) for each in halves])

    return word(word), generate


def _packed(builder: Any, word: Any) -> Any:
    low, high = (builder.zext(lane, I128) for lane in cgutils.unpack_tuple(builder, word, 2))
    return builder.or_(low, builder.shl(high, I128(64)))


def _padding(builder: Any, packed: Any) -> Any:
    """How many bits of a short word's lanes come after its last byte."""
    return builder.and_(builder.ctlz(packed, cgutils.false_bit), I128(-8))
