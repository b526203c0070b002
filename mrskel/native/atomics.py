"""Operations on `array[i]` that other threads see whole, and in order."""

from collections.abc import Callable
from typing import Any

from numba import types

from mrskel.native.bits import data_of
from mrskel.native.compiler import intrinsic


def _on_item(array: Any, returns: Any, operands: int, build: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = builder.gep(data_of(context, builder, array, args[0]), [args[1]])
        return build(builder, item, array.dtype.bitwidth // 8, *args[2:])

    return returns(array, types.int64, *[array.dtype] * operands), generate


@intrinsic
def load_acquire(_: Any, array: Any, i: Any) -> Any:
    """Read an item, and with it all that its writer wrote before `store_release`."""
    return _on_item(array, array.dtype, 0, lambda b, at, size: b.load_atomic(at, "acquire", size))


@intrinsic
def store_release(_: Any, array: Any, i: Any, value: Any) -> Any:
    """Write an item, after everything written so far."""

    def build(builder: Any, item: Any, size: int, new: Any) -> None:
        builder.store_atomic(new, item, "release", size)

    return _on_item(array, types.void, 1, build)


@intrinsic
def claim(_: Any, array: Any, i: Any, value: Any) -> Any:
    """Replace a zero with `value`. Of threads that race to do so, one is told True."""

    def build(builder: Any, item: Any, size: int, new: Any) -> Any:
        return builder.extract_value(
            builder.cmpxchg(item, new.type(0), new, "acquire", "monotonic"), 1
        )

    return _on_item(array, types.boolean, 1, build)


@intrinsic
def fetch_add(_: Any, array: Any, i: Any, amount: Any) -> Any:
    """Add to an item, and give what it was."""
    return _on_item(
        array, array.dtype, 1, lambda b, at, _, n: b.atomic_rmw("add", at, n, "monotonic")
    )
