"""The recorder of "phoenix": its matrix of sorted buckets, and the Join of each column."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

from mrskel.measure.inspecting.phrases import in_words, quoted, some
from mrskel.measure.inspecting.recorder import Marks, StagedRecorder
from mrskel.measure.inspecting.steps import Cell, Entry
from mrskel.native import Array
from mrskel.stores import Job
from mrskel.stores.phoenix import HashArray, PhoenixStore


class _WatchedStore(PhoenixStore):
    def __init__(self, job: Job, on_merge: Callable[[Array, Array, Array, Array], None]) -> None:
        super().__init__(job)
        self.on_merge = on_merge

    def merge_rows(self, upper: Array, a: Array, lower: Array, b: Array) -> tuple[Array, Array]:
        merged = super().merge_rows(upper, a, lower, b)
        self.on_merge(upper, lower, *merged)
        return merged


@dataclass(frozen=True)
class _List:
    """A sorted list in the Join of one column. The store knows it by its `bucket`."""

    bucket: Array
    threads: range
    round: int
    entries: tuple[Entry, ...]

    @property
    def name(self) -> str:
        first, last = self.threads[0], self.threads[-1]
        return f"thread {first}" if first == last else f"threads {first} to {last}"

    @property
    def keys(self) -> list[str]:
        return [entry.key for entry in self.entries]

    def as_cell(self, merged_keys: list[str]) -> Cell:
        entries = (replace(e, mark="merged" * (e.key in merged_keys)) for e in self.entries)
        return Cell(self.name, tuple(entries), len(self.threads))


class PhoenixRecorder(StagedRecorder):
    store: PhoenixStore
    phases = ("map", "store", "join", "partition", "reduce")
    titles: ClassVar = {
        "arrays": "A hash array for each thread, with each bucket sorted by key",
        "column": "Join: the lists of one column, merged two at a time",
        "joined": "After the Join",
    }
    usual_buckets, buckets_label = 4, "Buckets"
    about = "Each thread has its own array of sorted buckets. A Join then merges each column."

    def open(self, pairs: Array) -> list[Array]:
        self.store = store = _WatchedStore(self.job, self.on_merge)
        shares = self.shares(pairs)
        self.matrix = [HashArray(self.job, store.lists, store.buckets) for _ in shares]
        self.joined: list[Array] = []
        for thread in range(len(shares)):
            self.show_array(thread)
        self.show_joined()
        return shares

    def show_array(self, thread: int) -> None:
        row = self.matrix[thread]
        lists = (self.listed(row.combiners[start:][:length]) for start, length in row.buckets)
        cells = (Cell(f"bucket {i}", entries) for i, entries in enumerate(lists))
        self.show("arrays", thread, f"thread {thread}", cells)

    def show_joined(self) -> None:
        shown = self.rows["joined"][0].cells if self.joined else ()
        cells = [*shown] or [Cell(f"column {i}") for i in range(self.store.buckets)]
        if self.joined:
            last = len(self.joined) - 1
            cells[last] = Cell(cells[last].label, self.listed(self.joined[last]))
        self.show("joined", 0, "all threads", cells)

    def store_pair(self, thread: int, pair: Array, number: int) -> tuple[str, Marks]:
        key, row = self.key_of(pair[0]), self.matrix[thread]
        is_known, before = self.place_of("arrays", thread, key), row.comparisons
        row.store(pair, number)
        self.show_array(thread)
        bucket = self.place_of("arrays", thread, key)
        assert bucket is not None
        search = f"after {some(row.comparisons - before, 'comparison')}"
        if is_known:
            did = f"finds {quoted(key)} in {bucket.label} {search}, and adds to its list"
        elif len(bucket.entries) > 1:
            did = f"inserts {quoted(key)} at its sorted place in {bucket.label}, {search}"
        else:
            did = f"puts {quoted(key)} in {bucket.label}, which was empty"
        return f"Thread {thread} {did}.", {("arrays", thread, key): "hit" if is_known else "new"}

    def finish(self) -> None:
        for column in range(self.store.buckets):
            self.join(column)
        self.reduce_lists(self.joined)

    def join(self, column: int) -> None:
        buckets = [(row.buckets[column : column + 1], row.combiners) for row in self.matrix]
        self.lists = [
            _List(bucket, range(i, i + 1), 0, self.rows["arrays"][i].cells[column].entries)
            for i, (bucket, _) in enumerate(buckets)
        ]
        self.joined.append(self.store.join_columns(buckets))
        self.show_joined()
        keys = [entry.key for entry in self.rows["joined"][0].cells[column].entries]
        self.note(
            "join",
            f"Column {column} is now one sorted list, of {some(len(keys), 'key')}."
            if keys
            else f"Column {column} is empty, but the Join still has to visit it.",
            {("joined", 0, key): "now" for key in keys},
        )
        self.rows.pop("column", None)

    def on_merge(self, upper: Array, lower: Array, bucket: Array, combiners: Array) -> None:
        """An odd list out is merged with nothing, and then there is only one source."""
        sources = [each for each in self.lists if each.bucket is upper or each.bucket is lower]
        a, b = sources[0], sources[-1]
        threads = range(a.threads.start, b.threads.stop)
        self.lists.append(merged := _List(bucket, threads, a.round + 1, self.listed(combiners)))
        if a is b or not merged.entries:
            return
        both = [key for key in a.keys if key in b.keys]
        self.show_column(merged, both)
        outcome = f"the values of {in_words(both)} come together" if both else "no key is in both"
        sentence = f"Join merges the list of {a.name} with that of {b.name}: {outcome}."
        self.note("join", sentence, {("arrays", i, key): "now" for i in threads for key in both})

    def show_column(self, merged: _List, both: list[str]) -> None:
        column, threads = len(self.joined), len(self.matrix)
        for number in range(max(each.round for each in self.lists) + 1):
            lists = [each for each in self.lists if each.round == number]
            cells = [each.as_cell(both if each is merged else []) for each in lists]
            if waiting := threads - lists[-1].threads.stop:
                cells.append(Cell("", (), waiting))
            self.show("column", number, f"round {number}" if number else f"column {column}", cells)

    def counters(self) -> dict[str, int]:
        in_join = self.run.counters.get("comparisons", 0)
        return {
            "comparisons": sum(row.comparisons for row in self.matrix) + in_join,
            "longest_bucket": max(int(row.buckets[:, 1].max()) for row in self.matrix),
        }
