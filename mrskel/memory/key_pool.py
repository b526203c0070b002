"""The key pool: each distinct key is kept once, and a pair holds only its number.

    without     [the 1] [cat 1] [the 1]
    with        [1 1] [2 1] [1 1]           pool: 1 the, 2 cat

Pairs shrink if keys are wide, and the number of distinct keys is known as soon as the mappers
end. The price is a look-up for every pair, in a table that all threads share.
"""

import numpy as np

from mrskel.memory.heap import Heap
from mrskel.memory.runs import PairRun
from mrskel.memory.shared_table import SharedTable
from mrskel.native import Layout


class KeyPool:
    def __init__(self, key_lanes: int, heap: Heap) -> None:
        self.table, self.heap = SharedTable(Layout(key_lanes, 0), heap), heap

    def __len__(self) -> int:
        return self.table.count

    def with_keys(self, run: PairRun) -> PairRun:
        """A run of references as a run of keys, which means the same in any process."""
        keys = self.table.layout.key_lanes
        rows = self.heap.allocate((len(run.rows), keys + run.rows.shape[1] - 1), np.int64)
        rows[:, :keys], rows[:, keys:] = (
            self.table.rows.take(run.rows[:, 0], axis=0),
            run.rows[:, 1:],
        )
        return PairRun(rows, run.values)
