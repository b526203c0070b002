"""How the engine's own functions are compiled. All compiler options are set here."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, cast

import llvmlite.binding
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.itanium_mangler import mangle
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic as numba_intrinsic

from mrskel.native.cache import KernelCache
from mrskel.native.clock import compiling

ENTRY = {"nogil": True}
INLINED = {"forceinline": True, "no_cpython_wrapper": True}
CHECKED = {"boundscheck": True}
_BARE = {"_nrt": False, "error_model": "numpy"}  # no allocation and no checks


class Dispatcher(CPUDispatcher):
    """A numba function whose compile time is put on the clock."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], **more: Any) -> None:
        options = {"nopython": True, "no_cfunc_wrapper": True, **options}
        super().__init__(function, targetoptions=options, **more)
        self._addresses: dict[tuple[Any, ...], int] = {}

    def compile(self, signature: Any) -> Any:
        with compiling():
            return super().compile(signature)

    def _compilation_chain_init_hook(self) -> None:
        """numba would search all packages for extensions. It does so anyway if it must compile."""

    def compiled_for(self, *argument_types: Any) -> Any:
        """numba's record of the machine code for these types."""
        if argument_types not in self.overloads:
            self.compile(argument_types)
        return self.overloads[argument_types]

    def address_for(self, *argument_types: Any) -> int:
        """Where that machine code is."""
        if argument_types not in self._addresses:
            with compiling(), global_compiler_lock:
                compiled = self.compiled_for(*argument_types)
                address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
            self._addresses[argument_types] = address
        return self._addresses[argument_types]


_kernels: dict[str, Dispatcher] = {}


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that runs without the GIL, allocates nothing and checks no bounds."""
    return cast(F, cached(function, ENTRY | _BARE))


def inline[F: Callable[..., Any]](function: F) -> F:
    """Like `kernel`, for a small function that only compiled code calls."""
    return cast(F, cached(function, INLINED | _BARE))


def cached(function: Callable[..., Any], options: dict[str, Any], **more: Any) -> Dispatcher:
    """A dispatcher that keeps its code on disk, if the function is one of ours."""
    dispatcher = Dispatcher(function, options, **more)
    if function.__module__.startswith("mrskel."):
        name = f"{function.__module__}.{function.__qualname__}"
        dispatcher._cache, _kernels[name] = KernelCache(name), dispatcher
    return dispatcher


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function by the LLVM instructions that stand for each call.

    The definition gets the arguments' types, and returns a signature and a code generator.
    """
    return cast(Callable[..., Any], numba_intrinsic(definition))


def call_linked(context: Any, builder: Any, function: Any, kinds: Sequence[Any], args: Any) -> Any:
    """Generate a call to a copy of `function`, which LLVM may inline."""
    compiled = function.compiled_for(*kinds)
    context.add_linking_libs([compiled.library])
    return context.call_internal(builder, compiled.fndesc, compiled.signature, args)


def call_address(context: Any, builder: Any, address: Any, signature: Any, args: Any) -> Any:
    """Generate a call to the compiled function at `address`. Its exceptions pass through."""
    convention = context.call_conv
    function_type = convention.get_function_type(signature.return_type, signature.args)
    function = builder.inttoptr(address, function_type.as_pointer())
    status, result = convention.call_function(
        builder, function, signature.return_type, signature.args, args
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def call_loaded(context: Any, builder: Any, function: Any, kinds: Sequence[Any], args: Any) -> Any:
    """Generate a call to a kernel where it already is, so that users do not wait for a copy."""
    publish = functools.partial(_published, function._cache.name, tuple(kinds))
    context.active_code_library._reload_init.add(publish)  # for a process that loads the caller
    signature = function.compiled_for(*kinds).signature
    function_type = context.call_conv.get_function_type(signature.return_type, signature.args)
    declared = cgutils.get_or_insert_function(builder.module, function_type, publish())
    address = builder.ptrtoint(declared, context.get_value_type(types.int64))
    return call_address(context, builder, address, signature, args)


def _published(name: str, kinds: tuple[Any, ...]) -> str:
    """A symbol for a kernel, which is the same in every process."""
    symbol = mangle(name, kinds)
    llvmlite.binding.add_symbol(symbol, _kernels[name].address_for(*kinds))
    return cast(str, symbol)


def raise_if(context: Any, builder: Any, condition: Any, error: type, message: str) -> None:
    """Generate a test that raises `error(message)`."""
    with cgutils.if_unlikely(builder, condition):
        context.call_conv.return_user_exc(builder, error, (message,))
