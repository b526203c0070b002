"""Lesson 10: workers that share no memory. The judges use processes, and so need no cluster."""

import statistics
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require

_Summary = tuple[int, float]

_MOST_IMBALANCE = 1.2
_FILES = {"one": "it is", "two": "what it is and", "three": "that"}


@exercise(hint="Make a number of all the word's bytes, as zlib does. hash() differs by process.")
def owner(owner_of: Callable[[str, int], int]) -> str:
    words = sorted(set(ms.words(ms.datasets.novel("emma").documents[0])))

    def owners(machines: int) -> list[int]:
        return [owner_of(word, machines) for word in words]

    for machines in 2, 5, 16:
        loads, share = Counter(owners(machines)), len(words) / machines
        require(loads.keys() <= set(range(machines)), f"An owner is not in range({machines}).")
        most = max(loads.values())
        fault = f"Of {machines} machines, one owns {most:,} words. A fair share is {share:,.0f}."
        require(most <= _MOST_IMBALANCE * share, fault)
    elsewhere = ms.Seq(owners).run(16, backend="processes", workers=1)
    require(owners(16) == elsewhere, "Another process names other owners for the same words.")
    return "Every machine can now address its parcels without asking any other."


@exercise(hint="A mean of 100 values should weigh more than a mean of one.")
def summary(merge: Callable[[_Summary, _Summary], _Summary]) -> str:
    for one, other in ([1, 3], [5, 7]), ([2], [4, 6, 8]), ([1, 2, 3, 4], [10]):
        a, b, both = ((len(each), statistics.fmean(each)) for each in (one, other, one + other))
        expect(merge(a, b), both, f"for {a} and {b}")
    return "Two numbers travel for each key, however many values it has."


@exercise(hint="Let each task return its own name and length, and let the merge make the dict.")
def unshared(program: Any) -> str:
    require(isinstance(program, ms.Skeleton), "Give a skeleton, without running it.")
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.txt") for name in _FILES]
        for path in paths:
            path.write_text(_FILES[path.stem], "utf-8")
        trace = program.trace(paths, backend="processes", workers=2)
    expect(trace.result, {"one": 2, "two": 4, "three": 1}, f"for files that hold {_FILES}")
    require(len(trace.tasks) >= len(paths), "Give each file a task of its own.")
    return "All that it shares is inputs and results, so it runs on every back end."
