"""What a store must do, and what it is given to do it with.

mapper --emit--> Sink --runs--> Store.skeleton() --runs, each key in one--> reducers
             one per worker
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from mrskel.memory import Heap, PairRun
from mrskel.memory.batches import Batch, Outbox
from mrskel.memory.runs import PARTITIONS
from mrskel.native import Array, Lanes, Layout, Struct, inline, kernel
from mrskel.native.bits import usually
from mrskel.native.emit import buffer_full
from mrskel.native.lexicon import Lexicon
from mrskel.native.pairs import CUSTOM, fold_into, key_at, set_key, set_value, value_at
from mrskel.native.tokeniser import Tokeniser
from mrskel.runtime import Plan, Run
from mrskel.runtime.options import MAX_SLOTS
from mrskel.skeletons import Skeleton
from mrskel.stores.crew import Crew
from mrskel.stores.vetting import Vetted, is_outside, vet_run

_LARGEST_BLOCK = 2**22
_LEAST_BYTES_FOR_A_WORKER = 250_000


@dataclass
class Job:
    """The facts of one compiled MapReduce."""

    run: Run
    heap: Heap
    layout: Layout  # without a `fold`, the reducers need every value, in input order
    key_range: int | None = None
    is_counting: bool = False  # the values are small positive constants, to be summed
    spare_lanes: int = 0  # after an array's items
    array_lengths: list[int] = field(default_factory=list)
    lexicons: list[Lexicon] = field(default_factory=list)
    chunks: int = 1
    records: int = 0  # in the input, roughly
    has_mapped: bool = False  # no pair will be emitted any more
    pooled_keys: int = 0  # known once the mappers have ended, if there is a pool
    settled: dict[str, int] = field(default_factory=dict)
    young: list[Batch] = field(default_factory=list)  # the runs that sinks have handed over

    @cached_property
    def crew(self) -> Crew:
        return Crew(self.run)

    @cached_property
    def workers(self) -> int:
        """The run's workers, or as many as a very small heap has room for."""
        return int(min(self.run.workers, max(1, self.heap.limit / _LEAST_BYTES_FOR_A_WORKER)))

    @property
    def buckets(self) -> int | None:
        """The option. Under "keys" it follows the pool's count, as the thesis proposes."""
        given = self.run.options.buckets
        return min(max(self.pooled_keys, 1), MAX_SLOTS) if isinstance(given, str) else given

    @cached_property
    def sink_bytes(self) -> float:
        """What one sink may keep for itself. Together they leave half the young space for runs,
        and what one gives up must be stored in the room that the young space leaves."""
        young = self.heap.young_share
        return self.heap.limit * min(young, (1 - young) / 2) / (2 * self.workers)

    def partitions(self, wanted: int = PARTITIONS) -> int:
        """How many the sinks' runs have. All must have as many, so the first to ask decides."""
        return self.settled.setdefault("partitions", wanted)

    def rows_for_a_block(self, wanted: int, width: int | None = None) -> int:
        """`wanted`, or fewer if working on a block of so many pairs might not fit the heap."""
        most = min(
            _LARGEST_BLOCK, self.sink_bytes / 2, self.heap.limit / (24 * max(2, self.workers))
        )
        return int(max(1, min(wanted, most / (8 * (width or self.layout.width)))))

    def new_rows(self, count: int, width: int | None = None) -> Array:
        """Room for `count` pairs, or for rows of another `width`."""
        return self.heap.allocate((count, self.layout.width if width is None else width), np.int64)

    def settle_array_length(self, length: int) -> None:
        """The first array that is emitted completes the layout. All others must match it."""
        self.array_lengths.append(length)
        if length != (first := self.array_lengths[0]):
            raise ValueError(f"Emitted arrays must have one length, not {first} and {length}")
        old = self.layout
        self.layout = Layout(old.key_lanes, length + self.spare_lanes, old.fold, True, old.address)

    @contextmanager
    def with_words(self) -> Iterator[None]:
        """For a task that calls the user's code after the mappers, and so may meet long words."""
        with Tokeniser(list(self.lexicons)) as tokeniser:
            yield
        if tokeniser.lexicon.used:
            self.lexicons.append(tokeniser.lexicon)

    def folding(self) -> AbstractContextManager[None]:
        """For a task that folds values."""
        return self.with_words() if self.layout.fold == CUSTOM else nullcontext()


