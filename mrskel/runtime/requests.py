"""What a plan may ask of the scheduler.

A plan is a generator. It yields a request, is sent the answer, and at last returns its
result. The scheduler knows these requests and nothing about skeletons.
"""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

type Muscle = Callable[[Any], Any]


@dataclass(slots=True)
class Call:
    """Call `muscle(x)` as one task. The answer is its result, passed through `then` if given.

    Three fields matter only when the back end has other processes. `here` keeps the call in
    this one. `keep=n` says that the result is a list of n parts that we need not see: the
    answer is n tokens, and a later muscle whose `x` is a list of tokens gets their parts.
    `spends_x` says that nothing looks at `x` again, so the muscle is free to change its copy.

    >>> def plan(x):
    ...     parts = yield Call(range, x, then=list)
    ...     return parts
    """

    muscle: Muscle
    x: Any
    then: Muscle | None = None
    here: bool = False
    keep: int | None = None
    spends_x: bool = False


@dataclass(slots=True)
class All:
    """Run the plans side by side. The answer is the list of their results, in order.

    The plans are drawn a few at a time, so making one should be quick. `count` tells the
    progress bar how many a generator will give.

    >>> def plan(body, parts, run):
    ...     results = yield All(body.plan(part, run) for part in parts)
    ...     return results
    """

    plans: Iterable[Plan[Any]]
    count: int | None = None


@dataclass(slots=True)
class Label:
    """Put this plan's further tasks in `phase`. The answer is the phase they were in.

    >>> def plan(x):
    ...     outer = yield Label("sort")
    ...     x = yield Call(sorted, x)
    ...     yield Label(outer)
    ...     return x
    """

    phase: str | None


type Request = Call | All | Label
type Plan[T] = Generator[Request, Any, T]


def without_partials(muscle: object) -> object:
    while isinstance(muscle, partial):
        muscle = muscle.func
    return muscle


def muscle_name(muscle: object) -> str:
    """What traces, errors and displays call a muscle.

    >>> muscle_name(partial(sorted, reverse=True))
    'sorted'
    """
    while isinstance(muscle, partial) and not hasattr(muscle, "__name__"):
        muscle = muscle.func
    return str(getattr(muscle, "__name__", type(muscle).__name__))
