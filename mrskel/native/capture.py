"""Everything outside a function that its compiled code would take for a constant.

numba reads a global once, when it compiles. So before each run we take a fingerprint of
those values, and compile a copy of the function that holds them whenever it is a new one.
"""

import contextlib
import dis
import functools
import sys
from collections.abc import Callable, Hashable
from itertools import chain
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from mrskel.native.arguments import as_sequence
from mrskel.native.word_sets import WordSet, is_set_of_strings

_KNOWN_TO_NUMBA = sys.stdlib_module_names | {"numba", "numpy", "scipy"}
_LONGEST_TUPLE = 64  # the time to compile a tuple grows with its length
_COPIED_BYTES = 10**6  # numba copies an array up to this size, and reads a larger one in place
_SCALARS = (bool, int, float, complex, str, bytes, np.generic)


def fingerprint(function: FunctionType) -> Hashable:
    """Equal for two functions exactly when one's machine code can serve for the other."""
    return _function_fingerprint(function, {})


class _Address(int):
    """Of an array that compiled code reads in place, and so must keep alive."""


def holds_large_arrays(mark: Hashable) -> bool:
    """Whether the function with this fingerprint does."""
    return any(map(holds_large_arrays, mark)) if type(mark) is tuple else type(mark) is _Address


def self_contained(function: FunctionType, compile_helper: Callable[[FunctionType], Any]) -> Any:
    """A copy that keeps today's outside values. It and its helpers go through `compile_helper`."""
    return _Copier(compile_helper).copy_function(function)


def imported(value: Any) -> Any:
    """A global as its function sees it. A namespace holds a stand-in for each `lazy import`."""
    return value.resolve() if isinstance(value, LazyImportType) else value


def _users_function(value: Any) -> FunctionType | None:
    """The Python function behind `value`, if it is one that we should compile."""
    function = value.py_func if isinstance(value, Dispatcher) else getattr(value, "plain", value)
    if isinstance(function, FunctionType) and not _is_library(function.__module__):
        return function
    return None


def _is_library(module: str | None) -> bool:
    package, _, inner = (module or "").partition(".")
    if package == "mrskel":
        return inner.partition(".")[0] in ("", "native", "inputs")
    return package in _KNOWN_TO_NUMBA


@functools.lru_cache(maxsize=1024)
def _names(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that some code, or code defined inside it, mentions."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return tuple(dict.fromkeys([*code.co_names, *inner]))


@functools.lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> tuple[str, ...]:
    """Only the globals: `ms.words` must not capture a notebook's own variable `words`."""
    own = (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    inner = (_global_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return tuple(dict.fromkeys(chain(own, *inner)))


def _globals_of(function: FunctionType) -> dict[str, Any]:
    return _mentioned(function.__globals__, _global_names(function.__code__))


def _mentioned(namespace: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    return {name: imported(namespace[name]) for name in names if name in namespace}


def _content(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):  # the variable has no value yet
        return cell.cell_contents
    return None


def _function_fingerprint(function: FunctionType, seen: dict[Hashable, int]) -> Hashable:
    seen[id(function)], code, outside = len(seen), function.__code__, _globals_of(function)
    cells = map(_content, function.__closure__ or ())
    values = (*outside.values(), *cells, function.__defaults__)
    prints = (_fingerprint(each, _names(code), seen) for each in values)
    return code, code.co_filename, *outside, *prints


def _fingerprint(value: Any, names: tuple[str, ...], seen: dict[Hashable, int]) -> Any:
    if isinstance(value, _SCALARS):
        return type(value), value if isinstance(value, str | bytes) else repr(value)
    if isinstance(value, np.ndarray):
        is_copied = value.nbytes <= _COPIED_BYTES
        content = value.tobytes() if is_copied else _Address(value.ctypes.data)
        return type(value), value.dtype, value.shape, value.strides, content
    if is_set_of_strings(value):
        return frozenset(value)
    function = _users_function(value)
    mark = (id(value), names) if isinstance(value, ModuleType) else id(function or value)
    if mark in seen:
        return seen[mark]
    if isinstance(value, tuple | list | set | frozenset):
        inside = seen | {mark: len(seen)}  # a list may hold itself
        return type(value), *(_fingerprint(each, names, inside) for each in value)
    if function is not None:
        return _function_fingerprint(function, seen)
    if isinstance(value, ModuleType) and not _is_library(value.__name__):
        seen[mark], members = len(seen), _mentioned(vars(value), names)
        return *members, *(_fingerprint(each, names, seen) for each in members.values())
    return "object", id(value)  # the copy keeps it alive, so nothing else can take over its id


class _Copier:
    def __init__(self, compile_helper: Callable[[FunctionType], Any]) -> None:
        self.compile_helper = compile_helper
        self.copies: dict[Hashable, Any] = {}  # ends the walk where a function calls itself

    def copy(self, value: Any, names: tuple[str, ...]) -> Any:
        if (function := _users_function(value)) is not None:
            return self.copies.get(function) or self.copy_function(function)
        if isinstance(value, ModuleType) and not _is_library(value.__name__):
            return self.copies.get((value, names)) or self._module(value, names)
        if isinstance(value, np.ndarray) and value.nbytes <= _COPIED_BYTES:
            return value.copy("K")
        if is_set_of_strings(value):
            return WordSet(value)
        if type(value) is list and len(value) > _LONGEST_TUPLE:
            if all(isinstance(each, str) for each in value):
                return WordSet(set(value))
            if isinstance(array := as_sequence(value), np.ndarray):
                return array
        if type(value) in (tuple, list, set, frozenset):  # numba takes only tuples for constants
            return tuple(self.copy(each, names) for each in value)
        return value

    def copy_function(self, function: FunctionType) -> Any:
        names, cells = _names(function.__code__), function.__closure__ or ()
        scope, new_cells = {"__name__": function.__module__}, tuple(CellType() for _ in cells)
        defaults = self.copy(function.__defaults__, names)
        twin = FunctionType(function.__code__, scope, function.__name__, defaults, new_cells)
        self.copies[function] = self.compile_helper(twin)
        for name, value in _globals_of(function).items():
            scope[name] = self.copy(value, names)
        for cell, new_cell in zip(cells, new_cells, strict=True):
            new_cell.cell_contents = self.copy(_content(cell), names)
        return self.copies[function]

    def _module(self, module: ModuleType, names: tuple[str, ...]) -> ModuleType:
        twin = self.copies[module, names] = ModuleType(module.__name__)
        for name, value in _mentioned(vars(module), names).items():
            setattr(twin, name, self.copy(value, names))
        return twin
