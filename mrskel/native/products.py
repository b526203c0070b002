"""`(a * b).sum()` without the array in between, since that is how a convolution is written.

numba would allocate `a * b` for every cell of a stencil, which takes far longer than the
arithmetic. A compiler pass turns it, and `np.sum(a * b)`, into `_sum_of_products(a, b)`.
"""

import operator
from collections import Counter
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, find_callname, guard
from numba.core.untyped_passes import InlineInlinables
from numba.extending import overload
from numba.np.numpy_support import as_dtype

from mrskel.native.guards import GuardedPipeline


def _sum_of_products(a: Any, b: Any) -> Any:
    return np.sum(a * b)


@overload(_sum_of_products, strict=False, jit_options={"forceinline": True})
def _fused(a: Any, b: Any) -> Any:
    if not (_is_simple(a) and _is_simple(b) and a.ndim == b.ndim):
        return _sum_of_products
    dtype = np.result_type(as_dtype(a.dtype), as_dtype(b.dtype))
    if dtype not in (np.int64, np.float32, np.float64):
        return _sum_of_products
    number = dtype.type

    def fused(a: Any, b: Any) -> Any:
        if a.shape != b.shape:
            return number(np.sum(a * b))
        total, left, right = number(0), a.flat, b.flat
        for i in range(a.size):
            total += number(left[i]) * number(right[i])
        return total

    return fused


def _is_simple(kind: Any) -> bool:
    is_contiguous = isinstance(kind, types.Array) and kind.layout == "C" and kind.ndim > 0
    return is_contiguous and isinstance(kind.dtype, types.Number | types.Boolean)


@register_pass(mutates_CFG=False, analysis_only=False)
class _FuseSumsOfProducts(FunctionPass):
    _name = "mrskel_fuse_sums_of_products"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        function._definitions = build_definitions(function.blocks)
        statements = [each for block in function.blocks.values() for each in block.body]
        mentions = Counter(variable.name for each in statements for variable in each.list_vars())
        for block in function.blocks.values():
            for product in list(block.find_insts(ir.Assign)):
                if _is(product, "binop") and mentions[product.target.name] == 2:  # made, then used
                    _fuse(function, block, product)
        function._definitions = build_definitions(function.blocks)
        return True


def _fuse(function: Any, block: Any, product: Any) -> None:
    """If the statements right after `product` do nothing but sum it, make them all one call."""
    start = block.body.index(product)
    call = _summing_call(function, product.target, block.body[start + 1 : start + 3])
    if product.value.fn is operator.mul and call is not None:
        place, operands = product.loc, (product.value.lhs, product.value.rhs)
        callee = ir.Assign(ir.Global("sum", _sum_of_products, place), product.target, place)
        block.body[start : block.body.index(call)] = [callee]
        call.value = ir.Expr.call(product.target, operands, (), place)


def _summing_call(function: Any, array: Any, following: list[Any]) -> Any:
    """The statement `array.sum()` or `np.sum(array)`, if `following` starts with one."""
    first, last = following[0], following[-1]
    if _is(first, "call") and _arguments(first.value) == [array]:
        return first if guard(find_callname, function, first.value) == ("sum", "numpy") else None
    is_method = _is(first, "getattr") and (first.value.value, first.value.attr) == (array, "sum")
    is_called = is_method and _is(last, "call") and last.value.func == first.target
    return last if is_called and last.value.func.is_temp and not _arguments(last.value) else None


def _is(statement: Any, form: str) -> bool:
    return isinstance(statement, ir.Assign) and getattr(statement.value, "op", None) == form


def _arguments(call: Any) -> list[Any]:
    return [*call.args, *dict(call.kws), *filter(None, (call.vararg, call.varkwarg))]


class FusingPipeline(GuardedPipeline):
    """The passes that every muscle goes through, and this one."""

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_FuseSumsOfProducts, InlineInlinables)
        passes.finalize()
        return [passes]
