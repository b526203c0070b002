"""Made-up MapReduce jobs that differ in what matters to a store, to test and to train tuners."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mrskel import generate
from mrskel.inputs import words
from mrskel.mapreduce import Emit, MapReduce
from mrskel.native import jit

_DRIFTS = 16  # times that a drifting workload's keys are replaced


@jit
def _integers(keys: Any, emit: Emit) -> None:
    for key in keys:
        emit(key, key & 7)


@jit
def _tuples(keys: Any, emit: Emit) -> None:
    for key in keys:
        emit((key >> 20, key & 0xFFFFF, key & 1), key & 7)


@jit
def _words(text: Any, emit: Emit) -> None:
    for word in words(text):
        emit(word, 1)


_MAPPERS = {"integers": _integers, "tuples": _tuples, "words": _words}


@dataclass(frozen=True)
class Workload:
    """`pairs` pairs with about `keys` distinct keys.

    Keys that are "drifting" come from a window that moves. "Late" ones are a handful at first, and
    "early" ones at last: both mislead whoever judges a run by its start.

    >>> job = Workload(pairs=1000, keys=10, order="sorted", kind="words")
    >>> len(job.skeleton.run(job.make_input()))
    10
    """

    pairs: int
    keys: int
    order: Literal["uniform", "zipf", "sorted", "drifting", "early", "late"] = "uniform"
    kind: Literal["integers", "words", "tuples"] = "integers"
    reduce: str = "sum"
    seed: int = 0

    @property
    def skeleton(self) -> MapReduce:
        return MapReduce(_MAPPERS[self.kind], self.reduce)

    def make_input(self) -> Any:
        ranks = self._ranks()
        return generate.spelt(ranks) if self.kind == "words" else generate.scatter(ranks)

    def _ranks(self) -> NDArray[np.int64]:
        if self.order in ("early", "late"):
            many = generate.keys(max(self.keys, self.pairs // 4), self.keys, seed=self.seed)
            few = generate.keys(max(self.pairs - len(many), 0), min(self.keys, 8), seed=self.seed)
            return np.concatenate([many, few] if self.order == "early" else [few, many])
        ranks = generate.keys(self.pairs, self.keys, int(self.order == "zipf"), seed=self.seed)
        if self.order == "drifting":
            blur = np.random.default_rng(self.seed).uniform(0, self.keys / _DRIFTS, len(ranks))
            return ranks[np.argsort(ranks + blur)]
        return np.sort(ranks) if self.order == "sorted" else ranks

    def __str__(self) -> str:
        return f"{self.pairs:,} pairs, {self.keys:,} {self.order} {self.kind}, {self.reduce}"
