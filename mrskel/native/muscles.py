"""`@jit`: a user's function, compiled for the values that its globals have at each run."""

import functools
import inspect
import reprlib
import threading
import warnings
from annotationlib import Format
from collections import OrderedDict
from collections.abc import Callable, Hashable
from types import FunctionType
from typing import Any, cast

from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, NumbaWarning

from mrskel.native.arguments import as_argument
from mrskel.native.capture import fingerprint, holds_large_arrays, self_contained
from mrskel.native.clock import compiling
from mrskel.native.compiler import CHECKED, ENTRY, INLINED, Dispatcher, cached
from mrskel.native.errors import compile_error, explained
from mrskel.native.guards import ExactPipeline, GuardedPipeline
from mrskel.native.shipped_code import shipped_name
from mrskel.native.structs import type_of
from mrskel.native.tokeniser import THREAD_KEY_SYMBOL, Tokeniser
from mrskel.native.words import WORD

_MOST_REMEMBERED = 256


class Jit:
    """A function marked `@jit`. `plain` is the function as it was written."""

    def __init__(self, function: FunctionType) -> None:
        functools.update_wrapper(self, function)
        self.plain = function

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if keywords or len(args) != self.plain.__code__.co_argcount:
            bound = signature_of(self.plain).bind(*args, **keywords)
            bound.apply_defaults()
            args = bound.args
        if any(map(callable, args)):  # a Python `emit`, say, which compiled code could not call
            return self.plain(*args)
        return self.freeze()(*args)

    def __repr__(self) -> str:
        return f"jit({self.plain.__name__})"

    def __reduce__(self) -> tuple[type[Jit], tuple[FunctionType]]:
        """Another process compiles the function for itself."""
        return Jit, (self.plain,)

    def freeze(self) -> Frozen:
        """The function with its globals as they are now."""
        mark = fingerprint(self.plain)
        with _lock:
            if mark not in _remembered:
                if holds_large_arrays(mark):
                    _forget_large_versions(self.plain.__name__)
                _remembered[mark] = Frozen(self.plain)
                if len(_remembered) > _MOST_REMEMBERED:
                    _remembered.popitem(last=False)
            _remembered.move_to_end(mark)
            return _remembered[mark]


_remembered: OrderedDict[Hashable, Frozen] = OrderedDict()
_lock = threading.Lock()


def signature_of(function: Callable[..., Any], unwrap: bool = True) -> inspect.Signature:
    """With its annotations left as text, since they may name what does not exist yet."""
    return inspect.signature(function, follow_wrapped=unwrap, annotation_format=Format.STRING)


def _forget_large_versions(name: str) -> None:
    """Or a cell that is run again and again would keep every large array that it ever made."""
    named = (mark for mark, frozen in _remembered.items() if frozen.__name__ == name)
    for mark in list(filter(holds_large_arrays, named))[:-1]:
        del _remembered[mark]


def jit(function: Callable[..., Any]) -> Jit:
    """Compile a muscle to machine code, which runs without the GIL and with bounds checked.

    Plain functions that it calls are compiled along with it. What cannot be compiled raises
    `CompileError`; nothing falls back to Python in silence.

    >>> import mrskel as ms
    >>> @ms.jit
    ... def triangle(n):
    ...     return n * (n + 1) // 2
    >>> ms.Map(range, triangle, list).run(5)
    [0, 1, 3, 6, 10]
    """
    if isinstance(function, Jit):
        return function
    if not isinstance(function, FunctionType):
        raise TypeError(f"ms.jit takes a function made by def or lambda, not {function!r}")
    return Jit(function)


class Frozen:
    """One version of a user's function. It is compiled for each kind of argument it is given."""

    def __init__(self, function: FunctionType, pipeline: type = GuardedPipeline) -> None:
        code = function.__code__
        if code.co_kwonlyargcount or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            raise compile_error(function, "A compiled muscle cannot have * among its parameters.")
        self.pipeline = pipeline
        self.inlined: Dispatcher = self_contained(function, self._as_helper)
        self.function = _duplicate(self.inlined.py_func)
        self.__name__ = function.__name__
        self._derived: dict[Hashable, Any] = {}

    def __call__(self, *args: Any) -> Any:
        args = as_argument(self.with_defaults(args))
        return self.derive(_entry, self.types_of(args))(*args)

    @functools.cached_property
    def exact(self) -> Frozen:
        """The same function, but it raises `OverflowError` where an int64 would wrap round."""
        return Frozen(self.function, ExactPipeline)

    def _as_helper(self, function: FunctionType) -> Dispatcher:
        return Dispatcher(function, INLINED | CHECKED, pipeline_class=self.pipeline)

    def with_defaults(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        missing = self.function.__code__.co_argcount - len(args)
        return args + (self.function.__defaults__ or ())[-missing:] if missing > 0 else args

    def types_of(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """The numba types of some arguments."""
        return tuple(map(self._type_of, args))

    def _type_of(self, argument: Any) -> Any:
        try:
            return type_of(argument)
        except ValueError, NotImplementedError, TypeError, NumbaError:
            what = reprlib.repr(argument)
            cause = f"Compiled code takes numbers, text, arrays, and tuples of them, not {what}."
            raise compile_error(self.function, cause) from None

    def derive[T](self, build: Callable[..., T], *variant: Hashable) -> T:
        """`build(self, *variant)`, which compiles: done once, timed, with errors in plain words."""
        key = build, variant
        if key not in self._derived:
            with compiling(), global_compiler_lock, explained(self.function):
                if key not in self._derived:
                    with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                        self._derived[key] = build(self, *variant)
        return cast(T, self._derived[key])


def _entry(frozen: Frozen, kinds: tuple[Any, ...]) -> Callable[..., Any]:
    """The function as Python calls it."""
    function = _duplicate(frozen.function)
    name = shipped_name(function, (frozen.pipeline, kinds))
    function.__qualname__ = name or function.__qualname__  # which names its file and its code
    make = cached if name else Dispatcher
    compiled = make(function, ENTRY | CHECKED, pipeline_class=frozen.pipeline).compiled_for(*kinds)
    makes_words = THREAD_KEY_SYMBOL in str(compiled.library._get_module_for_linking())
    if makes_words or WORD.name in str(compiled.signature.return_type):
        return functools.partial(_call_with_tokeniser, compiled.entry_point)
    return cast(Callable[..., Any], compiled.entry_point)


def _duplicate(function: FunctionType) -> FunctionType:
    """If a function calls itself, numba must tell the outer one from the inlined one."""
    outside = function.__globals__, function.__name__, function.__defaults__, function.__closure__
    return FunctionType(function.__code__, *outside)


def _call_with_tokeniser(entry: Callable[..., Any], *args: Any) -> Any:
    with Tokeniser():
        return entry(*args)
