"""A copy of a program, with copies of the globals that it uses, so that a check leaves no mark."""

import copy
import dis
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from numba.core.dispatcher import Dispatcher

from mrskel.inputs import Shared, Text
from mrskel.mapreduce import MapReduce, Result
from mrskel.native import Jit
from mrskel.native.capture import imported
from mrskel.runtime.remote.changes import ATOMS
from mrskel.runtime.remote.pickling import shared_generators
from mrskel.runtime.tracebacks import is_library
from mrskel.skeletons import Skeleton

_ROLES = ("f", "op", "condition", "split", "mapper", "combine", "reduce", "merge")


class Twins:
    """Call it with anything to get a twin. What the originals share, their twins share.

    If `is_plain`, every `@jit` is undone. `adapt(original, twin)` has the last word on each
    skeleton. `variables` lists what the twin functions keep between calls: a name, and a
    function that gives the value.
    """

    def __init__(self, is_plain: bool, adapt: Callable[[Any, Any], Any] = lambda _, twin: twin):
        self.is_plain, self.adapt = is_plain, adapt
        self.variables: list[tuple[str, Callable[[], Any]]] = []
        self._twins: dict[int, Any] = {id(each): each for each in shared_generators()}
        self._originals: list[Any] = []
        self._modules: dict[int, ModuleType] = {}
        self._filled: set[tuple[int, str]] = set()

    def __call__(self, value: Any) -> Any:
        if type(value) in ATOMS or type(value) is object or isinstance(value, type | Text | Result):
            return value
        if id(value) not in self._twins:
            self._originals.append(value)  # so that nothing else takes over its id
            self._twins[id(value)] = self._of_code(value) or self._of_data(value)
        return self._twins[id(value)]

    def _of_code(self, value: Any) -> Any:
        """None if `value` is data."""
        if isinstance(value, Jit):
            return self(value.plain) if self.is_plain else Jit(self(value.plain))
        if isinstance(value, Dispatcher):
            return self(value.py_func) if self.is_plain and _is_own(value.py_func) else value
        if isinstance(value, FunctionType):
            return self._function(value) if _is_own(value) else value
        if isinstance(value, ModuleType):
            return self._module(vars(value)) if _is_own(value) else value
        if isinstance(value, partial):
            return partial(self(value.func), *self(value.args), **self(value.keywords))
        if isinstance(value, MethodType | BuiltinMethodType):
            return self._method(value)
        return None

    def _of_data(self, value: Any) -> Any:
        if type(value) is list:
            twin = self._twins[id(value)] = []  # before its items, since it may hold itself
            twin += map(self, value)
            return twin
        if type(value) is dict:
            table = self._twins[id(value)] = dict[Any, Any]()
            table.update((self(key), self(item)) for key, item in value.items())
            return table
        if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_make")):
            return getattr(value, "_make", tuple)(map(self, value))
        if isinstance(value, Skeleton):
            return self._skeleton(value)
        if isinstance(value, Shared):
            return Shared(self(value.value))
        with suppress(Exception):  # a lock or a file cannot be copied, and is shared
            return copy.deepcopy(value, self._twins)
        return value

    def _skeleton(self, original: Skeleton) -> Any:
        twin = self._twins[id(original)] = copy.copy(original)
        fields = {name: each for name, each in vars(original).items() if name != "program"}
        vars(twin).update({name: self(each) for name, each in fields.items()})
        replace_muscles(twin, self._noted)
        return self.adapt(original, twin)

    def _noted(self, _role: str, muscle: Any) -> Any:
        """A muscle that is an object, or a partial, keeps state of its own."""
        held = [muscle.args, muscle.keywords] if isinstance(muscle, partial) else muscle
        if not isinstance(muscle, FunctionType | Jit):
            self.variables.append(("what it holds", lambda: held))
        return muscle

    def _method(self, method: Any) -> Any:
        owner = method.__self__
        if owner is None or isinstance(owner, ModuleType) or self(owner) is owner:
            return method
        self.variables.append((f"its {type(owner).__name__}", partial(self, owner)))
        if isinstance(method, MethodType):
            return MethodType(self(method.__func__), self(owner))
        return getattr(self(owner), method.__name__)

    def _function(self, original: FunctionType) -> FunctionType:
        code, cells = original.__code__, original.__closure__ or ()
        fresh = {id(cell): CellType() for cell in cells if id(cell) not in self._twins}
        self._twins |= fresh
        scope = vars(self._module(original.__globals__))
        closure = tuple(self._twins[id(cell)] for cell in cells)
        twin = self._twins[id(original)] = FunctionType(
            code, scope, original.__name__, None, closure
        )
        twin.__defaults__ = self(original.__defaults__)
        twin.__kwdefaults__ = self(original.__kwdefaults__)
        vars(twin).update({name: self(each) for name, each in vars(original).items()})
        self.variables.append(("a default argument", lambda: twin.__defaults__))
        self.variables.append((f"an attribute of {twin.__name__}", lambda: vars(twin)))
        for name, cell in zip(code.co_freevars, cells, strict=True):
            if id(cell) in fresh:
                self._fill_cell(name, cell, fresh[id(cell)])
        for name in _names(code, "_GLOBAL"):
            self._fill_global(name, original.__globals__, code)
        return twin

    def _fill_cell(self, name: str, cell: CellType, twin: CellType) -> None:
        with suppress(ValueError):  # the variable has no value yet
            twin.cell_contents = self(cell.cell_contents)
            self.variables.append((f"`{name}`", lambda: twin.cell_contents))

    def _fill_global(self, name: str, namespace: dict[str, Any], user: CodeType) -> None:
        scope, value = vars(self._module(namespace)), imported(namespace.get(name))
        if (id(namespace), name) not in self._filled:
            self._filled.add((id(namespace), name))
            self.variables.append((f"`{name}`", partial(scope.get, name)))
            if name in namespace:
                scope[name] = self(value)
        if isinstance(value, ModuleType) and vars(value) is not namespace and _is_own(value):
            for member in set(_names(user, "")) & vars(value).keys():
                if (id(vars(value)), member) not in self._filled:
                    self._fill_global(member, vars(value), user)

    def _module(self, namespace: dict[str, Any]) -> ModuleType:
        """Its members are the originals until some function is found to use them."""
        if id(namespace) not in self._modules:
            self._modules[id(namespace)] = twin = ModuleType("twin")
            vars(twin).update(namespace)
        return self._modules[id(namespace)]


