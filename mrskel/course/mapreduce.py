"""The judges of lesson 4."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.course.exercise import exercise, expect, filled, require
from mrskel.native import Jit


@exercise(
    hint="What do 'listen' and 'silent' both turn into, that 'tinsels' does not? "
    "A key must be hashable: a string or a tuple, but not a list."
)
def anagrams(program: ms.Skeleton) -> str:
    cases = {
        "Listen, be\nsilent": [["be"], ["listen", "silent"]],
        "tea eat\ntea ate": [["ate", "eat", "tea"]],
        "to too\nad bc": [["ad"], ["bc"], ["to"], ["too"]],
        "": [],
    }
    for text, groups in cases.items():
        found = map(filled, program.run(text).values())
        expect(sorted(found), groups, f"as the groups of {text!r}")
    largest = max(sorted(program.run(str(ms.datasets.novel("emma"))).values()), key=len)
    return f"One of the largest groups in Emma is: {', '.join(largest)}."


@exercise(hint="Remember the previous word as you go along a line. When must you forget it?")
def after_very(mapper: Callable[..., None]) -> str:
    require(isinstance(mapper, Jit), "The mapper must be compiled: keep @ms.jit above it.")
    program, novels = ms.MapReduce(mapper, reduce="sum"), str(ms.datasets.novels())
    for text in "Very good, very good.", "so very\nwell", "very very odd", "every day", "":
        expect(program.run(text), _after_very(text), f"for {text!r}")
    counts = program.run(novels)
    expect(counts, _after_very(novels), "for the six novels")
    favourites = ", ".join(f"very {word} ({count})" for word, count in counts.top(4))
    return f"Austen's favourites are {favourites}."


@exercise(hint="Only add in the combine, and divide in the reducer. You need three totals.")
def variance(program: Any) -> str:
    cases = [
        ([2007, 2007, 2007], [2.0, 4.0, 9.0]),
        ([2008], [5.0]),
        ([2007, 2008, 2007, 2008, 2008, 2007, 2008], [1.0, 3.0, 8.0, 3.0, 7.0, 2.0, 4.0]),
    ]
    require(getattr(program, "combine", None), "The program must be a MapReduce with a combine.")
    for listed in cases:
        years, grams = map(np.array, listed)
        wanted = {year: float(grams[years == year].var()) for year in listed[0]}
        for chunks in 1, 3:
            found = program.run((years, grams), chunks=chunks)
            expect(found, wanted, f"for {listed} with chunks={chunks}")
    return "However the input is cut, three numbers for each key are all that is kept."


def _after_very(text: str) -> dict[str, int]:
    lines = (line for line in text.lower().splitlines() if "very" in line)
    pairs = (pair for line in lines for pair in pairwise(ms.words(line)))
    return Counter(second for first, second in pairs if first == "very")
