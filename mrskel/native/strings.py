"""Python's strings as compiled code reads them: in place, without a copy or an encoding."""

import functools
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.cpython.unicode import _empty_string, _set_code_point

from mrskel.native.bits import I8, I32, I64
from mrskel.native.compiler import ENTRY, cached, intrinsic, kernel
from mrskel.native.structs import Array

_LINE_FEED, _CARRIAGE_RETURN = 10, 13


def string_view(context: Any, builder: Any, data: Any, width: Any, start: Any, stop: Any) -> Any:
    """Characters `start` to `stop` of a string that someone else keeps alive."""
    view = context.make_helper(builder, types.unicode_type)
    view.data = builder.gep(data, [builder.mul(start, builder.zext(width, I64))])
    view.length, view.kind, view.hash = builder.sub(stop, start), width, I64(-1)
    return view._getvalue()


@intrinsic
def part_of(_: Any, text: Any, start: Any, stop: Any) -> Any:
    """`text[start:stop]`, which lives as long as `text` does."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_helper(builder, text, args[0])
        return string_view(context, builder, whole.data, whole.kind, args[1], args[2])

    return text(text, types.int64, types.int64), generate


@intrinsic
def length_of(_: Any, text: Any) -> Any:
    """`len(text)`, which numba would compile anew in each process."""
    return types.int64(text), lambda c, b, s, args: c.make_helper(b, text, args[0]).length


@intrinsic
def code_point(_: Any, text: Any, i: Any) -> Any:
    """`ord(text[i])`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        string = context.make_helper(builder, text, args[0])
        code = cgutils.alloca_once(builder, I64)
        for width in (1, 2, 4):
            with builder.if_then(builder.icmp_signed("==", string.kind, I32(width))):
                characters = builder.bitcast(string.data, ir.IntType(8 * width).as_pointer())
                builder.store(
                    builder.zext(builder.load(builder.gep(characters, [args[1]])), I64), code
                )
        return builder.load(code)

    return types.int64(text, types.int64), generate


@intrinsic
def _whereabouts(_: Any, text: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        string = context.make_helper(builder, text, args[0])
        address = builder.ptrtoint(builder.bitcast(string.data, I8.as_pointer()), I64)
        return cgutils.pack_array(builder, [address, builder.zext(string.kind, I64)])

    return types.UniTuple(types.int64, 2)(text), generate


def _locate(text: str) -> Any:
    return _whereabouts(text)


@functools.cache
def _locating() -> Any:
    """The machine code itself, since numba takes microseconds to see that a string is one."""
    return cached(_locate, {}).compiled_for(types.unicode_type).entry_point


def locate_all(documents: Sequence[Any]) -> Array:
    """Rows of the address of a string's characters and the bytes that each takes, or of zeros."""
    locate = _locating()
    found = [locate(each) if isinstance(each, str) else (0, 0) for each in documents]
    return np.fromiter(chain.from_iterable(found), np.int64, 2 * len(found)).reshape(-1, 2)


def packed(pieces: Iterable[str], length: int, allocate: Callable[..., Any]) -> Any:
    """Pieces of `length` characters in all, as one array, laid out as a string's are."""
    characters, filled = allocate(length, np.uint8), 0
    for piece in pieces:
        width = 1 if piece.isascii() else _locating()(piece)[1]
        if width > characters.itemsize:
            narrow, characters = characters, allocate(length, f"u{width}")
            characters[:filled] = narrow[:filled]
        _copying(characters.dtype)(piece, characters[filled : filled + len(piece)])
        filled += len(piece)
    return characters


def _copy(text: str, out: Any) -> None:
    for i in range(len(out)):
        out[i] = code_point(text, i)


@functools.cache
def _copying(dtype: np.dtype[Any]) -> Any:
    copy = cached(_copy, ENTRY)  # a `kernel` would never let go of the string
    return copy.compiled_for(types.unicode_type, from_dtype(dtype)[::1]).entry_point


def _decoded(utf8: Any) -> Any:
    length, top = 0, 0
    for byte in utf8:
        length, top = length + (byte & 0xC0 != 0x80), max(top, byte)
    # A string's hash depends on its width, so it must have the narrowest that fits.
    string = _empty_string(1 if top < 0xC4 else 2 if top < 0xF0 else 4, length, top < 0x80)
    i, code = -1, 0
    for byte in utf8:
        if byte & 0xC0 == 0x80:
            code = code << 6 | byte & 0x3F
        else:
            i, code = i + 1, byte & (0x7F if byte < 0xC0 else 0x1F if byte < 0xE0 else 0x0F)
        _set_code_point(string, i, np.uint32(code))
    return string


decoded = cached(_decoded, {"no_cpython_wrapper": True})
"""A new string, from an array of UTF-8."""


@kernel
def line_end(text: str, start: int) -> tuple[int, int]:
    """Where the line that begins at `start` ends, and where the next one begins."""
    length = length_of(text)
    for end in range(start, length):
        code = code_point(text, end)
        if code == _LINE_FEED:
            return end, end + 1
        if code == _CARRIAGE_RETURN:
            return end, end + 1 + (end + 1 < length and code_point(text, end + 1) == _LINE_FEED)
    return length, length
