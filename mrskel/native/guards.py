"""What a user's machine code gets beyond numba's own, so that a mistake costs only an error.

a raise                    frees what the function made (`ledger.py`) and was given
an index                   is always checked (`bounds.py`)
an error after a `try`     is not swallowed
a recursive call           checks the room on the stack (`stack.py`)
a mapper's `while` loop    notices that the run has stopped (`loops.py`)
a fold's + - *             raise, where they would wrap round
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.errors import TypingError
from numba.core.typed_passes import BaseNativeLowering, NativeLowering
from numba.core.unsafe.eh import end_try_block

from mrskel.native.bits import I32
from mrskel.native.bounds import BoundedLower
from mrskel.native.compiler import raise_if
from mrskel.native.emit import EmitType, stop_if_asked
from mrskel.native.ledger import Ledger, forget_references, is_flat
from mrskel.native.loops import open_ended
from mrskel.native.probe import NotingPipeline
from mrskel.native.stack import check_depth

_MAKERS = ("call", "binop", "unary", "arrayexpr", "build_list", "build_set")
_BLOCKS = (types.Array, types.List, types.Set)

# numba's codes for how a call ended. It takes any positive one for a raise, so we can add ours.
_RAISED_IN_PYTHON, _RAISED, _RAISED_WITH_BLOCKS = -1, 1, 2

_CHECKED = {
    getattr(operator, prefix + name): f"s{name}_with_overflow"
    for name in ("add", "sub", "mul")
    for prefix in ("", "i")
}
_OVERFLOW = (
    "A folded value does not fit in int64. Use floats, or remove @ms.jit for integers of any "
    "size. To wrap round on purpose, use uint64."
)


class _GuardedLower(BoundedLower):
    def lower_normal_function(self, fndesc: Any) -> None:
        self.ledger: Ledger | None = None
        super().lower_normal_function(fndesc)
        is_entry = self.owns_blocks and not self.flags.no_cpython_wrapper
        if self.ledger or is_entry:
            self._tidy_up(is_entry)

    def init(self) -> None:
        super().init()
        self.is_generator = self.generator_info is not None
        # A block that was put in an argument, or in a generator's state, may outlive the call.
        self.owns_blocks = not self.is_generator and self._are_flat(self.fndesc.argtypes)
        has_emit = any(isinstance(each, EmitType) for each in self.fndesc.argtypes)
        can_stop = has_emit and not self.is_generator
        self.open_ended = list(open_ended(self.func_ir)) if can_stop else []

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if any(block is each for each in self.open_ended):
            for kind, argument in zip(self.fndesc.argtypes, self.fnargs, strict=True):
                if isinstance(kind, EmitType):
                    stop_if_asked(self.context, self.builder, kind, argument)

    def lower_call(self, kind: Any, call: Any) -> Any:
        callee = self.typeof(call.func.name)
        if isinstance(callee, types.ObjModeDispatcher):  # Python might keep a block that we free
            raise TypingError("Compiled code cannot go back to Python with objmode.", call.loc)
        if isinstance(callee, types.RecursiveCall):
            check_depth(self.context, self.builder)
        result = super().lower_call(kind, call)
        if getattr(callee, "typing_key", None) is end_try_block:
            self._settle_try_depth()
        return result

    def _settle_try_depth(self) -> None:
        """numba ends a `try` twice if its handler ran. The count of open ones would wrap round,
        and every later error would be swallowed."""
        depth = self.context.call_conv._get_try_state(self.builder)
        self.builder.store(depth.type.pointee(int(hasattr(self.builder, "_in_try_block"))), depth)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if not (self.owns_blocks and self._may_make_a_block(kind, expression)):
            return super().lower_expr(kind, expression)
        self.ledger = self.ledger or Ledger(self.context, self.builder)
        names = [each.name for each in expression.list_vars()]
        given = [b for each in names for b in self._blocks(self.typeof(each), self.loadvar(each))]
        if expression.op != "call" or not given:  # a call on an array may make nothing, quickly
            self.ledger.sweep()
        value = super().lower_expr(kind, expression)
        may_grow = not all(isinstance(each, types.Array) for each in _parts(kind))
        for block in self._blocks(kind, value):
            self.ledger.note(block, given, may_grow)
            given.append(block)
        return value

    def return_dynamic_exception(self, error: Any, args: Any, kinds: Any, loc: Any = None) -> None:
        """`raise ValueError(array)` hands the array to Python, so nobody may free it."""
        super().return_dynamic_exception(error, args, kinds, loc)
        models = self.context.data_model_manager
        if any(k and k != types.string and models[k].contains_nrt_meminfo() for k in kinds):
            self.builder.block.terminator.operands = [I32(_RAISED_WITH_BLOCKS)]

    def _may_make_a_block(self, kind: Any, expression: Any) -> bool:
        parts = _parts(kind)
        if not any(isinstance(each, _BLOCKS) for each in parts) or any(map(self._is_other, parts)):
            return False
        is_selection = expression.op == "getitem" and isinstance(
            self.typeof(expression.index.name), types.Array
        )
        operands = [self.typeof(each.name) for each in expression.list_vars()]
        return (is_selection or expression.op in _MAKERS) and self._are_flat([kind, *operands])

    def _is_other(self, kind: Any) -> bool:
        """A string, say, which an exception's message may be."""
        is_counted = self.context.data_model_manager[kind].contains_nrt_meminfo()
        return is_counted and not isinstance(kind, _BLOCKS)

    def _are_flat(self, kinds: Any) -> bool:
        return all(is_flat(self.context, each) for each in kinds)

    def _blocks(self, kind: Any, value: Any) -> list[Any]:
        return [found[-1] for found in self.context.nrt.get_meminfos(self.builder, kind, value)]

    def _tidy_up(self, is_entry: bool) -> None:
        builder, code = self.builder, self._one_exit()
        raised = (builder.icmp_signed("==", code, I32(n)) for n in (_RAISED, _RAISED_IN_PYTHON))
        is_abandoned = builder.or_(*raised)
        if self.ledger:
            self.ledger.close(is_abandoned)
        if is_entry:
            with cgutils.if_unlikely(builder, is_abandoned):
                for argument in zip(self.fndesc.argtypes, self.fnargs, strict=True):
                    forget_references(self.context, builder, *argument)
        builder.ret(code)

    def _one_exit(self) -> Any:
        """Send every return to a new block, go there, and give the code that is returned."""
        builder, blocks = self.builder, self.function.blocks
        returns = [each.terminator for each in blocks if isinstance(each.terminator, ir.Ret)]
        way_out = builder.append_basic_block("exit")
        builder.position_at_end(way_out)
        code = builder.phi(I32)
        for each in returns:
            code.add_incoming(each.return_value, each.parent)
            builder.position_at_end(each.parent)
            builder.remove(each)
            builder.branch(way_out)
        builder.position_at_end(way_out)
        return code


