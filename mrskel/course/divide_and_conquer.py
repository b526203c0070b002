"""The judges of lesson 3."""

from collections.abc import Callable, Iterable
from itertools import product

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require

_MOST_EXCESS = 0.05
Tasks = list[tuple[int, list[int]]]


@exercise(hint="Neighbouring rows cost nearly the same. How would you deal a sorted pack of cards?")
def fair_split(split: Callable[[int, int], Iterable[Iterable[int]]]) -> str:
    worst = 0.0
    for n, count in (3376, 2), (3376, 16), (1001, 7), (100, 1):
        parts = [list(part) for part in split(n, count)]
        where = f"For {n:,} rows in {count} parts"
        require(len(parts) == count, f"{where}, you gave {len(parts)} parts.")
        rows = sorted(row for part in parts for row in part)
        require(rows == list(range(n)), f"{where}, some row is missing or comes twice.")
        loads = [sum(n - 1 - row for row in part) for part in parts]
        excess = max(loads) * count / sum(loads) - 1
        require(excess <= _MOST_EXCESS, f"{where}, one has {excess:.0%} more than the average.")
        worst = max(worst, excess)
    return f"No part had over {worst:.1%} more comparisons than the average."


@exercise(
    hint="The longest run is in the left half, in the right half, or across the cut. "
    "And what is the run at the start, if the left half is all True?"
)
def longest_run(program: ms.Skeleton) -> str:
    cases = [list(days) for length in range(1, 8) for days in product([True, False], repeat=length)]
    for days in cases:
        runs = [len(run) for run in "".join(".x"[day] for day in days).split(".")]
        wanted = len(days), runs[0], runs[-1], max(runs)
        expect(program.run(days, backend="sequential"), wanted, f"for {days}")
    return f"That holds for all {len(cases)} lists of up to 7 days."


@exercise(hint="Go down the list, and note the earliest time at which each task could end.")
def span(answer: Callable[[Tasks], int]) -> str:
    cases: list[tuple[Tasks, int]] = [
        ([(1, []), (5, [0]), (3, [0]), (1, [1, 2])], 7),
        ([(2, []), (3, [0]), (4, [1])], 9),
        ([(6, []), (2, [])], 6),
        ([(4, []), (2, []), (3, [1]), (1, [0, 2])], 6),
        ([(1, []), (9, [0]), (1, [0]), (1, [2])], 10),
        ([], 0),
    ]
    for tasks, ticks in cases:
        expect(answer(list(tasks)), ticks, f"for {tasks}")
    merges: Tasks = [(2, []), (2, []), (2, []), (2, []), (4, [0, 1]), (4, [2, 3]), (8, [4, 5])]
    expect(answer(merges), 14, "for the merge sort above")
    return "It also gives 14 for the merge sort above, as the trace did."
