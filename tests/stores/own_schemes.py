"""Two schemes from outside the package: one in NumPy, and one with a compiled loop."""

import numpy as np

import mrskel as ms
from mrskel.native import kernel
from mrskel.native.pairs import has_key, key_at, set_key, set_value
from mrskel.stores import BlockSink, PairRun, StagedStore, Store


class SortingStore(Store):
    """Sort all pairs by key, as Hadoop does."""

    def sink(self):
        return BlockSink(self.job)

    def skeleton(self):
        return ms.Seq(self.sort)

    def sort(self, runs):
        if not runs:
            return []
        pairs, lanes = np.concatenate([run.rows for run in runs]), self.job.layout.key_lanes
        pairs = pairs[np.lexsort(pairs[:, :lanes].T)]  # stable, so values stay in input order
        keys, counts = np.unique(pairs[:, :lanes][:, ::-1], axis=0, return_counts=True)
        return [PairRun(np.column_stack([keys[:, ::-1], counts]), pairs[:, lanes:])]


class SearchingStore(StagedStore):
    """One unsorted array of combiners, searched from its start for every pair."""

    def storing(self):
        return ms.Seq(self.store_all)

    def store_all(self, runs):
        stretches = self.stretches(runs, count=1)
        combiners, count = self.job.new_rows(len(self.lists.links), self.lists.combiners.width), 0
        for stretch in stretches:
            for pairs, first in stretch:
                count = search_and_add(self.lists, pairs, first, combiners, count)
        return [combiners[:count]]


@kernel
def search_and_add(lists, pairs, first, combiners, count):
    for i in range(len(pairs)):
        key, chain, row = key_at(lists.pairs, pairs, i), (first + i, first + i, 1), 0
        while row < count and not has_key(lists.combiners, combiners, row, key):
            row += 1
        if row < count:
            lists.extend(combiners, row, chain)
        else:
            set_key(lists.combiners, combiners, row, key)
            set_value(lists.combiners, combiners, row, chain)
            count += 1
    return count