def muscles_of(skeleton: Skeleton) -> dict[str, Any]:
    """The functions that a skeleton calls itself, by their roles."""
    fields = vars(skeleton)
    held = {role: fields[role] for role in _ROLES if callable(fields.get(role))}
    return {role: each for role, each in held.items() if not isinstance(each, Skeleton)}


def replace_muscles(twin: Skeleton, stand_in: Callable[[str, Any], Any]) -> None:
    """Put `stand_in(role, muscle)` in each muscle's place."""
    muscles = {role: stand_in(role, each) for role, each in muscles_of(twin).items()}
    vars(twin).update(muscles)
    if isinstance(twin, MapReduce):
        vars(twin)["program"] = replace(twin.program, **muscles)


def _is_own(code: FunctionType | ModuleType) -> bool:
    """Whether it is the user's, or an application's, rather than a library's."""
    namespace = code.__globals__ if isinstance(code, FunctionType) else vars(code)
    name = str(namespace.get("__name__"))
    if (package := name.partition(".")[0]) == "mrskel":
        return name.startswith("mrskel.apps.")
    is_installed = name != "__main__" and is_library(str(namespace.get("__file__")))
    return not is_installed and package not in sys.stdlib_module_names


def _names(code: CodeType, ending: str) -> Iterator[str]:
    """The names in those instructions, here or in inner functions, whose own name ends so."""
    for each in dis.get_instructions(code):
        if isinstance(each.argval, CodeType):
            yield from _names(each.argval, ending)
        elif each.opname.endswith(ending) and isinstance(each.argval, str):
            yield each.argval
