"""Arithmetic on narrow unsigned integers, such as pixels, is signed in compiled code.

numba widens two `uint8` to `uint64`, so that `3 - 5` would be 18446744073709551614. A compiler
pass turns `a - b` into `widened(a, b) - widened(b, a)`, which costs nothing at run time.
"""

import operator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.imputils import impl_ret_borrowed
from numba.core.ir_utils import build_definitions

from mrskel.native.compiler import intrinsic

_FORMS = ("unary", "binop", "inplace_binop")
_OPERATORS = {
    getattr(operator, prefix + name)
    for name in ("add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift")
    for prefix in ("", "i")
} | {operator.and_, operator.or_, operator.xor, operator.neg}


@intrinsic
def _widened(_: Any, value: Any, other: Any) -> Any:
    """Beside a `uint64` a value stays unsigned, or numba would make the result a float."""
    is_narrow = isinstance(value, types.Integer) and not value.signed and value.bitwidth < 64
    is_beside_number = isinstance(other, types.Number | types.Boolean) and other != types.uint64
    kind = types.int64 if is_narrow and is_beside_number else value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return impl_ret_borrowed(
            context, builder, kind, context.cast(builder, args[0], value, kind)
        )

    return kind(value, other), generate


@register_pass(mutates_CFG=False, analysis_only=False)
class WidenOperands(FunctionPass):
    _name = "mrskel_widen_operands"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        for block in function.blocks.values():
            body: list[Any] = []
            for statement in block.body:
                for name, value, other in _operands(getattr(statement, "value", None)):
                    if _may_be_narrow(function, value):
                        setattr(statement.value, name, _call_widened(block, body, value, other))
                body.append(statement)
            block.body = body
        function._definitions = build_definitions(function.blocks)
        return True


def _operands(expression: Any) -> list[tuple[str, Any, Any]]:
    is_operator = isinstance(expression, ir.Expr) and expression.op in _FORMS
    if not is_operator or expression.fn not in _OPERATORS:
        return []
    if expression.op == "unary":
        return [("value", expression.value, expression.value)]
    return [("lhs", expression.lhs, expression.rhs), ("rhs", expression.rhs, expression.lhs)]


def _may_be_narrow(function: Any, variable: Any) -> bool:
    """Constants and results of arithmetic never are. Left alone, array expressions still fuse."""
    return not all(
        isinstance(each, ir.Const) or _operands(each)
        for each in function._definitions[variable.name]
    )


def _call_widened(block: Any, body: list[Any], value: Any, other: Any) -> Any:
    place = value.loc
    callee, result = (block.scope.redefine("$widened", place) for _ in range(2))
    body.append(ir.Assign(ir.Global("widened", _widened, place), callee, place))
    body.append(ir.Assign(ir.Expr.call(callee, (value, other), (), place), result, place))
    return result
