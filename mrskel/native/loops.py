"""Which of a function's loops might never end. Only those must look out for a cancel.

A look costs a cycle, which is as much as a whole turn of a tight loop over an array.
"""

import operator
from collections.abc import Iterator
from typing import Any

from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.ir_utils import find_const, get_definition, guard, require


def open_ended(function: Any) -> Iterator[Any]:
    """The first block of each `while` loop that does not plainly count up to a bound."""
    graph, blocks = compute_cfg_from_blocks(function.blocks), function.blocks
    for loop in graph.loops().values():
        lasts = [label for label, _ in graph.predecessors(loop.header) if label in loop.body]
        in_every_turn = set.intersection(*(graph.dominators()[each] for each in lasts)) & loop.body
        counters = (guard(_bounded, function, blocks[each], loop.body) for each in in_every_turn)
        if not any(blocks[loop.header].find_exprs("iternext")) and not any(
            guard(_only_rises, function, name, loop.body, in_every_turn) for name in counters
        ):
            yield blocks[loop.header]


def _bounded(function: Any, block: Any, body: set[int]) -> str:
    """The `i` of a block that leaves the loop unless `i < n`."""
    branch = block.terminator
    require(isinstance(branch, ir.Branch) and branch.falsebr not in body)
    truth = get_definition(function, branch.cond)  # a call of `bool`
    require(getattr(truth, "op", None) == "call" and len(truth.args) == 1)
    test = get_definition(function, truth.args[0])
    require(getattr(test, "fn", None) in (operator.lt, operator.le))
    return str(_name_of(test.lhs))


def _only_rises(function: Any, name: str | None, body: set[int], in_every_turn: set[int]) -> bool:
    """Whether the loop's one change to that variable is to add a constant, in every turn."""
    changes = [
        (label, each.value)
        for label in body
        for each in function.blocks[label].find_insts(ir.Assign)
        if _name_of(each.target) == name != _name_of(each.value)
    ]
    require(len(changes) == 1 and changes[0][0] in in_every_turn)
    step = get_definition(function, changes[0][1])
    require(getattr(step, "fn", None) in (operator.add, operator.iadd))
    amount = find_const(function, step.rhs)
    widening = get_definition(function, step.lhs)  # see `arithmetic.py`
    require(getattr(widening, "op", None) == "call" and _name_of(widening.func) == "$widened")
    return _name_of(widening.args[0]) == name and isinstance(amount, int) and amount > 0


def _name_of(value: Any) -> str | None:
    """As in the source: numba makes `i.1` and `i.2` of one `i`."""
    return value.name.partition(".")[0] if isinstance(value, ir.Var) else None
