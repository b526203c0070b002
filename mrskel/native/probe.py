"""Find out what a mapper emits, before any store exists, by type inference alone."""

import itertools
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from numba import types
from numba.core import compiler, ir, registry
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import AnalysisPass, PassManager, register_pass
from numba.core.errors import TypingError
from numba.core.imputils import lower_builtin
from numba.core.typed_passes import NopythonTypeInference
from numba.core.typing import signature as signature_of
from numba.core.untyped_passes import InlineInlinables
from numba.extending import models, register_model

from mrskel.native.arithmetic import WidenOperands

_WITHOUT_TEXT = (types.Float, types.Complex, types.Boolean, types.BaseTuple, types.Array)


@dataclass(frozen=True)
class EmitCall:
    """One `emit(key, value)` in the source, with numba's types."""

    key: Any
    value: Any
    place: tuple[str, int]


class EmitterType(types.Callable):
    """Whatever is passed as `emit`. A call is replaced by the code registered for the subclass."""

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        if len(args) != 2 or keywords:
            return None
        return signature_of(types.void, *args, recvr=self)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return type(self)


class _ProbeType(EmitterType):
    _serials = itertools.count()

    def __init__(self) -> None:
        self.calls: list[EmitCall] = []
        super().__init__(f"emit{next(self._serials)}")


register_model(_ProbeType)(models.OpaqueModel)
lower_builtin(_ProbeType, _ProbeType, types.Any, types.Any)(lambda c, *_: c.get_dummy_value())


@register_pass(mutates_CFG=False, analysis_only=True)
class _NoteEmits(AnalysisPass):
    _name = "mrskel_note_emits"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for call, signature in state.calltypes.items():
            if isinstance(probe := getattr(signature, "recvr", None), _ProbeType):
                key, value = signature.args
                probe.calls.append(EmitCall(key, value, (call.loc.filename, call.loc.line)))
        return False


@register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseFalseText(AnalysisPass):
    """For `str(0.5)` or `f"{0.5}"`, numba would give the text "<object type:float64>"."""

    _name = "mrskel_refuse_false_text"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for call, signature in state.calltypes.items():
            if isinstance(call, ir.Print) and "text" in map(str, signature.args):
                raise TypingError("To print a chunk of text, write print(str(text)).", call.loc)
            callee = state.typemap[call.func.name] if getattr(call, "op", "") == "call" else None
            if getattr(callee, "typing_key", None) in (str, repr):
                for kind in signature.args:
                    if isinstance(kind, _WITHOUT_TEXT):
                        raise TypingError(f"Compiled code cannot write a {kind} as text.", call.loc)
        return False


@register_pass(mutates_CFG=False, analysis_only=True)
class _StopWithReturnType(AnalysisPass):
    _name = "mrskel_stop_with_return_type"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.cr = state.return_type
        return False


class NotingPipeline(compiler.CompilerBase):
    """numba's usual passes, and ours, since a mapper may hand `emit` to a helper."""

    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(WidenOperands, InlineInlinables)
        passes.add_pass_after(_NoteEmits, NopythonTypeInference)
        passes.add_pass_after(_RefuseFalseText, NopythonTypeInference)
        passes.finalize()
        return [passes]


class _TypingPipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = PassManager("typing")
        passes.passes += compiler.DefaultPassBuilder.define_untyped_pipeline(self.state).passes
        passes.add_pass_after(WidenOperands, InlineInlinables)
        for each in (NopythonTypeInference, _NoteEmits, _StopWithReturnType):
            passes.add_pass(each)
        passes.finalize()
        return [passes]


@global_compiler_lock
def probe(mapper: FunctionType, chunk_types: tuple[Any, ...]) -> tuple[list[EmitCall], Any]:
    """The mapper's calls of `emit`, and the type that it returns."""
    emit, flags, target = _ProbeType(), compiler.Flags(), registry.cpu_target
    target.options.parse_as_flags(flags, {"nopython": True})
    defaults = mapper.__defaults__ or ()
    unfilled = mapper.__code__.co_argcount - len(chunk_types) - 1
    omitted = map(types.Omitted, defaults[len(defaults) - unfilled :])
    contexts = target.typing_context, target.target_context
    kinds = (*chunk_types, emit, *omitted)
    returns = compiler.compile_extra(
        *contexts, mapper, kinds, None, flags, {}, pipeline_class=_TypingPipeline
    )
    return sorted(emit.calls, key=lambda call: call.place), returns
