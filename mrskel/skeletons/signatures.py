"""Mistakes that show in a muscle's definition, and so can be refused before anything runs."""

import dis
import functools
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

from mrskel.native import Jit
from mrskel.native.errors import definition
from mrskel.native.muscles import signature_of
from mrskel.runtime.origins import Origin
from mrskel.runtime.requests import muscle_name


def code_of(muscle: Any) -> CodeType | None:
    """None unless the muscle was made by `def` or `lambda`."""
    function = muscle.plain if isinstance(muscle, Jit) else muscle
    return function.__code__ if isinstance(function, FunctionType) else None


def parameters_of(muscle: Any) -> tuple[str, ...]:
    code = code_of(muscle)
    return code.co_varnames[: code.co_argcount] if code else ()


def explanation(muscle: Any, fault: str, *more: str) -> str:
    """What is wrong, the line that defines `muscle` if it has one, and what to write instead."""
    code = code_of(inspect.unwrap(muscle))
    return "\n".join([fault, *([f"  {Origin(*definition(code))}"] if code else []), *more])


def check_arity(muscle: Callable[..., Any], count: int, form: str, remedy: str) -> None:
    """Raise unless `muscle` can be called with `count` arguments, as `form` shows."""
    # A decorator may supply arguments of its own, so the wrapper's parameters count too.
    if not (accepts(muscle, count) or accepts(muscle, count, unwrap=False)):
        written = f"{muscle_name(muscle)}({', '.join(signature_of(muscle).parameters)})"
        raise TypeError(explanation(muscle, f"{written} cannot be called as {form}.", remedy))


def accepts(muscle: Callable[..., Any], count: int, unwrap: bool = True) -> bool:
    if (code := code_of(muscle)) and code.co_argcount == count:
        return True  # the usual case, without the cost of a signature
    function = muscle.plain if isinstance(muscle, Jit) else muscle
    try:
        signature = signature_of(function, unwrap)
    except TypeError, ValueError:  # some built-in functions have none
        return True
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def check_returns(muscle: Any, role: str) -> None:
    """Raise if `muscle` has no `return`. Its None would pass for an answer, or for False."""
    if (code := code_of(muscle)) and _lacks_return(code):
        fault = f"{muscle_name(muscle)} returns nothing, but it is {role}."
        raise TypeError(explanation(muscle, fault, "Put `return` before its answer."))


@functools.lru_cache(maxsize=1024)
def _lacks_return(code: CodeType) -> bool:
    """It ends, always with None, and its source does not say that this is meant."""
    steps = pairwise(dis.get_instructions(code))
    ends = [before for before, step in steps if step.opname == "RETURN_VALUE"]
    gives_none = all("CONST" in each.opname and each.argval is None for each in ends)
    if ends and gives_none and code.co_name != "<lambda>":
        with suppress(OSError):  # the source is not to be had
            return not re.search(r"\breturn\b", inspect.getsource(code))
    return False


def names_read(code: CodeType) -> list[str]:
    """The variables, constants and attributes that the code loads, in order."""
    loads = (each.argval for each in dis.get_instructions(code) if "LOAD_" in each.opname)
    return [str(name) for each in loads for name in (each if type(each) is tuple else [each])]
