"""The ways past an array's end that numba's own bounds checks leave open."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.lowering import Lower


class BoundedLower(Lower):
    """Turns numba's typed statements into LLVM's instructions, with two more checks."""

    def lower_getitem(self, kind: Any, expr: Any, source: Any, index: Any, signature: Any) -> Any:
        if not isinstance(signature.args[0], types.NumpyFlatType):
            return super().lower_getitem(kind, expr, source, index, signature)
        item = self._at_flat_index(operator.getitem, signature, source, index)
        return self.context.cast(self.builder, item, signature.return_type, kind)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        if not isinstance(signature.args[0], types.NumpyFlatType):
            return super().lower_setitem(target, index, value, signature)
        return self._at_flat_index(operator.setitem, signature, target, index, value)

    def lower_call(self, kind: Any, call: Any) -> Any:
        if getattr(self.typeof(call.func.name), "typing_key", None) is np.bincount and call.args:
            numbers = call.args[0].name
            signature = types.void(self.typeof(numbers))
            given = [self.loadvar(numbers)]
            self.context.compile_internal(self.builder, _check_first, signature, given)
        return super().lower_call(kind, call)

    def _at_flat_index(self, function: Any, signature: Any, *variables: Any) -> Any:
        """`array.flat[i]`, where numba neither checks `i` nor counts from the end."""
        context, builder = self.context, self.builder
        flat, index, *value = map(self._cast_var, variables, signature.args, strict=True)
        size = context.get_function(len, types.intp(signature.args[0]))(builder, [flat])
        is_negative = cgutils.is_neg_int(builder, index)
        index = builder.select(is_negative, builder.add(index, size), index)
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
            self.return_exception(IndexError, ("index is out of bounds",), self.loc)
        return context.get_function(function, signature)(builder, [flat, index, *value])


def _check_first(numbers: Any) -> None:
    """numba's `np.bincount` checks all but this one."""
    if len(numbers) and numbers[0] < 0:
        raise ValueError("bincount(): first argument must be non-negative")
