"""The loops of a compiled `Reduce` or `Scan`, with a user's `op(a, b)` inlined.

They work on contiguous arrays of one dtype. An item is a number, or a row along the first
axis, which `op` sees as an array or as a tuple. Call these through `Frozen.derive`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import from_dtype, types
from numba.np.numpy_support import as_dtype
from numba.np.unsafe.ndarray import to_fixed_tuple

from mrskel.native.compiler import ENTRY, INLINED, Dispatcher
from mrskel.native.guards import GuardedPipeline
from mrskel.native.muscles import Frozen
from mrskel.native.structs import Array

Loop = Callable[[Array, Array], None]


class Item(NamedTuple):
    """What `op` is given: an array of `ndim` axes, a tuple of `width` numbers, or a number."""

    dtype: np.dtype[Any]
    ndim: int = 0
    width: int = 0

    @property
    def kind(self) -> Any:
        number = from_dtype(self.dtype)
        if self.width:
            return types.UniTuple(number, self.width)
        return types.Array(number, self.ndim, "C") if self.ndim else number


def closed_under(op: Frozen, item: Item) -> Item | None:
    """The item that also holds whatever `op` makes of two such, if there is one."""
    omitted = map(types.Omitted, op.with_defaults((None, None))[2:])
    compiled = op.inlined.compiled_for(item.kind, item.kind, *omitted)
    returned = _as_item(compiled.signature.return_type)
    if returned is None or returned.ndim != item.ndim or item.width not in (0, returned.width):
        return None
    both = returned._replace(dtype=np.result_type(item.dtype, returned.dtype))
    return item if both == item else closed_under(op, both)


def _as_item(kind: Any) -> Item | None:
    if isinstance(kind, types.Array):
        return Item(as_dtype(kind.dtype), kind.ndim)
    is_tuple = type(kind) in (types.Tuple, types.UniTuple)
    parts = [types.unliteral(each) for each in (kind if is_tuple else [kind])]
    if not parts or not all(isinstance(each, types.Number | types.Boolean) for each in parts):
        return None
    dtype = np.result_type(*map(as_dtype, parts))
    return Item(dtype, 1, len(parts)) if is_tuple else Item(dtype)


def compile_total(op: Frozen, item: Item) -> Loop:
    """`total(items, out)` puts the fold of all the items in `out[0]`."""
    combine, read, write = op.inlined, _reader(item), _writer(item)

    def total(items: Array, out: Array) -> None:
        held = read(items, 0)
        for i in range(1, len(items)):
            held = combine(held, read(items, i))
        write(out, 0, held)

    return _compiled(total, item)


def compile_quarters(op: Frozen, item: Item) -> Loop:
    """`quarters(items, out)` puts the fold of each quarter of the items in `out[:4]`.

    Each step of a fold waits for the last, so a core can do four folds in the time of one.
    """
    combine, read, write = op.inlined, _reader(item), _writer(item)

    def quarters(items: Array, out: Array) -> None:
        n = len(items) // 4
        a, b, c, d = read(items, 0), read(items, n), read(items, 2 * n), read(items, 3 * n)
        for i in range(1, n):
            a, b = combine(a, read(items, i)), combine(b, read(items, n + i))
            c, d = combine(c, read(items, 2 * n + i)), combine(d, read(items, 3 * n + i))
        for i in range(4 * n, len(items)):
            d = combine(d, read(items, i))
        for i, held in enumerate((a, b, c, d)):
            write(out, i, held)

    return _compiled(quarters, item, held="a b c d")


def compile_prefixes(op: Frozen, item: Item) -> Loop:
    """`prefixes(items, out)` puts the fold of `items[: i + 1]` in each `out[i]`."""
    combine, read, write = op.inlined, _reader(item), _writer(item)

    def prefixes(items: Array, out: Array) -> None:
        held = read(items, 0)
        write(out, 0, held)
        for i in range(1, len(items)):
            held = combine(held, read(items, i))
            write(out, i, held)

    return _compiled(prefixes, item)


def compile_carry(op: Frozen, item: Item) -> Loop:
    """`carry(before, out)` turns each `out[i]` into `op(before[0], out[i])`."""
    combine, read, write = op.inlined, _reader(item), _writer(item)

    def carry(before: Array, out: Array) -> None:
        first = read(before, 0)
        for i in range(len(out)):
            held = combine(first, read(out, i))
            write(out, i, held)

    return _compiled(carry, item)


def _reader(item: Item) -> Dispatcher:
    if width := item.width:
        return Dispatcher(lambda items, i: to_fixed_tuple(items[np.uint64(i)], width), INLINED)
    return Dispatcher(lambda items, i: items[np.uint64(i)], INLINED)


def _writer(item: Item) -> Dispatcher:
    """numba's own assignment of a row is slow to compile and to run."""
    width = item.width

    def write_number(out: Array, i: int, value: Any) -> None:
        out[np.uint64(i)] = value

    def write_tuple(out: Array, i: int, value: Any) -> None:
        for j in range(width):
            out[np.uint64(i), j] = value[j]

    def write_array(out: Array, i: int, value: Any) -> None:
        row = out[i]
        if value.shape != row.shape:
            raise ValueError("A compiled op must give results of one shape for rows of one shape")
        for index in np.ndindex(row.shape):
            row[index] = value[index]

    return Dispatcher(write_tuple if width else write_array if item.ndim else write_number, INLINED)


def _compiled(loop: Loop, item: Item, held: str = "held") -> Loop:
    arrays = types.Array(from_dtype(item.dtype), item.ndim + 1, "C")
    pinned = dict.fromkeys(held.split(), item.kind) if item.width or not item.ndim else {}
    entry = Dispatcher(loop, ENTRY, locals=pinned, pipeline_class=GuardedPipeline)
    compiled: Loop = entry.compile((arrays, arrays))
    return compiled
