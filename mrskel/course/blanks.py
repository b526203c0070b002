"""Whether an answer still has a `...` for the student to replace."""

import ast
import dis
import inspect
import textwrap
from types import FunctionType
from typing import Any

from mrskel.skeletons import Skeleton


def has_blank(answer: Any) -> bool:
    """It looks into functions, and into a class's methods and a skeleton's muscles.

    >>> has_blank([1, ...]), has_blank(lambda x: ...), has_blank(lambda x: x[..., 0])
    (True, True, False)
    """
    if isinstance(answer, list | tuple):
        return any(map(has_blank, answer))
    if isinstance(answer, dict):
        return has_blank(list(answer.values()))
    if isinstance(answer, Skeleton):
        return has_blank(vars(answer))
    if isinstance(answer, type):
        return has_blank([each for each in vars(answer).values() if not isinstance(each, type)])
    function = getattr(answer, "__wrapped__", answer)
    return _function_has_blank(function) if isinstance(function, FunctionType) else answer is ...


def _function_has_blank(function: FunctionType) -> bool:
    """Python compiles a lone `...` to nothing, so only the source shows one inside a loop."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except OSError, SyntaxError:
        return _only_returns_nothing(function)
    return _only_returns_nothing(function) if function.__name__ == "<lambda>" else _has_dots(tree)


def _has_dots(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):  # as in `image[..., 0]`, which is finished code
        return _has_dots(node.value)
    if isinstance(node, ast.Constant):
        return node.value is ...
    return any(map(_has_dots, ast.iter_child_nodes(node)))


def _only_returns_nothing(function: FunctionType) -> bool:
    idle = ("RESUME", "NOP", "RETURN_VALUE")
    steps = [step for step in dis.get_instructions(function) if step.opname not in idle]
    return all("CONST" in step.opname and step.argval in (None, ...) for step in steps)