class Sink(Struct):
    """One worker's end of `emit`: a buffer of pairs, and what to do when it is full."""

    layout: Layout
    buffer: Array
    used: int  # rows of the buffer
    pairs: int  # emitted so far
    array_length: int
    stopping: Array
    hook: int

    def __init__(self, job: Job) -> None:
        self.job, self.layout, self.stopping = job, job.layout, job.run.stopping
        self.outbox = Outbox(job.young)
        self.array_length = -1
        self.open()
        self.hook = Sink.on_buffer_full.address_for(self._numba_type_)  # type: ignore[attr-defined]

    def open(self) -> None:
        """Allocate what the sink needs. It is called again if an array sets the width."""
        self.buffer = self.job.new_rows(self.job.rows_for_a_block(256))

    def drain(self) -> None:
        """Take `buffer[:used]` and set `used` to 0. It may be plain or compiled."""
        raise NotImplementedError

    def export(self) -> list[PairRun]:
        """Give up what the sink itself still holds: at the end, or to free the key pool."""
        return []

    def end_chunk(self) -> None:
        if self.used:
            self.on_buffer_full()

    def hand_over(self, *runs: PairRun) -> None:
        """Put runs in the young space. Unless values fold, they must be of the current chunk."""
        for run in runs:
            if is_outside(self):
                vet_run(self, self.layout, run)
            self.outbox.add(run)

    @inline
    def new_row(self, key: Lanes) -> int:
        if not usually(self.used < len(self.buffer)):
            buffer_full(self)
        set_key(self.layout, self.buffer, self.used, key)
        self.used += 1
        return self.used - 1

    @inline
    def append(self, key: Lanes, value: Lanes) -> None:
        row = self.new_row(key)
        set_value(self.layout, self.buffer, row, value)

    put = append
    """What `emit` does. A sink may take a short cut here, and `append` what it cannot place."""

    @inline
    def held_for(self, key: Lanes) -> tuple[bool, Array]:
        """Whether the key's value so far is at hand and, if so, its lanes.

        `emit` folds an array, or inlines a combiner, straight into them.
        """
        return False, self.stopping

    @inline
    def fold_or_append(self, key: Lanes, value: Lanes) -> None:
        """`put`, for a sink with a `held_for` of its own."""
        is_held, held = self.held_for(key)
        if usually(is_held):
            fold_into(self.layout, held, value)
        else:
            self.append(key, value)

    @kernel
    def put_all(self, pairs: Array) -> None:
        """`put`, for Python, which cannot call an inlined method."""
        for i in range(len(pairs)):
            self.put(key_at(self.layout, pairs, i), value_at(self.layout, pairs, i))

    @kernel
    def on_buffer_full(self) -> None:
        """The one hook. A compiled mapper cannot return in mid-chunk, so all else happens here."""
        if self.stopping[0]:
            self.stop()
        self.drain()
        if not 0 <= self.used < len(self.buffer):
            self.refuse_buffer()

    def stop(self) -> None:
        self.job.run.check()

    def fit_arrays(self, length: int) -> None:
        self.job.settle_array_length(length)
        self.layout, self.array_length = self.job.layout, length
        self.open()

    def refuse_buffer(self) -> None:
        raise ValueError(f"{type(self).__name__}.drain left no room. It must set `used` to 0.")

    def refuse_key(self, key: int) -> None:
        raise key_outside(key, self.job.key_range)


def key_outside(key: object, key_range: int | None) -> Exception:
    return ValueError(
        f"The mapper emitted the key {key!r}, which is not in keys=range({key_range})"
    )


class Store(ABC):
    """A scheme for grouping pairs by key. One instance serves one job."""

    needs_key_range: ClassVar[bool] = False
    buckets_meaning: ClassVar[str | None] = None

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def sink(self) -> Sink:
        """A new sink, for one worker."""

    @abstractmethod
    def skeleton(self) -> Skeleton:
        """From all the sinks' runs, in chunk order, to folded or listed runs with no key twice."""

    def plan(self, runs: list[PairRun], run: Run) -> Plan[list[PairRun]]:
        grouped: list[PairRun] = yield from self.fresh_skeleton().plan(runs, run)
        return grouped

    def fresh_skeleton(self) -> Skeleton:
        """Under a tight heap one runs for each minor collection. So it belongs to a copy of
        the store, and whatever it keeps in attributes dies with it."""
        skeleton = copy.copy(self).skeleton()
        return Vetted(self, skeleton) if is_outside(self) else skeleton

    def with_keys(self, run: PairRun) -> PairRun:
        """A run of this store's sinks, with its real keys."""
        return run
