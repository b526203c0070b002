"""Lesson 6: collectors, and the size of the heap. Runs have one worker, so their counts repeat."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require
from mrskel.native import Jit

_OldSpace = list[tuple[str, list[int]]]

_COLLECTIONS: list[tuple[_OldSpace, _OldSpace]] = [
    ([("is", [1, 1]), ("it", [1]), ("is", [1])], [("is", [3]), ("it", [1])]),
    (
        [("is", [3]), ("it", [2]), ("so", [1]), ("is", [1, 1])],
        [("is", [5]), ("it", [2]), ("so", [1])],
    ),
    ([], []),
]
_HEAPS = (16e6, 1 / 3, False), (8e6, 1 / 3, False), (24e6, 0.15, False), (24e6, 0.15, True)
_POOLED_PAIR_BYTES = 16
_MOST_MINOR_COLLECTIONS = 12


@exercise(hint="Keep a dict of totals. A value need not be 1: it may be an earlier total.")
def major(collect: Callable[[_OldSpace], _OldSpace]) -> str:
    for old, survivors in _COLLECTIONS:
        got = collect(copy.deepcopy(old))
        require(isinstance(got, list), f"Return a list, not {type(got).__name__}.")
        expect(sorted(got), survivors, f"for {old}")
    return "The old space now grows with the number of keys, and not with the number of pairs."


@exercise(hint="How many bytes are emitted in all, and how many does the young space hold?")
def model(estimate: Callable[[int, int, float, float], float]) -> str:
    compared = []
    for heap, young, is_pooled in _HEAPS:
        counters = _count_novels(heap=heap, young=young, key_pool=is_pooled)
        pair_bytes = _POOLED_PAIR_BYTES if is_pooled else counters["pair_bytes"]
        said = estimate(counters["pairs"], pair_bytes, heap, young)
        real = counters["minor_collections"]
        require(
            abs(said - real) <= 1 + real / 4,
            f"For {counters['pairs']:,} pairs of {pair_bytes} bytes, in {heap / 1e6:g} MB with "
            f"young={young:.2f}, you say {said:.3g}. The run had {real}.",
        )
        compared.append(f"{said:.3g} and {real}")
    return f"Your model and the real runs: {'; '.join(compared)}."


@exercise(
    hint="One option makes minor collections rarer. Another wins back the room that it takes."
)
def no_disk(options: Mapping[str, Any]) -> str:
    require(isinstance(options, Mapping), 'Give a dict, such as {"key_pool": True}.')
    require(
        options.keys() <= {"young", "collector", "key_pool"},
        "Set only young, collector and key_pool.",
    )
    counters = _count_novels(heap="4MB", **options)
    minor, spilled = counters["minor_collections"], counters["spilled_bytes"]
    outcome = f"That takes {minor} minor collections, and spills {spilled:,} bytes."
    require(minor <= _MOST_MINOR_COLLECTIONS and not spilled, outcome)
    return f"{outcome} The price is {counters['major_collections']} major collections."


@exercise(hint="A value is a tuple (first, last). What is it for a word that was seen just once?")
def folding(mapper: Callable[..., None], combine: Callable[..., Any]) -> str:
    require(all(isinstance(f, Jit) for f in (mapper, combine)), "Keep @ms.jit on both functions.")
    program, documents = ms.MapReduce(mapper, combine=combine), ["a b", "b c a a", "b"]
    spans = {"a": (0, 1), "b": (0, 2), "c": (1, 1)}
    expect(dict(program.run(ms.Text(documents))), spans, f"for the documents {documents}")
    counters = program.trace(ms.datasets.novels(), heap="8MB", workers=1).counters
    minor = counters["minor_collections"]
    require(not minor, f"The novels still take {minor} minor collections.")
    return f"The novels now peak at {counters['peak_bytes'] / 1e6:.1f} MB, with no collection."


def _count_novels(**options: Any) -> Mapping[str, int]:
    word_count, novels = ms.apps.word_count(), ms.datasets.novels()
    return word_count.trace(novels, store="phoenix", workers=1, **options).counters