def _parts(kind: Any) -> Any:
    return kind if isinstance(kind, types.BaseTuple) else [kind]


class _ExactLower(_GuardedLower):
    def lower_binop(self, kind: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        are_integers = all(isinstance(each, types.Integer) for each in signature.args)
        if not (function in _CHECKED and signature.return_type == types.int64 and are_integers):
            return super().lower_binop(kind, expression, function)
        context, builder = self.context, self.builder
        operands = (
            context.cast(builder, self.loadvar(each.name), self.typeof(each.name), types.int64)
            for each in (expression.lhs, expression.rhs)
        )
        outcome = getattr(builder, _CHECKED[function])(*operands)
        raise_if(context, builder, builder.extract_value(outcome, 1), OverflowError, _OVERFLOW)
        return context.cast(builder, builder.extract_value(outcome, 0), types.int64, kind)


@register_pass(mutates_CFG=True, analysis_only=False)
class _GuardedLowering(BaseNativeLowering):
    _name, lowering_class = "mrskel_guarded_lowering", _GuardedLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _ExactLowering(BaseNativeLowering):
    _name, lowering_class = "mrskel_exact_lowering", _ExactLower


class GuardedPipeline(NotingPipeline):
    """For a user's function, and for a loop of ours that Python calls to run one."""

    lowering: type = _GuardedLowering

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.passes = [
            (self.lowering if each is NativeLowering else each, name)
            for each, name in passes.passes
        ]
        passes.finalize()
        return [passes]


class ExactPipeline(GuardedPipeline):
    """For a combiner, or the op of a `Reduce` or `Scan`, whose results grow with the input."""

    lowering = _ExactLowering
