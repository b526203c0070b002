"""The judges of lesson 1."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require


@exercise(hint="A mean of means is not the mean. Which two totals does the division need?")
def mean_length(program: ms.Skeleton) -> str:
    for text in "to be", "a b c\nlonger", "one\n\n  three  four\n", "\n\n", "":
        lengths = [len(word) for word in text.split()]
        expect(program.run(text), fmean(lengths or [0]), f"for {text!r}")
    novel = str(ms.datasets.novel("persuasion"))
    mean = fmean(map(len, novel.split()))
    expect(program.run(novel), mean, "for Persuasion")
    return f"In Persuasion, the mean is {mean:.2f} characters."


@exercise(
    hint="Let the loop's state be a pair: the number, and the steps so far. "
    "One stage of a Pipe can make that pair, and another can take it apart."
)
def most_steps(program: Any) -> str:
    _require_skeletons(program, ms.Map, ms.Pipe, ms.While, ms.If)
    for numbers, steps in ([6], 8), ([1], 0), ([16, 3, 2], 7), ([26, 27, 28], 111):
        expect(program.run(numbers), steps, f"for {numbers}")
    return "27 takes 111 steps, and both its neighbours under 20: tasks can be very uneven."


@exercise(hint="Let each body return its own text's words. Only the merge sees them all.")
def common_words(program: Any) -> str:
    _require_skeletons(program, ms.Map)
    cases = [
        (["The cat sat.", "the dog sat", "Sat, the end"], {"the", "sat"}),
        (["all alone"], {"all", "alone"}),
        (["a b", "c", "a b"], set()),
        (["a b", ""], set()),
    ]
    for backend in "sequential", "threads", "processes":
        for texts, common in cases:
            found = program.run(texts, backend=backend, workers=2)
            expect(found, common, f"for {texts} with backend={backend!r}")
    common = program.run(ms.datasets.novels().documents)
    return f"All three back ends agree. The six novels have {len(common):,} words in common."


def _require_skeletons(program: Any, *kinds: type) -> None:
    require(isinstance(program, ms.Skeleton), "The answer must be a skeleton.")
    used = set(_kinds_in(program))
    for kind in kinds:
        require(kind in used, f"The program has no {kind.__name__}.")


def _kinds_in(program: ms.Skeleton) -> Iterator[type]:
    yield type(program)
    for child in program.children:
        yield from _kinds_in(child)
