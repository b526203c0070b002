"""`MapReduce`, a skeleton made of other skeletons."""

from collections.abc import Callable
from typing import Any

from mrskel.mapreduce.choice import check_store
from mrskel.mapreduce.compiled import CompiledMuscles
from mrskel.mapreduce.phases import in_one_process, without_input
from mrskel.mapreduce.plain import PlainMuscles
from mrskel.mapreduce.program import Program
from mrskel.runtime import Options, Plan, Run
from mrskel.skeletons import Skeleton
lazy from mrskel.mapreduce.across import Across


class MapReduce(Skeleton):
    """Call `mapper(chunk, emit)` on each chunk of the input, and reduce the values of each key.

    `reduce` is "sum", "min", "max", "count", "mean", a function `(key, values)`, or `None` for
    the values themselves, in input order. `combine(a, b)`, associative and commutative, folds
    values as they come. `split(x)` replaces the usual chunks. `keys=range(n)` promises small
    integer keys.

    >>> import mrskel as ms
    >>> @ms.jit
    ... def count(text, emit):
    ...     for word in ms.words(text):
    ...         emit(word, 1)
    >>> ms.MapReduce(count, reduce="sum").run("To be, or not to be").top(2)
    [('be', 2), ('to', 2)]
    """

    program: Program

    def __init__(
        self,
        mapper: Callable[..., Any],
        reduce: str | Callable[..., Any] | None = None,
        *,
        combine: Callable[..., Any] | None = None,
        split: Callable[..., Any] | None = None,
        keys: range | None = None,
    ) -> None:
        program = Program(mapper, reduce, combine, split, keys)
        self._set(program=program, uses_store=program.is_compiled, **vars(program))

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        if run.backend.is_remote:
            return (yield from Across(self.program, run).plan(x))
        stock = (CompiledMuscles if self.program.is_compiled else PlainMuscles)(self.program, run)
        return (yield from in_one_process(stock, x, run))

    def phases(self, run: Run) -> Skeleton:
        """The skeletons that this one is made of in `run`. They are to be drawn, not run."""
        return without_input(self.program, run)

    def check_options(self, options: Options) -> None:
        if self.program.is_compiled:
            check_store(self.program, options)
