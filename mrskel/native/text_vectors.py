"""Many characters at once, as portable LLVM vectors: SSE, AVX or NEON, as the CPU allows."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from mrskel.native.bits import I8, I32, I64, data_of, prefetch_address
from mrskel.native.compiler import intrinsic

ASCII_BLOCK = 32
_READ_AHEAD = 2048  # characters, which then arrive from memory while these are counted
_PLACES = b"".join(bytes(i for i in range(8) if byte >> i & 1).ljust(8) for byte in range(256))


def _load(builder: Any, start: Any, offset: Any, item: Any, count: int) -> Any:
    first = builder.gep(builder.bitcast(start, item.as_pointer()), [offset])
    return builder.load(builder.bitcast(first, ir.VectorType(item, count).as_pointer()), align=1)


def _all(vector: Any, number: int) -> Any:
    return ir.Constant(vector.type, [number] * vector.type.count)


def _bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), I64)


def _between(builder: Any, vector: Any, low: str, high: str) -> Any:
    offset = builder.sub(vector, _all(vector, ord(low)))
    return builder.icmp_unsigned("<=", offset, _all(vector, ord(high) - ord(low)))


@intrinsic
def fold_ascii(_: Any, text: Any, start: Any, folded: Any, at: Any) -> Any:
    """Write a block of `text` to `folded[at:]`, in lower case and with zeros between words.

    False if the block was not all ASCII, and what was written is of no use.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        string = context.make_helper(builder, text, args[0])
        narrow = cgutils.alloca_once(builder, ir.VectorType(I8, ASCII_BLOCK))
        for width in (1, 2, 4):  # Python keeps a string in the narrowest of these that fits
            with builder.if_then(builder.icmp_signed("==", string.kind, I32(width))):
                wide = _load(builder, string.data, args[1], ir.IntType(8 * width), ASCII_BLOCK)
                is_small = builder.icmp_unsigned("<", wide, _all(wide, 128))
                capped = builder.select(is_small, wide, _all(wide, 128))
                builder.store(builder.trunc(capped, narrow.type.pointee), narrow)
        ahead = builder.mul(builder.add(args[1], I64(_READ_AHEAD)), builder.zext(string.kind, I64))
        prefetch_address(builder, builder.gep(string.data, [ahead]))
        block = builder.load(narrow)
        lower = builder.or_(block, _all(block, 32))  # this leaves digits and apostrophes alone
        keep = builder.or_(_between(builder, lower, "a", "z"), _between(builder, block, "0", "9"))
        keep = builder.or_(keep, _between(builder, block, "'", "'"))
        target = builder.gep(data_of(context, builder, folded, args[2]), [args[3]])
        target = builder.bitcast(target, narrow.type)
        builder.store(builder.select(keep, lower, _all(block, 0)), target, align=1)
        beyond_ascii = _bits(builder, builder.icmp_signed("<", block, _all(block, 0)))
        return builder.icmp_unsigned("==", beyond_ascii, I64(0))

    return types.boolean(text, types.int64, folded, types.int64), generate


@intrinsic
def bytes_equal(_: Any, buffer: Any, at: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes of `buffer[at:]`, set where it equals `byte`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = _load(builder, data_of(context, builder, buffer, args[0]), args[1], I8, 64)
        return _bits(builder, builder.icmp_unsigned("==", block, _all(block, byte.literal_value)))

    if not isinstance(byte, types.IntegerLiteral):
        return None
    return types.int64(buffer, types.int64, byte), generate


@intrinsic
def write_places(_: Any, out: Any, at: Any, byte: Any, base: Any, offset: Any) -> Any:
    """Write eight uint32 to `out[at:]`. The first are `base + offset +` each set bit of `byte`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        table = ir.Constant(ir.ArrayType(I8, len(_PLACES)), bytearray(_PLACES))
        table = context.insert_unique_const(builder.module, "places", table)
        narrow = _load(builder, table, builder.shl(args[2], I64(3)), I8, 8)
        places = builder.zext(narrow, ir.VectorType(I32, 8))
        start = builder.add(*(_spread(builder, each, places.type) for each in args[3:]))
        target = builder.gep(data_of(context, builder, out, args[0]), [args[1]])
        target = builder.bitcast(target, places.type.as_pointer())
        builder.store(builder.add(places, start), target, align=1)

    return types.void(out, *[types.int64] * 4), generate


def _spread(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(None), builder.trunc(number, kind.element), I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, kind.count)(None))


@intrinsic
def first_bytes(_: Any, buffer: Any, at: Any, size: Any) -> Any:
    """The first `size` of the 16 bytes of `buffer[at:]`, padded with zeros, as two lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = _load(builder, data_of(context, builder, buffer, args[0]), args[1], I8, 16)
        masks = ir.Constant(ir.ArrayType(I8, 32), [255] * 16 + [0] * 16)
        masks = context.insert_unique_const(builder.module, "masks", masks)
        mask = _load(builder, masks, builder.sub(I64(16), args[2]), I8, 16)
        lanes = builder.bitcast(builder.and_(block, mask), ir.VectorType(I64, 2))
        return cgutils.pack_array(builder, [builder.extract_element(lanes, I32(i)) for i in (0, 1)])

    return types.UniTuple(types.int64, 2)(buffer, types.int64, types.int64), generate
