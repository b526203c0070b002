"""The judges of lesson 5."""

from collections import Counter
from collections.abc import Callable
from functools import total_ordering
from types import SimpleNamespace
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.course.exercise import exercise, expect, require
from mrskel.native import Array, Layout

_COMPARISONS_FOR_AN_ENTRY, _PARTS = 3, 4
Bucket = list[tuple[Any, list[int]]]


@exercise(hint="Keep the key that each slot holds. A miss on an empty slot evicts nothing.")
def simulate_cache(simulate: Callable[[list[int], int], tuple[int, int]]) -> str:
    cases = [
        ([0, 0, 1, 2, 0], 2, (1, 2)),
        ([5, 5, 5], 1, (2, 0)),
        ([1, 5, 1, 5, 1], 4, (0, 4)),
        ([0, 1, 2, 0, 1, 2], 3, (3, 0)),
        ([3, 7, 7, 2, 3], 4, (1, 2)),
        ([], 8, (0, 0)),
    ]
    for keys, slots, counts in cases:
        expect(simulate(list(keys), slots), counts, f"for the keys {keys} and {slots} slots")
    numbers: dict[str, int] = {}
    words = ms.words(str(ms.datasets.novel("emma")))
    keys = [numbers.setdefault(word, len(numbers)) for word in words]
    rates = (f"{simulate(keys, n)[0] / len(keys):.0%} with {n:,} slots" for n in (16, 256, 4096))
    return f"On the words of Emma, your cache hits {', '.join(rates)}."


@exercise(
    hint="Keep a finger on each list, and move on the one with the smaller key. "
    "What if the keys are equal? What is left when one list ends?"
)
def join(answer: Callable[[Bucket, Bucket], Bucket]) -> str:
    for left, right in ("ac", "bc"), ("xyz", "a"), ("b", "abcd"), ("", "a"), ("a", ""), ("", ""):
        where = f"for {_bucket(left, 1)} and {_bucket(right, 2)}"
        expect(answer(_bucket(left, 1), _bucket(right, 2)), _joined(left, right), where)
    tally: Counter[str] = Counter()
    evens, thirds = ([_Key(n, tally) for n in range(0, 600, step)] for step in (2, 3))
    found = answer(_bucket(evens, 1), _bucket(thirds, 2))
    comparisons, entries = tally["comparisons"], len(evens) + len(thirds)
    expect(found, _joined(evens, thirds), "for two long buckets")
    cost = f"Joining {entries} entries took {comparisons:,} comparisons."
    require(comparisons <= _COMPARISONS_FOR_AN_ENTRY * entries, f"The answers are right. {cost}")
    return cost


@exercise(
    hint="A pair's part must depend on its key, all of its key, and nothing else. "
    "Python's hash takes a tuple, and pairs[mask] keeps the order of the rows. "
    "The skeleton must gather the pairs first, and end in a list of runs."
)
def shuffle_store(scheme: Any) -> str:
    numbers = np.arange(400)
    keys_of_each_kind = {
        "the keys 0 to 49": [numbers % 50],
        "keys that are all multiples of 4": [numbers % 50 * 4],
        "two-lane keys that differ only in the second lane": [numbers * 0, numbers % 50],
    }
    for kind, lanes in keys_of_each_kind.items():
        pairs = np.column_stack([*lanes, numbers[::-1]])
        job = SimpleNamespace(layout=Layout(len(lanes), 1, ()), workers=_PARTS)
        _judge_parts(pairs, list(scheme(job).deal(pairs.copy())), f"For {kind}")
    novel = str(ms.datasets.novel("persuasion"))
    for name, text in {"one word": "word", "no words": "", "Persuasion": novel}.items():
        counts = ms.apps.word_count().run(text, store=scheme)
        expect(counts, Counter(ms.words(text)), f"for {name}")
    tasks = ms.apps.word_count().trace("to be or not to be", store=scheme).tasks
    after_deal = sum(tasks[earlier].name == "deal" for task in tasks for earlier in task.after)
    require(after_deal == _PARTS, "The counts are right, but deal is not the split of a Map.")
    return "Your scheme counted Persuasion. See it with word_count.diagram(store=ShuffleStore)."


def _judge_parts(pairs: Array, parts: list[Array], where: str) -> None:
    """Each pair's value is its own, and they fall from first to last."""
    require(len(parts) == _PARTS, f"{where}, the number of parts is {len(parts)}, not {_PARTS}.")
    rows = [np.asarray(part).tolist() for part in parts]
    dealt = [row for part in rows for row in part]
    require(sorted(dealt) == sorted(pairs.tolist()), f"{where}, pairs were lost or changed.")
    homes = Counter(key for part in rows for key in {tuple(row[:-1]) for row in part})
    require(max(homes.values()) == 1, f"{where}, a key is in several parts, which needs a Join.")
    by_key = [sorted(each, key=lambda row: row[:-1]) for each in (dealt, pairs.tolist())]
    require(by_key[0] == by_key[1], f"{where}, a key's values changed their order.")
    share = max(map(len, rows)) / len(pairs)
    require(share <= 1 / 2, f"{where}, one part has {share:.0%} of the pairs.")


def _bucket(keys: Any, value: int) -> Bucket:
    return [(key, [value]) for key in keys]


def _joined(left: Any, right: Any) -> Bucket:
    ones, twos = set(left), set(right)
    return [(key, [1] * (key in ones) + [2] * (key in twos)) for key in sorted(ones | twos)]


@total_ordering
class _Key:
    """A number that counts how often it is compared."""

    def __init__(self, number: int, tally: Counter[str]) -> None:
        self.number, self.tally = number, tally

    def __eq__(self, other: object) -> bool:
        self.tally["comparisons"] += 1
        return isinstance(other, _Key) and self.number == other.number

    def __lt__(self, other: _Key) -> bool:
        self.tally["comparisons"] += 1
        return self.number < other.number

    def __gt__(self, other: _Key) -> bool:
        return other < self

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return str(self.number)
