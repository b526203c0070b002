""" "serial": one table from key to value list, filled by one thread.

    all pairs  --one thread-->  [ the: 1 1 1 | cat: 1 | ... ]

It needs no lock and no Join. But however many cores map and reduce, storing takes as long
as on one, and Amdahl's law caps the speedup.
"""

import numpy as np

from mrskel.memory import PairRun
from mrskel.native import Array, Table, kernel
from mrskel.native.pairs import hash_key, key_at, set_value
from mrskel.skeletons import Phase, Skeleton
from mrskel.stores.staging import StagedStore, ValueLists


class SerialStore(StagedStore):
    buckets_meaning = "slots that the table starts with"

    def storing(self) -> Skeleton:
        return Phase("store", self.store_all)

    def store_all(self, runs: list[PairRun]) -> list[Array]:
        job, stretches = self.job, self.stretches(runs, count=1)
        table = self.new_table()
        for stretch in stretches:
            for pairs, first in stretch:
                comparisons, longest_probe = store_pairs(table, self.lists, pairs, first)
                job.run.count("comparisons", comparisons)
                job.run.peak("longest_probe", longest_probe)
        return [table.filled]

    def new_table(self) -> Table:
        job = self.job
        return Table(self.lists.combiners, job.heap.allocate, 1024, job.buckets)


@kernel
def store_pairs(table: Table, lists: ValueLists, pairs: Array, first: int) -> tuple[int, int]:
    """Gives the keys compared, and the most slots that one search passed over."""
    comparisons = longest_probe = 0
    for i in range(len(pairs)):
        key, chain = key_at(lists.pairs, pairs, i), (first + i, first + i, 1)
        slot = table.slot_of(key)
        probes = int(np.int64(slot - hash_key(key))) & (len(table.index) - 1)
        comparisons += probes + (table.index[slot] != 0)
        longest_probe = max(longest_probe, probes)
        if table.index[slot]:
            lists.extend(table.rows, table.index[slot], chain)
        else:
            row, _ = table.row_of(key)
            set_value(lists.combiners, table.rows, row, chain)
    return comparisons, longest_probe
