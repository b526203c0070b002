"""Hints that change a compiled muscle's speed and never its result."""

from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from mrskel.native.bits import I8, prefetch_address


def prefetch(array: Any, index: int) -> None:
    """Say that `array[index]` will be read soon. Any index is safe; plain Python ignores it.

    >>> import numpy as np
    >>> prefetch(np.arange(3), 1000)
    """


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Any:
    def returns(array: Any, index: Any) -> Any:
        is_indexable = isinstance(array, types.Array) and array.ndim > 0
        return types.void if is_indexable and isinstance(index, types.Integer) else None

    return returns


@lower_builtin(prefetch, types.Array, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    view = context.make_array(signature.args[0])(context, builder, args[0])
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    offset = builder.mul(index, builder.extract_value(view.strides, 0))
    prefetch_address(builder, builder.gep(builder.bitcast(view.data, I8.as_pointer()), [offset]))
    return context.get_dummy_value()
