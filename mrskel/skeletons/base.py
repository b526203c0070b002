"""What all skeletons have in common: the ways to run one."""

import reprlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Never, NoReturn, TypeIs

from mrskel.runtime import Options, Plan, Run, RunFuture, Stage, Stream, Trace
from mrskel.runtime.launch import run_plan, submit_plan
from mrskel.runtime.options import MAX_WORKERS, checked_integer
from mrskel.runtime.origins import origin_of
from mrskel.runtime.tracebacks import hide_entrance
from mrskel.skeletons.display import Drawable

_AHEAD_PER_REPLICA = 4  # so that one slow item in a farm does not leave the others idle
_LEAST_AHEAD = 16  # so that threads hand tiny items over in bunches


def is_skeleton(value: object) -> TypeIs[Skeleton]:
    """`isinstance` is several times slower for an abstract class, and every run asks often."""
    return Skeleton in type(value).__mro__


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

    def run(self, x: Any, *more: Never, **options: Any) -> Any:
        """Compute the result for `x`.

        >>> import mrskel as ms
        >>> ms.Map(range, abs, sum).run(5, workers=2)
        10
        """
        if more:
            raise TypeError(
                "run takes one input, and options by name.\n"
                "Write run((a, b)) for two inputs, or run(x, workers=2) for an option."
            )
        run = self.new_run(options)
        try:
            return run_plan(self.plan(x, run), run, traced=False)
        except BaseException as error:
            hide_entrance(error)
            raise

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
        try:
            trace: Trace = run_plan(self.plan(x, run), run, traced=True)
        except BaseException as error:
            hide_entrance(error)
            raise
        return trace

    def submit_trace(self, x: Any, **options: Any) -> RunFuture[Trace]:
        """`trace` in the background.

        >>> import mrskel as ms
        >>> ms.Seq(abs).submit_trace(-3).result().result
        3
        """
        run = self.new_run(options)
        return submit_plan(self.plan(x, run), run, traced=True)

    def stream(
        self, iterable: Iterable[Any], *, look_ahead: int | None = None, **options: Any
    ) -> Stream:
        """The result for each item, lazily and in order, with the stages overlapping.

        At most `look_ahead` items are read beyond those whose results have been taken.

        >>> import mrskel as ms
        >>> list(ms.Pipe(str.split, ms.Farm(len, width=2)).stream(["to be", "or not to"]))
        [2, 3]
        """
        source, given = self._inputs_in(iterable), Options(**options)
        stages = self.stream_stages(given.workers)
        replicas = sum(stage.width for stage in stages)
        if options.get("workers") is None:
            options["workers"] = min(max(given.workers, replicas), MAX_WORKERS)
        run = self.new_run(options)
        run.cores = given.workers
        stores = sum(each.width * each.body.stores_at_once(run.workers) for each in stages)
        run.stores_at_once = max(1, min(stores, run.workers))
        if look_ahead is None:
            look_ahead = max(_LEAST_AHEAD, _AHEAD_PER_REPLICA * min(replicas, run.workers))
        return Stream(source, stages, run, checked_integer("look_ahead", look_ahead, least=1))

    def stream_stages(self, workers: int) -> list[Stage]:
        """The row of stages that this skeleton is on a stream. Most are a single one.

        >>> import mrskel as ms
        >>> [stage.width for stage in ms.Pipe(abs, ms.Farm(ms.Pipe(str, len))).stream_stages(4)]
        [1, 4, 4]
        """
        return [Stage(self)]

    @property
    def children(self) -> tuple[Skeleton, ...]:
        """The skeletons directly inside this one.

        >>> import mrskel as ms
        >>> ms.Pipe(abs, str).children
        (Seq(abs), Seq(str))
        """
        groups = [value if isinstance(value, tuple) else (value,) for value in vars(self).values()]
        return tuple([each for group in groups for each in group if is_skeleton(each)])

    def stores_at_once(self, workers: int) -> int:
        """How many MapReduces in this skeleton can be under way together, sharing one heap.

        >>> import mrskel as ms
        >>> ms.Map(list, ms.apps.word_count(), list).stores_at_once(4)
        4
        """
        inside = (child.stores_at_once(workers) for child in self.children)
        return max(inside, default=int(self.uses_store))

    def check_options(self, options: Options) -> None:
        """Raise if this skeleton cannot run with `options`. All are asked before a run starts."""

    def new_run(self, given: dict[str, Any]) -> Run:
        """A run with these options, once every skeleton in the program has accepted them.

        >>> import mrskel as ms
        >>> ms.Seq(abs).new_run({"workers": 3}).workers
        3
        """
        options = Options(**given)
        skeletons = list(self._walk())
        has_store = any(each.uses_store for each in skeletons)
        if not has_store and options.store_options:
            names = ", ".join(options.store_options)
            raise ValueError(
                f"Store options ({names}) need a MapReduce with a compiled mapper, and this "
                "program has none. Put @ms.jit above a mapper."
            )
        for each in skeletons:
            each.check_options(options)
        return Run(options, self.stores_at_once(options.workers) if has_store else 1)

    def _inputs_in(self, iterable: Iterable[Any]) -> Iterator[Any]:
        """A string's characters are inputs too, but never the ones meant for a mapper."""
        is_text = isinstance(iterable, str) and any(hasattr(s, "mapper") for s in self._walk())
        if is_text or not (hasattr(iterable, "__iter__") or hasattr(iterable, "__getitem__")):
            raise TypeError(
                f"stream takes an iterable of inputs, but {reprlib.repr(iterable)} is one input.\n"
                "Write run(x) for one, or stream([x, y]) for several."
            )
        return iter(iterable)

    def _walk(self) -> Iterator[Skeleton]:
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
        vars(self).update(fields, _origin=origin_of(self, sys._getframe(1)))

    def __call__(self, *_: object, **_options: object) -> NoReturn:
        raise TypeError(f"A skeleton is not called, but run.\nWrite {self.label}(...).run(x).")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Skeletons are immutable: build a new one to change {name!r}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"Skeletons are immutable: {name!r} cannot be deleted")
