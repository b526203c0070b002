"""`emit` in compiled code: encode the pair, and hand it to the worker's sink, all inlined.

A sink is a struct with the fields and methods of `mrskel.stores.Sink`. The mapper works on a
copy of it that lives in registers, and only `buffer_full` goes back to the real one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin
from numba.extending import models, register_model

from mrskel.native.bits import I64, data_of, view_of
from mrskel.native.codec import Kind, each_item, encode, encode_array, is_array
from mrskel.native.compiler import Dispatcher, call_address, call_linked, intrinsic
from mrskel.native.pairs import COMBINE, LANES, fold_lane, lanes_type
from mrskel.native.probe import EmitterType
from mrskel.native.structs import at_home, call_python, field_pointer, read_field

# A combiner is tried on values from the buffer. So the first 2¹² of every 2¹⁷ pairs all go there.
_UNSAMPLED = 2**17 - 2**12


@dataclass(frozen=True)
class Encoding:
    """What is stored of each pair."""

    key: Kind
    value: Kind
    stored: Literal["value", "one", "value and one"] = "value"  # the ones serve count and mean
    key_range: int | None = None


class EmitType(EmitterType):
    def __init__(self, sink: Any, encoding: Encoding, combiner: Dispatcher | None) -> None:
        self.sink, self.encoding, self.combiner = sink, encoding, combiner
        super().__init__(f"emit({sink}, {encoding}, {combiner and id(combiner)})")


register_model(EmitType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, I64.as_pointer()))


@intrinsic
def buffer_full(_: Any, sink: Any) -> Any:
    """The one way out of a running mapper: call the kernel at `sink.hook`, on the real sink."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        with at_home(builder, sink, args[0]) as home:
            hook = read_field(context, builder, sink, home, "hook")
            call_address(context, builder, hook, types.void(sink), [home])

    return types.void(sink), generate


def stop_if_asked(context: Any, builder: Any, emit: EmitType, sink: Any) -> None:
    """Generate a look at the run's flag, for a loop that may never fill the buffer."""
    flags = read_field(context, builder, emit.sink, sink, "stopping")
    flag = data_of(context, builder, emit.sink.fields["stopping"], flags)
    is_stopping = cgutils.is_not_null(builder, builder.load_atomic(flag, "monotonic", 8))
    with cgutils.if_unlikely(builder, is_stopping):
        call_python(context, builder, sink, "stop", [], [])
        builder.unreachable()


@lower_builtin(EmitType, EmitType, types.Any, types.Any)
def _emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    emit, given_key, given_value = signature.args
    call = _Call(context, builder, emit, args[0])
    key = encode(context, builder, args[1], given_key, emit.encoding.key, is_key=True)
    call.check_range(key[0])
    call.count()
    if emit.encoding.stored == "one":
        call.put(key, [I64(1)])
    elif is_array(emit.encoding.value):
        call.put_array(key, args[2], given_value)
    else:
        value = encode(context, builder, args[2], given_value, emit.encoding.value, is_key=False)
        (call.combine if emit.combiner else call.put)(key, value + call.tally)
    return context.get_dummy_value()


