"""What all skeletons have in common: the ways to run one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from mrskel.runtime import Options, Plan, Run, RunFuture, Trace
from mrskel.runtime.launch import run_plan, submit_plan
from mrskel.skeletons.display import Drawable


class Skeleton(Drawable, ABC):
    """A pattern of computation, whose gaps are filled by muscles and other skeletons.

    A skeleton is immutable, so one value may serve any number of runs at once. To write a
    new one, keep its arguments with `_set` and give it a `plan`:

    >>> import mrskel as ms
    >>> class Twice(Skeleton):
    ...     def __init__(self, body):
    ...         self._set(body=body)
    ...     def plan(self, x, run):
    ...         x = yield from self.body.plan(x, run)
    ...         return (yield from self.body.plan(x, run))
    >>> Twice(ms.Seq(lambda x: x * x)).run(3)
    81
    """

    uses_store: bool = False

    @abstractmethod
    def plan(self, x: Any, run: Run) -> Plan[Any]:
        """The skeleton's meaning: a generator that yields requests and returns the result."""

    def run(self, x: Any, **options: Any) -> Any:
        """Compute the result for `x`.

        >>> import mrskel as ms
        >>> ms.Map(range, abs, sum).run(5, workers=2)
        10
        """
        run = self.new_run(options)
        return run_plan(self.plan(x, run), run, traced=False)

    def submit(self, x: Any, **options: Any) -> RunFuture[Any]:
        """Start a run in the background, and give a future that can cancel it.

        >>> import mrskel as ms
        >>> ms.Seq(abs).submit(-3).result()
        3
        """
        run = self.new_run(options)
        return submit_plan(self.plan(x, run), run, traced=False)

    def trace(self, x: Any, **options: Any) -> Trace:
        """Run, and give the result along with a record of every task.

        >>> import mrskel as ms
        >>> len(ms.For(3, abs).trace(-1).tasks)
        3
        """
        run = self.new_run(options)
        trace: Trace = run_plan(self.plan(x, run), run, traced=True)
        return trace

    def submit_trace(self, x: Any, **options: Any) -> RunFuture[Trace]:
        """`trace` in the background.

        >>> import mrskel as ms
        >>> ms.Seq(abs).submit_trace(-3).result().result
        3
        """
        run = self.new_run(options)
        return submit_plan(self.plan(x, run), run, traced=True)

    @property
    def children(self) -> tuple["Skeleton", ...]:
        """The skeletons directly inside this one.

        >>> import mrskel as ms
        >>> ms.Pipe(abs, str).children
        (Seq(abs), Seq(str))
        """
        groups = (value if isinstance(value, tuple) else (value,) for value in vars(self).values())
        return tuple(each for group in groups for each in group if isinstance(each, Skeleton))

    def stores_at_once(self, workers: int) -> int:
        """How many MapReduces in this skeleton can be under way together, sharing one heap."""
        inside = (child.stores_at_once(workers) for child in self.children)
        return max(inside, default=int(self.uses_store))

    def check_options(self, options: Options) -> None:
        """Raise if this skeleton cannot run with `options`. All are asked before a run starts."""

    def new_run(self, given: dict[str, Any]) -> Run:
        """A run with these options, once every skeleton in the program has accepted them."""
        options = Options(**given)
        skeletons = list(self._walk())
        has_store = any(each.uses_store for each in skeletons)
        if options.store_options and not has_store:
            names = ", ".join(options.store_options)
            raise ValueError(
                f"Store options ({names}) need a MapReduce with a compiled mapper, and this "
                "program has none. Put @ms.jit above a mapper."
            )
        for each in skeletons:
            each.check_options(options)
        return Run(options, self.stores_at_once(options.workers) if has_store else 1)

    def _walk(self) -> Iterator["Skeleton"]:
        """Every skeleton in the program, once, however often it is used."""
        seen, waiting = set(), [self]
        while waiting:
            skeleton = waiting.pop()
            if id(skeleton) not in seen:
                seen.add(id(skeleton))
                yield skeleton
                waiting += reversed(skeleton.children)

    def _set(self, **fields: Any) -> None:
        """Give a new skeleton its fields, which cannot be assigned in the usual way."""
        vars(self).update(fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Skeletons are immutable: build a new one to change {name!r}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"Skeletons are immutable: {name!r} cannot be deleted")
