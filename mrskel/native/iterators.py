"""Text in compiled code: a chunk, and the loops `for word in ...` and `for line in ...`.

An iterator's state is a few stack slots, which LLVM turns into registers. Words come from
the tokeniser a window at a time, so a user's loop only steps through a small array.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.extending import (
    make_attribute_wrapper,
    models,
    overload_method,
    register_model,
    type_callable,
)

from mrskel.native.bits import I8, I32, I64, view_of
from mrskel.native.compiler import call_loaded
from mrskel.native.strings import line_end, string_view
from mrskel.native.tokeniser import MOST_WORDS, Tokeniser, current_tokeniser, tokeniser_type
from mrskel.native.words import WORD, is_string

SPAN_FIELDS = ("address", "width", "start", "stop", "lines_start", "lines_stop", "document")
_WORD_ROWS = types.Array(types.int64, 2, "C")
_SLOT = types.EphemeralPointer(types.int64)


class ChunkType(types.Type):
    """A stretch of one document. Its lines may reach further than its words, or less far."""


CHUNK = ChunkType("text")


@register_model(ChunkType)
class _ChunkModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [("words", types.string), ("lines", types.string), ("document", types.int64)]
        super().__init__(manager, kind, fields)


make_attribute_wrapper(ChunkType, "document", "document")
make_attribute_wrapper(ChunkType, "words", "_string")
overload_method(ChunkType, "__str__")(lambda text: lambda text: text._string)
type_callable(len)(lambda context: lambda text: types.int64 if text == CHUNK else None)


@lower_builtin(len, ChunkType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    chunk = context.make_helper(builder, CHUNK, args[0])
    return context.make_helper(builder, types.string, chunk.words).length


def chunk_from(context: Any, builder: Any, row: Any) -> Any:
    """Generate the chunk that a row of `SPAN_FIELDS` describes."""
    span = {name: builder.load(builder.gep(row, [I64(i)])) for i, name in enumerate(SPAN_FIELDS)}
    string = builder.inttoptr(span["address"], I8.as_pointer()), builder.trunc(span["width"], I32)
    chunk = context.make_helper(builder, CHUNK)
    chunk.words = string_view(context, builder, *string, span["start"], span["stop"])
    chunk.lines = string_view(context, builder, *string, span["lines_start"], span["lines_stop"])
    chunk.document = span["document"]
    return chunk._getvalue()


class _WordsType(types.SimpleIteratorType):
    pass


class _LinesType(types.SimpleIteratorType):
    pass


@register_model(_WordsType)
@register_model(_LinesType)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [
            ("text", types.string),
            ("position", _SLOT),  # how far the text has been read
            ("owner", types.MemInfoPointer(types.voidptr)),  # of `words`, unless on the stack
            ("words", types.CPointer(types.int64)),  # the current window's words,
            ("count", _SLOT),  # their number,
            ("taken", _SLOT),  # and how many the loop has had
        ]
        super().__init__(manager, kind, fields)


def compile_text_loops(words: Callable[..., Any], lines: Callable[..., Any]) -> None:
    """Have compiled code use these iterators where it names the two plain functions."""
    _define_loop(words, _WordsType("words", WORD), 2 * MOST_WORDS)
    _define_loop(lines, _LinesType("lines", types.string), 1)


def _define_loop(function: Callable[..., Any], kind: Any, lanes: int) -> None:
    type_callable(function)(
        lambda c: lambda text: kind if text == CHUNK or is_string(text) else None
    )

    @lower_builtin(function, types.Any)
    def start(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loop = context.make_helper(builder, kind)
        if signature.args[0] == CHUNK:
            loop.text = getattr(context.make_helper(builder, CHUNK, args[0]), kind.name)
        else:
            loop.text = context.cast(builder, args[0], signature.args[0], types.string)
            context.nrt.incref(builder, types.string, loop.text)
        if isinstance(context.fndesc.restype, types.Generator):  # each `yield` gives up the stack
            loop.owner = context.nrt.meminfo_alloc(builder, I64(8 * lanes))
            data = context.nrt.meminfo_data(builder, loop.owner)
            loop.words = builder.bitcast(data, I64.as_pointer())
        else:
            loop.words = cgutils.alloca_once(builder, I64, size=lanes)
        for name in ("position", "count", "taken"):
            setattr(loop, name, cgutils.alloca_once_value(builder, I64(0)))
        return loop._getvalue()


@lower_builtin("iternext", _WordsType)
@iternext_impl(RefType.UNTRACKED)
def _next_word(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], args[0])
    length = context.make_helper(builder, types.string, loop.text).length
    look, refill, scan, take, done = (builder.append_basic_block() for _ in range(5))
    result.set_exhausted()
    builder.branch(look)

    builder.position_at_end(look)
    taken = builder.load(loop.taken)
    has_word = builder.icmp_signed("<", taken, builder.load(loop.count))
    builder.cbranch(has_word, take, refill).set_weights([99, 1])

    builder.position_at_end(refill)
    position = builder.load(loop.position)
    builder.cbranch(builder.icmp_signed("<", position, length), scan, done)

    builder.position_at_end(scan)
    words = view_of(context, builder, _WORD_ROWS, loop.words, [I64(MOST_WORDS), I64(2)])
    kinds = tokeniser_type(), types.string, types.int64, _WORD_ROWS
    given = current_tokeniser(context, builder), loop.text, position, words
    found = call_loaded(context, builder, Tokeniser.scan, kinds, given)
    builder.store(builder.extract_value(found, 0), loop.count)
    builder.store(builder.extract_value(found, 1), loop.position)
    builder.store(I64(0), loop.taken)
    builder.branch(look)

    builder.position_at_end(take)
    rows = builder.bitcast(loop.words, context.get_value_type(WORD).as_pointer())
    result.yield_(builder.load(builder.gep(rows, [taken])))
    result.set_valid()
    builder.store(builder.add(taken, I64(1)), loop.taken)
    builder.branch(done)
    builder.position_at_end(done)


@lower_builtin("iternext", _LinesType)
@iternext_impl(RefType.BORROWED)
def _next_line(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], args[0])
    text, start = context.make_helper(builder, types.string, loop.text), builder.load(loop.position)
    has_line = builder.icmp_signed("<", start, text.length)
    result.set_valid(has_line)
    with builder.if_then(has_line):
        found = call_loaded(
            context, builder, line_end, (types.string, types.int64), (loop.text, start)
        )
        stop, following = cgutils.unpack_tuple(builder, found)
        builder.store(following, loop.position)
        view = string_view(context, builder, text.data, text.kind, start, stop)
        line = context.make_helper(builder, types.string, view)
        line.meminfo = text.meminfo  # a line keeps its text alive
        result.yield_(line._getvalue())
