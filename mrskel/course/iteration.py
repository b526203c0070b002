"""Lesson 7: k-means, nesting, and the grain of a matrix product."""

from collections.abc import Callable
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require


@exercise(hint="Start from `assign`. The second result of ms.nearest is squared already.")
def errors(mapper: Callable[..., None]) -> str:
    program = ms.MapReduce(mapper, reduce="sum")
    points, centers = np.array([[0.0], [3.0], [10.0], [12.0]]), np.array([[1.0], [11.0]])
    got = program.run((points, ms.Shared(centers)))
    expect(dict(got), {0: 5.0, 1: 2.0}, "for the points 0, 3, 10, 12 and the centres 1, 11")

    points = ms.generate.points(1000, clusters=3)
    squares = np.square(points[:, np.newaxis] - points[:3]).sum(axis=2)
    totals = np.bincount(squares.argmin(axis=1), weights=squares.min(axis=1))
    got = program.run((points, ms.Shared(points[:3])), chunks=4)
    expect(dict(got), dict(enumerate(totals.tolist())), "for 1,000 points in a plane")
    return "No round of k-means raises the sum of these errors, which is why it comes to rest."


@exercise(hint="Which skeleton runs one body on many parts? Its merge gets all their results.")
def best_of(build: Callable[..., Any]) -> str:
    def times_ten(start: int) -> int:
        return 10 * start

    program = build(ms.Seq(times_ten), lambda result: abs(result - 42))
    require(isinstance(program, ms.Skeleton), "Return a skeleton, without running it.")
    for starts, best in ([1, 4, 9], 40), ([9, 7, 2, 8, 5], 50):
        trace = program.trace(starts)
        where = f"for the starts {starts}, a search that multiplies by 10, and error |x - 42|"
        expect(trace.result, best, where)
        searches = [task for task in trace.tasks if task.name == times_ten.__name__]
        require(len(searches) == len(starts), "Each search should be one task of your skeleton.")
    return "Searches do not wait for each other, so one can use the cores at another's barrier."


@exercise(hint="`rows @ b` is this chunk of the product. Which rows of the whole are those?")
def whole_rows(mapper: Callable[..., None]) -> str:
    a, b = np.arange(12.0).reshape(4, 3), np.arange(6.0).reshape(3, 2)
    trace = ms.MapReduce(mapper, reduce="sum").trace((a, range(len(a)), ms.Shared(b)), chunks=2)
    where = "for a product of four rows, in two chunks"
    expect(list(trace.result), [0, 1, 2, 3], f"as the keys {where}")
    expect(np.array(list(trace.result.values())).tolist(), (a @ b).tolist(), where)
    expect(trace.counters["pairs"], len(a), f"pairs {where}")
    return "From n³ pairs to n² to n. ms.apps.matmul() writes rows in place, and emits none."
