"""Which muscles may be kept on disk as the engine is: those of our own applications.

Such a muscle is known by its bytecode and by every value that it reads from outside. If one of
those is a user's, or is too large or too strange to write down, the muscle is not kept.
"""

import hashlib
from types import CodeType, FunctionType, ModuleType
from typing import Any

from mrskel.native.cache import OUTSIDE
from mrskel.native.compiler import Dispatcher

_APPLICATIONS = "mrskel.apps."
_LIBRARIES = ("builtins", "math", "numpy", "mrskel")
_SCALARS = (bool, int, float, str, bytes, type(None))


class _NotShippedError(Exception):
    pass


def shipped_name(function: FunctionType, variant: Any) -> str | None:
    """A name for what is compiled from a `self_contained` function, the same in every process."""
    if OUTSIDE in repr(variant):
        return None
    try:
        written = repr((_function(function, ()), variant))
    except _NotShippedError:
        return None
    return f"{function.__name__}_{hashlib.sha256(written.encode()).hexdigest()[:24]}"


def _function(function: FunctionType, callers: tuple[Any, ...]) -> Any:
    # The guard against endless recursion holds this process's stack size.
    if not str(function.__module__).startswith(_APPLICATIONS) or function in callers:
        raise _NotShippedError
    scope = tuple(each for each in function.__globals__.items() if each[0] != "__builtins__")
    cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
    return _value((function.__code__, scope, cells, function.__defaults__), (*callers, function))


def _value(value: Any, callers: tuple[Any, ...]) -> Any:
    if type(value) in _SCALARS:
        return value
    if type(value) is tuple:
        return tuple(_value(each, callers) for each in value)
    if type(value) is slice:
        return slice(*_value((value.start, value.stop, value.step), callers))
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        place = value.co_filename, tuple(value.co_lines()), value.co_argcount
        steps = value.co_code, value.co_exceptiontable
        return steps, names, place, _value(value.co_consts, callers)
    if isinstance(value, Dispatcher):
        return _function(value.py_func, callers)
    if isinstance(value, ModuleType) and value.__name__ in _LIBRARIES:
        return ["module", value.__name__]
    raise _NotShippedError
