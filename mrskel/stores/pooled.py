"""Any store behind the key pool, and the bypass that the pool's count of keys allows.

emit --> pool --references--> If( all distinct,  each pair is a group,  the store ) --> keys
"""

from dataclasses import replace
from functools import partial
from weakref import WeakSet

from mrskel.memory import PairRun
from mrskel.memory.key_pool import KeyPool
from mrskel.memory.lists import as_lists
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
        of_references = replace(job, layout=replace(job.layout, key_lanes=1), key_range=None)
        of_references.crew = job.crew
        self.inner = scheme(of_references)
        self.inner_sinks: WeakSet[Sink] = WeakSet()
        evacuate = partial(_store_all_pairs, self.inner_sinks, job)
        self.pool = KeyPool(job.layout.key_lanes, job.heap, evacuate)

    def sink(self) -> Sink:
        inner, visitor = self.inner.sink(), Visitor(self.pool)
        with visitor:
            self.inner_sinks.add(inner)
        return _PoolingSink(self.job, visitor, inner)

    def skeleton(self) -> Skeleton:
        self.job.run.peak("pooled_keys", self.pool.count)
        self.inner.job.pooled_keys = self.pool.count
        if self.job.run.options.buckets == "keys":
            self.job.run.choose("buckets", str(self.inner.job.buckets), "one for each pooled key")
        grouping = self.inner.fresh_skeleton()
        # Only a staged store still has every pair, and only until the first collection.
        has_all_pairs = isinstance(self.inner, StagedStore) and not self.job.heap.is_collecting
        if has_all_pairs and self.job.run.options.bypass is not False:
            grouping = If(self.are_all_distinct, Phase("bypass", self.as_groups), grouping)
        return Pipe(grouping, Phase("partition", Map(list, self.with_keys, list)))

    def with_keys(self, run: PairRun) -> PairRun:
        return self.pool.with_keys(run)

    def are_all_distinct(self, runs: list[PairRun]) -> bool:
        distinct = self.pool.count == sum(len(run.rows) for run in runs)
        taken = "taken" if distinct else "not taken, as keys repeat"
        self.job.run.choose("bypass", taken, f"the pool counted {self.pool.count:,} keys")
        return distinct

    def as_groups(self, runs: list[PairRun]) -> list[PairRun]:
        """Each pair as a fold, or a list, of one value. A reducer will still be called on it."""
        if self.job.layout.fold:
            return runs
        return [as_lists(self.inner.job.layout, run, self.job.heap) for run in runs]


def _store_all_pairs(sinks: WeakSet[Sink], job: Job) -> None:
    """Leave no reference to the pool. Nobody is visiting it, so these sinks are all at rest."""
    with job.heap.world, job.folding():  # a combiner meets the long words of other workers here
        for sink in list(sinks):
            sink.end_chunk()
            sink.hand_over(*sink.export())
    job.heap.collect_young()


class _PoolingSink(Sink):
    visitor: Visitor
    inner: Sink

    def __init__(self, job: Job, visitor: Visitor, inner: Sink) -> None:
        self.visitor, self.inner = visitor, inner
        super().__init__(job)
        self.outbox = inner.outbox

    def open(self) -> None:
        self.buffer = self.job.new_rows(
            self.job.rows_for_a_block(_LANES_PER_VISIT // self.layout.width)
        )

    def fit_arrays(self, length: int) -> None:
        super().fit_arrays(length)
        with self.visitor:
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

    def end_chunk(self) -> None:
        super().end_chunk()
        with self.visitor:
            self.inner.end_chunk()

    def export(self) -> list[PairRun]:
        return self.inner.export()
