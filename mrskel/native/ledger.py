"""Free the arrays and lists that a compiled function made, if it raises.

numba leaves at once, without dropping its references, and its optimiser relies on that. So the
counts cannot be put right. Instead a function notes each block that it makes, in a small ledger
on its stack. Once it has raised, nobody can reach those blocks, whatever their counts say.

A block is numba's `MemInfo`, a record that begins with its count of references.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from mrskel.native.bits import I8, I64, call_external
from mrskel.native.compiler import call_loaded, inline, intrinsic

CAPACITY = 32  # living blocks; any more are left to numba
LEAST_BYTES = 1024  # for a smaller array, book-keeping would cost more than a leak
_SIZE_WORD = 4  # of a block
_ENTRIES = types.CPointer(types.int64)  # how many blocks there are, then their addresses
_OPAQUE = (types.ListType, types.DictType, types.Generator, types.NumPyRandomGeneratorType)


def is_flat(context: Any, kind: Any) -> bool:
    """Whether a value of this type has no block that might refer to another."""
    models = context.data_model_manager
    inside = models[kind].traverse_types()
    contents = (each.dtype for each in inside if isinstance(each, types.MemInfoPointer))
    is_nested = any(models[each].contains_nrt_meminfo() for each in contents)
    return not is_nested and not any(isinstance(each, _OPAQUE) for each in inside)


class Ledger:
    """Generates one function's book-keeping. LLVM drops it all if no block is ever new."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder
        self.entries = cgutils.alloca_once(builder, I64, size=1 + CAPACITY)
        with builder.goto_entry_block():
            self.is_open = builder.alloca(cgutils.bool_t)
            builder.store(cgutils.false_bit, self.is_open)

    def note(self, block: Any, operands: list[Any], may_grow: bool) -> None:
        """Compiled code has no global blocks, so one that no operand had must be new."""
        builder = self.builder
        address, is_new = builder.ptrtoint(block, I64), cgutils.is_not_null(builder, block)
        for each in operands:
            differs = builder.icmp_unsigned("!=", address, builder.ptrtoint(each, I64))
            is_new = builder.and_(is_new, differs)
        with builder.if_then(is_new), builder.if_then(self._is_worth_noting(block, may_grow)):
            count = builder.select(builder.load(self.is_open), builder.load(self.entries), I64(0))
            builder.store(count, self.entries)
            builder.store(cgutils.true_bit, self.is_open)
            self._call(_note, address)

    def sweep(self) -> None:
        """Free the blocks that only the ledger still holds, so that it adds nothing to the peak."""
        with self.builder.if_then(self.builder.load(self.is_open)):
            self._call(_sweep)

    def close(self, is_abandoned: Any) -> None:
        with self.builder.if_then(self.builder.load(self.is_open)):
            self._call(_close, self.builder.zext(is_abandoned, I64))

    def _is_worth_noting(self, block: Any, may_grow: bool) -> Any:
        builder = self.builder
        size = builder.gep(builder.bitcast(block, I64.as_pointer()), [I64(_SIZE_WORD)])
        return builder.icmp_unsigned(">=", builder.load(size), I64(0 if may_grow else LEAST_BYTES))

    def _call(self, function: Any, *numbers: Any) -> None:
        kinds = _ENTRIES, *(types.int64 for _ in numbers)
        call_loaded(self.context, self.builder, function, kinds, (self.entries, *numbers))


@inline
def _note(entries: Any, block: int) -> None:
    _sweep(entries)
    if entries[0] < CAPACITY:
        _references(block)[0] += 1  # the ledger's own, or the address might be used again
        entries[0] += 1
        entries[entries[0]] = block


@inline
def _sweep(entries: Any) -> None:
    for i in range(entries[0], 0, -1):
        if _references(entries[i])[0] == 1:
            _free(entries[i])
            entries[i] = entries[entries[0]]
            entries[0] -= 1


@inline
def _close(entries: Any, is_abandoned: int) -> None:
    for i in range(1, entries[0] + 1):
        references = _references(entries[i])
        references[0] -= 1
        if is_abandoned or references[0] == 0:
            _free(entries[i])


@intrinsic
def _references(_: Any, block: Any) -> Any:
    return _ENTRIES(block), lambda c, builder, s, args: builder.inttoptr(args[0], I64.as_pointer())


@intrinsic
def _free(_: Any, block: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = builder.inttoptr(args[0], I8.as_pointer())
        call_external(builder, "NRT_MemInfo_call_dtor", ir.VoidType(), pointer)

    return types.void(block), generate


def forget_references(context: Any, builder: Any, kind: Any, argument: Any) -> None:
    """Leave one reference to each array from Python: its caller's, who is about to drop it."""
    if isinstance(kind, types.BaseTuple):
        for part in zip(kind, cgutils.unpack_tuple(builder, argument, len(kind)), strict=True):
            forget_references(context, builder, *part)
    elif isinstance(kind, types.Array):
        block = context.make_helper(builder, kind, argument).meminfo
        with builder.if_then(cgutils.is_not_null(builder, block)):
            builder.store(I64(1), builder.bitcast(block, I64.as_pointer()))
