"""Any store behind the key pool, and the bypass that the pool's count of keys allows.

emit --> pool --references--> If( all distinct,  each pair is a group,  the store ) --> keys
"""

from dataclasses import replace

from mrskel.memory import PairRun
from mrskel.memory.key_pool import KeyPool
from mrskel.memory.shared_table import Visitor
from mrskel.native import kernel
from mrskel.native.pairs import key_at, value_at
from mrskel.skeletons import If, Map, Phase, Pipe, Skeleton
from mrskel.stores.contract import Job, Sink, Store
from mrskel.stores.staging import StagedStore

_LANES_PER_VISIT = 2**14


class PooledStore(Store):
    def __init__(self, job: Job, scheme: type[Store]) -> None:
        super().__init__(job)
        self.pool = KeyPool(job.layout.key_lanes, job.heap)
        self.inner = scheme(replace(job, layout=replace(job.layout, key_lanes=1), key_range=None))

    def sink(self) -> Sink:
        return _PoolingSink(self.job, Visitor(self.pool.table), self.inner.sink())

    def skeleton(self) -> Skeleton:
        self.job.run.count("pooled_keys", len(self.pool))
        grouping = self.inner.skeleton()
        # Only a staged store still has every pair. The others have stored them by now.
        if isinstance(self.inner, StagedStore) and self.job.run.options.bypass is not False:
            grouping = If(self.are_all_distinct, Phase("bypass", self.as_groups), grouping)
        return Pipe(grouping, Phase("partition", Map(list, self.pool.with_keys, list)))

    def are_all_distinct(self, runs: list[PairRun]) -> bool:
        distinct = len(self.pool) == sum(len(run.rows) for run in runs)
        self.job.run.choices["bypass"] = "taken" if distinct else "not taken, as keys repeat"
        return distinct

    def as_groups(self, runs: list[PairRun]) -> list[PairRun]:
        """Each pair as a fold, or a list, of one value. A reducer will still be called on it."""
        if self.job.layout.fold:
            return runs
        groups = []
        while runs:
            pairs = runs.pop().rows
            rows = self.job.new_rows(len(pairs), 2)
            values = self.job.new_rows(len(pairs), pairs.shape[1] - 1)
            rows[:, 0], rows[:, 1], values[:] = pairs[:, 0], 1, pairs[:, 1:]
            groups.append(PairRun(rows, values))
        return groups


class _PoolingSink(Sink):
    visitor: Visitor
    inner: Sink

    def __init__(self, job: Job, visitor: Visitor, inner: Sink) -> None:
        self.visitor, self.inner = visitor, inner
        super().__init__(job)

    def open(self) -> None:
        self.buffer = self.job.new_rows(max(1, _LANES_PER_VISIT // self.layout.width))

    def fit_arrays(self, length: int) -> None:
        super().fit_arrays(length)
        self.inner.fit_arrays(length)

    def drain(self) -> None:
        self.inner.pairs += self.used
        with self.visitor:
            self._pass_on()
        self.used = 0

    @kernel
    def _pass_on(self) -> None:
        for i in range(self.used):
            reference, _ = self.visitor.row_of(key_at(self.layout, self.buffer, i), ())
            self.inner.put((reference,), value_at(self.layout, self.buffer, i))

    def end_chunk(self) -> list[PairRun]:
        return super().end_chunk() + self.inner.end_chunk()

    def export(self) -> list[PairRun]:
        return self.inner.export()