class _Call:
    """Generates the steps of one `emit(key, value)`."""

    def __init__(self, context: Any, builder: Any, emit: EmitType, sink: Any) -> None:
        self.context, self.builder, self.sink = context, builder, sink
        self.kind, self.encoding = emit.sink, emit.encoding
        self.combiner, self.steps = emit.combiner, emit.sink.fields["layout"].fold
        one = builder.bitcast(ir.DoubleType()(1.0), I64)
        self.tally = [one] if self.encoding.stored == "value and one" else []

    def check_range(self, key: Any) -> None:
        if self.encoding.key_range is not None:
            is_outside = self.builder.icmp_unsigned(">=", key, I64(self.encoding.key_range))
            with cgutils.if_unlikely(self.builder, is_outside):
                kind = types.uint64 if self.encoding.key == types.uint64 else types.int64
                call_python(self.context, self.builder, self.sink, "refuse_key", [kind], [key])
                self.builder.unreachable()

    def count(self) -> None:
        pairs = field_pointer(self.builder, self.kind, self.sink, "pairs")
        self.builder.store(self.builder.add(self.builder.load(pairs), I64(1)), pairs)

    def put(self, key: list[Any], value: list[Any]) -> None:
        self._call("put", key, value)

    def combine(self, key: list[Any], value: list[Any]) -> None:
        """The stores call a combiner through its address, but here it can be inlined."""
        new = cgutils.alloca_once_value(self.builder, cgutils.pack_array(self.builder, value, I64))
        with self._if_held(key) as (held, then, otherwise):
            with then:
                self._combine_into(held, new, I64(len(value)))
            with otherwise:
                self._call("append", key, value)

    def put_array(self, key: list[Any], value: Any, given: Any) -> None:
        context, builder = self.context, self.builder
        if isinstance(given, types.Optional):
            value, given = context.cast(builder, value, given, given.type), given.type
        length = context.make_array(given)(context, builder, value).nitems
        is_unexpected = builder.icmp_signed("!=", length, self._field("array_length"))
        with cgutils.if_unlikely(builder, is_unexpected), at_home(builder, self.kind, self.sink):
            call_python(context, builder, self.sink, "fit_arrays", [types.int64], [length])
        if self.combiner or not self.steps:  # a combiner may change its arguments: it needs a copy
            self._append_array(key, value, given, length)
            return
        with self._if_held(key) as (held, then, otherwise):
            with then:
                self._fold_array(held, value, given, length)
            with otherwise:
                self._append_array(key, value, given, length)

    @contextmanager
    def _if_held(self, key: list[Any]) -> Iterator[tuple[Any, Any, Any]]:
        """Generate a branch on whether the sink has the key's value at hand, and give its lanes."""
        builder = self.builder
        is_held, held = cgutils.unpack_tuple(builder, self._call("held_for", key), 2)
        if self.combiner:
            skipped = builder.and_(builder.sub(self._field("pairs"), I64(1)), I64(_UNSAMPLED))
            is_held = builder.and_(is_held, cgutils.is_not_null(builder, skipped))
        lanes = data_of(self.context, builder, LANES, held)
        with builder.if_else(is_held, likely=True) as branches:
            yield lanes, *branches

    def _combine_into(self, held: Any, new: Any, lanes: Any) -> None:
        both = [view_of(self.context, self.builder, LANES, each, [lanes]) for each in (held, new)]
        call_linked(self.context, self.builder, self.combiner, COMBINE.args, both)

    def _fold_array(self, held: Any, value: Any, given: Any, length: Any) -> None:
        context, builder, step = self.context, self.builder, self.steps[0]
        with each_item(context, builder, value, given, self.encoding.value) as (i, lane):
            fold_lane(context, builder, step, builder.gep(held, [i]), lane)
        for one in self.tally:
            fold_lane(context, builder, step, builder.gep(held, [length]), one)

    def _append_array(self, key: list[Any], value: Any, given: Any, length: Any) -> None:
        context, builder = self.context, self.builder
        place = [self._call("new_row", key), I64(len(key))]
        rows = self.kind.fields["buffer"]
        buffer = context.make_array(rows)(context, builder, self._field("buffer"))
        out = cgutils.get_item_pointer(context, builder, rows, buffer, place)
        encode_array(context, builder, value, given, self.encoding.value, out)
        for one in self.tally:
            builder.store(one, builder.gep(out, [length]))

    def _field(self, name: str) -> Any:
        return read_field(self.context, self.builder, self.kind, self.sink, name)

    def _call(self, method: str, *lanes: list[Any]) -> Any:
        kinds = [self.kind, *(lanes_type(len(each)) for each in lanes)]
        args = [self.sink, *(cgutils.pack_array(self.builder, each, I64) for each in lanes)]
        return call_linked(self.context, self.builder, getattr(self.kind.cls, method), kinds, args)
