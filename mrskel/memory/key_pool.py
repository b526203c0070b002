"""The key pool: each distinct key is kept once, and a pair holds only its number.

    without     [the 1] [cat 1] [the 1]
    with        [1 1] [2 1] [1 1]           pool: 1 the, 2 cat

Pairs shrink if keys are wide, and the number of distinct keys is known as soon as the mappers
end. The price is a look-up for every pair, in a table that all threads share.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from mrskel.memory.heap import Heap
from mrskel.memory.runs import PairRun
from mrskel.memory.shared_table import SharedTable
from mrskel.native import Array, Layout, kernel

_MOST_OF_THE_HEAP = 1 / 4  # of what the young space leaves


class KeyPool(SharedTable):
    """It lives in the old space. When it may grow no more, it has its pairs stored and restarts."""

    def __init__(self, key_lanes: int, heap: Heap, store_all_pairs: Callable[[], None]) -> None:
        self.heap, self.store_all_pairs = heap, store_all_pairs
        self.most_bytes = _MOST_OF_THE_HEAP * heap.limit * (1 - heap.young_share)
        super().__init__(Layout(key_lanes, 0), partial(heap.allocate, space="old"), slots=256)

    def grow(self) -> None:
        if 5 * (self.rows.nbytes + self.index.nbytes) <= self.most_bytes:
            super().grow()
        else:
            self.store_all_pairs()
            self.index.fill(0)
            self.count = 0

    def with_keys(self, run: PairRun) -> PairRun:
        """A run of references as a run of keys, which means the same in any process."""
        known = min(self.taken[0], len(self.rows) - 1)  # `count` lags while mappers are visiting
        if len(run.rows) and run.rows[:, 0].view(np.uint64).max() > known:
            raise ValueError("The store gave a key that it was never given")
        shape = len(run.rows), self.layout.key_lanes + run.rows.shape[1] - 1
        rows = self.heap.allocate(shape, np.int64)
        _replace_references(run.rows, self.rows, rows)
        return PairRun(rows, run.values)


@kernel
def _replace_references(rows: Array, keys: Array, out: Array) -> None:
    for i in range(len(rows)):
        for lane in range(keys.shape[1]):
            out[i, lane] = keys[rows[i, 0], lane]
        for lane in range(1, rows.shape[1]):
            out[i, keys.shape[1] + lane - 1] = rows[i, lane]
