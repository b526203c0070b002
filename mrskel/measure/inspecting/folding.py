"""Recorders of the schemes that keep sums instead of lists: "hash", "partitioned" and "dense"."""

from abc import abstractmethod
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from mrskel.inputs import words
from mrskel.mapreduce import Emit, MapReduce
from mrskel.measure.inspecting.phrases import growth, in_words, quoted, some
from mrskel.measure.inspecting.recorder import Marks, Recorder, slot_cells
from mrskel.measure.inspecting.steps import Cell, Entry
from mrskel.memory import PairRun
from mrskel.native import Array, jit
from mrskel.stores import STORES
from mrskel.stores.dense import fold_stretch, split_keys
from mrskel.stores.merging import merge_share, shares_of

_LENGTHS = 16


@jit
def count_lengths(text: str, emit: Emit) -> None:
    for word in words(text):
        emit(min(len(word), _LENGTHS - 1), 1)


class _SinkRecorder(Recorder):
    """These schemes work inside `emit`. Each thread has a sink, and maps one chunk."""

    phases = ("map", "join", "reduce")

    def open(self, pairs: Array) -> list[Array]:
        shares = np.array_split(pairs, min(self.setting.threads, len(pairs)))
        store = STORES[self.setting.store](self.job)
        self.sinks: list[Any] = [store.sink() for _ in shares]
        for thread, sink in enumerate(self.sinks):
            sink.outbox.begin_chunk(thread)
            self.show_sink(thread)
        self.show_list("joined", 0, "all threads", [])
        return shares

    @abstractmethod
    def show_sink(self, thread: int) -> None:
        """Read back what one thread's sink holds."""

    def finish(self) -> None:
        for sink in self.sinks:
            sink.end_chunk()
            sink.hand_over(*sink.export())
        joined = self.join(self.stock.grouping.generations.young_runs())
        marks = {("reduce", 1, answer.key): "new" for answer in self.reduce(joined)}
        self.note("reduce", "The sums are complete, so the reducer only passes them on.", marks)

    def join(self, runs: list[PairRun]) -> PairRun:
        """The real Join, but on one partition at a time."""
        shares = shares_of(self.job, runs)
        output, totals = shares[0].output, shares[0].rows.totals
        for share in shares:
            for number in range(share.first, share.last):
                if totals[number] < totals[number + 1]:
                    taken = self.folded(share.rows.take(number, number + 1))
                    merge_share(self.job, replace(share, first=number, last=number + 1))
                    self.note_join(f"partition {number}", taken, output.filled)
        return PairRun(output.filled)

    def note_join(self, part: str, taken: tuple[Entry, ...], joined: Array) -> None:
        self.show_list("joined", 0, "all threads", self.folded(joined))
        times = Counter(entry.key for entry in taken)
        repeated = [key for key in times if times[key] > 1]
        marks = {("joined", 0, key): "merged" if times[key] > 1 else "new" for key in times}
        marks |= {("sinks", i, key): "now" for i in range(len(self.sinks)) for key in times}
        outcome = (
            f"and adds up the values of {in_words(repeated)}"
            if repeated
            else f"and finds {in_words(list(times))} only once"
        )
        self.note("join", f"Join takes {part} from every thread, {outcome}.", marks)


class HashRecorder(_SinkRecorder):
    titles: ClassVar = {"sinks": "A table for each thread", "joined": "After the Join"}
    about = "Each thread sums into a table of its own, so there are no locks and no lists."

    def show_sink(self, thread: int) -> None:
        slots, lanes = self.sinks[thread].table.slots, self.job.layout.key_lanes
        taken = np.flatnonzero(slots[1:, :lanes].any(axis=1)) + 1  # slot 0 holds a decoy
        held = {slot: self.folded(slots[slot][None]) for slot in taken.tolist()}
        label = f"thread {thread}, {len(slots):,} slots"
        self.show("sinks", thread, label, slot_cells(held, len(slots)))

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        key, table = self.key_of(pair[0]), self.sinks[thread].table
        is_known, slots = self.place_of("sinks", thread, key), len(table.slots)
        table.fold(pair)
        self.show_sink(thread)
        slot = self.place_of("sinks", thread, key)
        assert slot is not None
        did = f"adds 1 to the sum of {quoted(key)}" if is_known else f"puts {quoted(key)}"
        sentence = f"Thread {thread} {did} in {slot.label}{growth(slots, len(table.slots))}"
        return sentence, {("sinks", thread, key): "hit" if is_known else "new"}


class PartitionedRecorder(_SinkRecorder):
    titles: ClassVar = {"sinks": "A block for each thread", "joined": "After the Join"}
    usual_buckets, buckets_label = 4, "Partitions"
    about = "Pairs are only collected, then sorted by hash into partitions that are summed apart."

    def show_sink(self, thread: int) -> None:
        sink = self.sinks[thread]
        self.show_list("sinks", thread, f"thread {thread}", self.folded(sink.buffer[: sink.used]))

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        self.sinks[thread].put_all(pair)
        self.show_sink(thread)
        *earlier, last = self.rows["sinks"][thread].entries  # a key may come many times here
        self.show_list("sinks", thread, f"thread {thread}", [*earlier, replace(last, mark="new")])
        self._unmark_all_but(thread)
        return f"Thread {thread} appends {quoted(last.key)} to its block, with no look-up.", {}

    def _unmark_all_but(self, thread: int | None) -> None:
        for other in range(len(self.sinks)):
            if other != thread:
                self.show_sink(other)

    def finish(self) -> None:
        self._unmark_all_but(None)
        for thread, sink in enumerate(self.sinks):
            sink.end_chunk()
            (run,) = self.job.young[-1].runs
            assert run.row_bounds is not None
            parts = [self.folded(run.rows[a:b]) for a, b in pairwise(run.row_bounds)]
            cells = (Cell(f"partition {i}", entries) for i, entries in enumerate(parts))
            self.show("sinks", thread, f"thread {thread}", cells)
            did = f"sorts its block by hash into {some(len(parts), 'partition')}"
            self.note("map", f"At the end of its chunk, thread {thread} {did}.")
        super().finish()


class DenseRecorder(_SinkRecorder):
    program = MapReduce(count_lengths, "sum", keys=range(_LENGTHS))
    titles: ClassVar = {"sinks": "An array for each thread", "joined": "After the Join"}
    usual_buckets = None
    about = (
        "The key is an index into an array, which a word cannot be. "
        f"So here it is the word's length, in an array of {_LENGTHS} slots."
    )

    def key_of(self, row: Array) -> str:
        return f"len {row[0]}"

    def show_sink(self, thread: int) -> None:
        sink = self.sinks[thread]
        counts = sink.counts.reshape(sink.copies, -1).sum(axis=0).tolist()
        held = {key: self.folded(np.array([[key, n]])) for key, n in enumerate(counts) if n}
        self.show("sinks", thread, f"thread {thread}", slot_cells(held, sink.keys))

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        key = self.key_of(pair[0])
        mark = "hit" if self.place_of("sinks", thread, key) else "new"
        self.sinks[thread].put_all(pair)
        self.show_sink(thread)
        did = f"adds 1 to slot {pair[0, 0]}, with no hash and no comparison"
        return f"The key is a word's length: thread {thread} {did}.", {("sinks", thread, key): mark}

    def join(self, runs: list[PairRun]) -> PairRun:
        ((keys, pieces),) = split_keys(self.job, runs)
        joined = fold_stretch(self.job, (keys, pieces))
        self.note_join(f"slots 0 to {keys[-1]}", self.folded(np.vstack(pieces)), joined.rows)
        return joined
