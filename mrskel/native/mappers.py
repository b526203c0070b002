"""Fuse a user's mapper with a sink, into one function that runs without the GIL."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox

from mrskel.native.bits import I64
from mrskel.native.cache import remembered
from mrskel.native.compiler import ENTRY, Dispatcher, cached, intrinsic
from mrskel.native.emit import EmitType, Encoding
from mrskel.native.errors import compile_error
from mrskel.native.iterators import CHUNK, SPAN_FIELDS, chunk_from
from mrskel.native.muscles import Frozen
from mrskel.native.probe import EmitCall, probe
from mrskel.native.shipped_code import shipped_name
from mrskel.native.structs import Array, address_of, local_copy, unbox_address, write_back

type FusedMapper = Callable[[Any, tuple[Any, ...]], None]  # of a sink and a chunk


class SpansType(types.Type):
    pass


_SPANS = SpansType("spans")
register_model(SpansType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, I64))
unbox(SpansType)(lambda kind, spans, c: NativeValue(unbox_address(spans, c)))


class Spans:
    """Stretches of documents, as rows of `SPAN_FIELDS`. The mapper is called on each in turn.

    So a task may hold thousands of small documents and still be one call from Python.
    """

    _numba_type_ = _SPANS

    def __init__(self, rows: Array, documents: object) -> None:
        self.rows, self.documents = rows, documents  # the rows point into the documents
        self.address = address_of(rows)


def emit_calls(mapper: Frozen, chunk_types: tuple[Any, ...]) -> list[EmitCall]:
    """What the mapper emits for such a chunk. Call it through `Frozen.derive`."""
    kinds = tuple(map(_as_seen_by_mapper, chunk_types))
    name = shipped_name(mapper.function, kinds)
    calls, returns = remembered(name, lambda: probe(mapper.function, kinds))
    if not calls and returns != types.void:
        cause = "What a mapper returns is not used. Call emit(key, value) for each pair."
        raise compile_error(mapper.function, cause)
    return list(calls)


def fuse(
    frozen: Frozen,
    encoding: Encoding,
    sink_type: Any,
    chunk_types: Any,
    combiner: Dispatcher | None,
) -> FusedMapper:
    """Compile `mapper(*chunk, emit)`, where `emit` feeds a sink. Call it through `derive` too."""
    mapper, emitter = frozen.inlined, EmitType(sink_type, encoding, combiner)

    @intrinsic
    def emit_into(_: Any, sink: Any) -> Any:
        return emitter(sink), lambda c, builder, s, args: local_copy(builder, sink, args[0])

    def run_mapper(sink: Any, calls: int, chunk: tuple[Any, ...]) -> None:
        emit, parts = emit_into(sink), _borrowed(chunk)
        for call in range(calls):
            mapper(*_arguments(parts, call, emit))
        _finish(emit)

    kinds = sink_type, types.int64, types.BaseTuple.from_types(chunk_types)
    name = None if combiner else shipped_name(frozen.function, (encoding, kinds))
    run_mapper.__qualname__ = name or run_mapper.__qualname__  # which names its file and its code
    entry = (cached if name else Dispatcher)(run_mapper, ENTRY).compile(kinds)
    if _SPANS not in chunk_types:
        return lambda sink, chunk: entry(sink, 1, chunk)
    text = chunk_types.index(_SPANS)
    return lambda sink, chunk: entry(sink, len(chunk[text].rows), chunk)


def _as_seen_by_mapper(kind: Any) -> Any:
    return CHUNK if kind == _SPANS else kind


@intrinsic
def _arguments(_: Any, chunk: Any, call: Any, emit: Any) -> Any:
    kinds = types.BaseTuple.from_types([*map(_as_seen_by_mapper, chunk), emit])

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = zip(chunk, cgutils.unpack_tuple(builder, args[0], len(chunk)), strict=True)
        given = [_argument(context, builder, kind, part, args[1]) for kind, part in parts]
        return context.make_tuple(builder, kinds, [*given, args[2]])

    return kinds(chunk, types.int64, emit), generate


def _argument(context: Any, builder: Any, kind: Any, part: Any, call: Any) -> Any:
    if kind == _SPANS:
        rows = builder.inttoptr(part, I64.as_pointer())
        row = builder.gep(rows, [builder.mul(call, I64(len(SPAN_FIELDS)))])
        return chunk_from(context, builder, row)
    context.nrt.incref(builder, kind, part)
    return part


@intrinsic
def _borrowed(_: Any, chunk: Any) -> Any:
    """The chunk, with no reference counts on its arrays and strings, which Python keeps alive.

    Slices of them then cost no atomic operations, and a mapper that raises cannot leak them.
    """
    return chunk(chunk), lambda c, builder, s, args: _uncounted(c, builder, chunk, args[0])


def _uncounted(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        parts = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        return context.make_tuple(builder, kind, [_uncounted(context, builder, *p) for p in parts])
    if isinstance(kind, types.Array | types.UnicodeType):
        view = context.make_helper(builder, kind, value)
        view.meminfo, view.parent = view.meminfo.type(None), view.parent.type(None)
        return view._getvalue()
    context.nrt.incref(builder, kind, value)
    return value


@intrinsic
def _finish(_: Any, emit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        write_back(builder, emit.sink, args[0])

    return types.void(emit), generate


def _seed(seed: int) -> None:
    random.seed(seed ^ 0x5BD1E995)  # with one seed, the two would give the same numbers
    np.random.seed(seed)  # noqa: NPY002


seed_thread = cached(_seed, {})
"""Seed both generators that compiled code draws from. Each thread has its own."""
