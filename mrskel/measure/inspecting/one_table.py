"""Recorders of the three schemes that end in one table: "serial", "concurrent" and "cached"."""

from dataclasses import replace
from typing import ClassVar, cast

import numpy as np

from mrskel.measure.inspecting.phrases import growth, in_words, quoted, some
from mrskel.measure.inspecting.recorder import Marks, StagedRecorder, slot_cells
from mrskel.measure.inspecting.steps import Cell
from mrskel.memory import PairRun
from mrskel.native import Array, Table
from mrskel.stores.cached import CachedStore, CachingWriter
from mrskel.stores.concurrent import ConcurrentStore
from mrskel.stores.serial import SerialStore, store_pairs


class _TableRecorder(StagedRecorder):
    table: Table
    slots = 0

    def show_table(self) -> str:
        """Gives the end of a sentence, which tells of any growth."""
        index, rows = self.table.index, self.table.rows
        held = {slot: self.listed(rows[index[slot]][None]) for slot in index.nonzero()[0].tolist()}
        before, self.slots = self.slots, len(index)
        self.show("table", 0, f"{self.slots:,} slots", slot_cells(held, self.slots))
        return growth(before, self.slots)

    def slot_of(self, key: str) -> str | None:
        cell = self.place_of("table", 0, key)
        return cell.label if cell else None

    def finish(self) -> None:
        self.reduce_lists([self.table.filled])


class SerialRecorder(_TableRecorder):
    phases = ("map", "store", "partition", "reduce")
    titles: ClassVar = {"table": "One table, filled by one thread"}
    about = "One thread stores every pair in one table, however many threads there are."
    comparisons = longest_probe = 0

    def open(self, pairs: Array) -> list[Array]:
        self.store = store = SerialStore(self.job)
        shares = self.shares(pairs, count=1)
        self.table = store.new_table()
        self.show_table()
        return shares

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        key = self.key_of(pair[0])
        is_known = self.slot_of(key)
        comparisons, probes = store_pairs(self.table, self.store.lists, pair, number)
        self.comparisons += comparisons
        self.longest_probe = max(self.longest_probe, probes)
        end = self.show_table()
        did = "adds to the list of" if is_known else "starts a list for"
        sentence = f"The thread {_passing(probes)}{did} {quoted(key)} in {self.slot_of(key)}{end}"
        return sentence, {("table", 0, key): "hit" if is_known else "new"}

    def counters(self) -> dict[str, int]:
        return {"comparisons": self.comparisons, "longest_probe": self.longest_probe}


class ConcurrentRecorder(_TableRecorder):
    scheme: ClassVar[type[ConcurrentStore]] = ConcurrentStore
    phases: ClassVar[tuple[str, ...]] = ("map", "store", "partition", "reduce")
    titles: ClassVar = {"table": "One table, shared by all threads"}
    about = (
        "All threads share one table, and lock a list to add to it. "
        "Here they take turns, so none has to wait."
    )

    def open(self, pairs: Array) -> list[Array]:
        self.store = store = self.scheme(self.job)
        stretches = store.open_table([PairRun(pairs)])
        self.table, self.writers = store.table, [store.new_writer() for _ in stretches]
        self.show_table()
        return [np.concatenate([batch for batch, _ in stretch]) for stretch in stretches]

    def write(self, thread: int, pair: Array, number: int) -> str:
        with self.writers[thread].visitor:
            self.writers[thread].store(pair, number)
        return self.show_table()

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        key = self.key_of(pair[0])
        is_known = self.slot_of(key)
        end = self.write(thread, pair, number)
        did = (
            f"finds {quoted(key)} in {self.slot_of(key)}, and takes its lock to add to the list"
            if is_known
            else f"claims {self.slot_of(key)} for {quoted(key)}, and starts a list there"
        )
        return f"Thread {thread} {did}{end}", {("table", 0, key): "locked" if is_known else "new"}

    def counters(self) -> dict[str, int]:
        return {
            "comparisons": sum(each.visitor.comparisons for each in self.writers),
            "longest_probe": max(each.visitor.longest_probe for each in self.writers),
        }


class CachedRecorder(ConcurrentRecorder):
    scheme = CachedStore
    phases = ("map", "store", "flush", "partition", "reduce")
    titles: ClassVar = {"caches": "A cache for each thread", **ConcurrentRecorder.titles}
    usual_cache_slots = 4
    about = "A key has one slot in each thread's cache. Only what is evicted goes to the table."

    @property
    def caching(self) -> list[CachingWriter]:
        return cast(list[CachingWriter], self.writers)

    def open(self, pairs: Array) -> list[Array]:
        shares = super().open(pairs)
        for thread in range(len(shares)):
            self.show_cache(thread)
        return shares

    def show_cache(self, thread: int) -> None:
        cache = self.caching[thread].cache
        held = {slot: self.listed(row[None]) for slot, row in enumerate(cache) if row[-1]}
        self.show("caches", thread, f"thread {thread}", slot_cells(held, len(cache)))

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        key, writer = self.key_of(pair[0]), self.caching[thread]
        hits, evictions = writer.hits, writer.evictions
        before = {cell.label: cell.entries for cell in self.rows["caches"][thread].cells}
        end = self.write(thread, pair, number)
        self.show_cache(thread)
        slot, at = cast(Cell, self.place_of("caches", thread, key)).label, ("caches", thread, key)
        if writer.hits > hits:
            did = f"finds {quoted(key)} in its cache, and adds to the list with no lock"
            return f"Hit: thread {thread} {did}.", {at: "hit"}
        if writer.evictions == evictions:
            did = f"puts {quoted(key)} in {slot} of its cache, which was empty"
            return f"Miss: thread {thread} {did}.", {at: "miss"}
        (old,) = before[slot]
        return (
            f"Eviction: {quoted(key)} needs {slot} of thread {thread}'s cache, so the list of "
            f"{quoted(old.key)} is written back to {self.slot_of(old.key)} of the table{end}",
            {at: "miss", ("table", 0, old.key): "evicted"},
        )

    def finish(self) -> None:
        for thread, writer in enumerate(self.caching):
            self.flush(thread, writer)
        super().finish()

    def flush(self, thread: int, writer: CachingWriter) -> None:
        row = self.rows["caches"][thread]
        keys = [entry.key for entry in row.entries]
        marks = {("table", 0, key): "merged" if self.slot_of(key) else "new" for key in keys}
        marks |= {("caches", thread, key): "now" for key in keys}
        cast(CachedStore, self.store).flush(writer)
        did = f"writes {in_words(keys)} back from its cache to the table"
        self.note("flush", f"Flush: thread {thread} {did}{self.show_table()}", marks)
        self.show("caches", thread, row.label, map(_spent, row.cells))

    def counters(self) -> dict[str, int]:
        names = ("hits", "misses", "evictions")
        own = {name: sum(getattr(each, name) for each in self.caching) for name in names}
        return own | super().counters()


def _passing(probes: int) -> str:
    return f"passes over {some(probes, 'taken slot')}, and " if probes else ""


def _spent(cell: Cell) -> Cell:
    return replace(cell, entries=tuple(replace(entry, mark="done") for entry in cell.entries))
