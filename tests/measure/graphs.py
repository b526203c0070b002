"""Made-up traces, whose predictions can be worked out on paper."""

from mrskel.runtime import Task, Trace


def in_turn(*steps, gap=0.0, **fields):
    """One worker's trace of steps, each (seconds, after) and then any other fields of its task."""
    tasks, now = [], 0.0
    for seconds, after, *more in steps:
        task = Task("f", None, 0, now + gap, now + gap + seconds, tuple(after))
        tasks.append(task._replace(**more[0]) if more else task)
        now = task.end
    return trace_of(tasks, **fields)


def trace_of(tasks, workers=1, **fields):
    seconds = max((task.end for task in tasks), default=0.0)
    known = {"seconds": seconds, "compile_seconds": 0.0, "choices": {}, "counters": {}}
    return Trace(None, workers=workers, tasks=tuple(tasks), **known | fields)


def a_map(parts, split=1, merge=1, each=None, **fields):
    bodies = [(seconds, [0], each or {}) for seconds in parts]
    ends = {"name": "split"}, {"name": "merge"}
    joined = range(1, len(parts) + 1)
    return in_turn((split, [], ends[0]), *bodies, (merge, joined, ends[1]), **fields)
