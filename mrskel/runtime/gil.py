"""Tells from a trace whether the GIL kept plain muscles from running side by side.

Its mark: several muscles are under way at once, yet together they get the time of one core.
Muscles that sleep get far less, and those that let go of the GIL get more.
"""

from collections import Counter
from collections.abc import Sequence

from mrskel.native import Jit
from mrskel.runtime.cores import usable_cores
from mrskel.runtime.requests import without_partials
from mrskel.runtime.trace import Task, covered_seconds

_LEAST_SECONDS = 0.02  # a few of the 5 ms turns in which threads hold the GIL
_LEAST_UNDER_WAY = 1.3
_ONE_CORE = (0.4, 1.2)


def is_plain(muscle: object) -> bool:
    """Whether it runs the user's Python. A stock muscle that does so sets `runs_python`."""
    muscle = without_partials(muscle)
    is_stock = str(getattr(muscle, "__module__", "")).startswith("mrskel.")
    return getattr(muscle, "runs_python", not is_stock and not isinstance(muscle, Jit))


def gil_advice(tasks: Sequence[Task]) -> str:
    """What to tell the user, if anything.

    >>> gil_advice([Task("f", None, worker, 0, 1, (), cpu_seconds=0) for worker in range(2)])
    ''
    """
    plain = [task for task in tasks if task.cpu_seconds is not None]
    wall = covered_seconds((task.start, task.end) for task in plain)
    if wall < _LEAST_SECONDS or usable_cores() == 1:
        return ""
    under_way = sum(task.seconds for task in plain) / wall
    cores = sum(task.cpu_seconds or 0.0 for task in plain) / wall
    if under_way < _LEAST_UNDER_WAY or not _ONE_CORE[0] < cores < _ONE_CORE[1]:
        return ""
    return (
        f"The GIL kept plain Python muscles from overlapping: {under_way:.1f} were under way at a "
        f"time, but together they used {cores:.1f} cores, mostly in {_busiest(plain)}. "
        'Compile it with @ms.jit, or run with backend="processes".'
    )


def _busiest(tasks: Sequence[Task]) -> str:
    seconds: Counter[str] = Counter()
    for task in tasks:
        seconds[task.name] += task.seconds  # type: ignore[assignment]  # it adds floats too
    return seconds.most_common(1)[0][0]
