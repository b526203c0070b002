"""The one allocator of intermediate data, and its limit.

    young     what mappers allocate: buffers, and the pairs and tables that are born in them
    old       what survived a minor collection, and the key pool
    working   the tables, lists and scratch of a store, a collector or a merge

Only the young space has a limit of its own. The others share what it leaves.
"""

import atexit
import math
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from mrskel.memory import pages
from mrskel.native import Array
from mrskel.native.structs import address_of
from mrskel.runtime.memory_record import ACCOUNTS, SPACES, MemoryRecord
from mrskel.runtime.options import USUAL_YOUNG
from mrskel.runtime.sizes import MIN_HEAP, as_heap_option

_CACHE_LINE = 64
_LEAST_WORKING_BYTES = 500_000  # a store needs its locks and first tables, however few the pairs


class HeapFullError(MemoryError):
    """Something that must be in memory at once is larger than the heap.

    >>> import mrskel as ms
    >>> ms.apps.word_count().run("to be", store="phoenix", buckets=2**20, heap="1MB", workers=1)
    Traceback (most recent call last):
    mrskel.HeapFullError: ... Use fewer buckets or workers, another store, or heap=...
    """

    __module__ = "mrskel"


class _Thread(threading.local):
    is_mapping = False


class Heap:
    """Hands out arrays, and counts each one's bytes until its last view is gone.

    >>> heap = Heap(limit=10**6)
    >>> rows = heap.allocate((100, 2), np.int64)
    >>> del rows
    >>> heap.bytes_in_use, heap.record.peak
    (0, 1600)
    """

    def __init__(
        self,
        limit: float,
        young: float = USUAL_YOUNG,
        record: MemoryRecord | None = None,
        sharers: int = 1,
        *,
        may_borrow: bool = False,
        workers: int = 1,
    ) -> None:
        """`sharers` jobs that may run together each get an equal part of the `limit`. One that
        `may_borrow` takes what the others leave unused, where it would otherwise fail."""
        self.limit, self.sharers = limit // sharers if limit < math.inf else limit, sharers
        self.most, self._workers = limit if may_borrow else self.limit, workers
        self.young_share = min(young, 1 - _LEAST_WORKING_BYTES / max(self.limit, MIN_HEAP))
        self.young_limit = self.limit * self.young_share
        self.record = record or MemoryRecord()
        self.in_use, self.bytes_in_use = dict.fromkeys(SPACES, 0), 0
        self.world = threading.RLock()  # held through a collection: mappers stop to allocate
        self.is_collecting = False
        self.collectors: tuple[Callable[[], object], ...] = ()  # the mildest first
        self._thread, self._is_open = _Thread(), True

    @property
    def most_spare(self) -> float:
        """Spare pages are resident too, so they may take only what the heap leaves."""
        return self.limit - self.bytes_in_use

    def allocate(self, shape: int | tuple[int, ...], dtype: Any, space: str | None = None) -> Array:
        """Like `np.empty`, but aligned, so that no two threads' blocks share a cache line."""
        size = _bytes_for(shape, dtype)
        if self._thread.is_mapping:
            self._charge_a_mapper(space := space or "young", size)
        else:
            self.charge(space := space or "working", size)
        return _aligned(shape, dtype, size, self.most_spare, partial(self.charge, space, -size))

    def allocate_result(self, shape: tuple[int, ...], dtype: Any) -> Array:
        """Room for a store's output. Unless it will be promoted it is the result, and is free."""
        return (self.allocate if self.is_collecting else self.allocate_outside)(shape, dtype)

    def allocate_outside(self, shape: int | tuple[int, ...], dtype: Any) -> Array:
        """Room for a part of the result. It is not counted, but it does reuse spare pages."""
        size = _bytes_for(shape, dtype)
        return _aligned(shape, dtype, size, self.most_spare, lambda: None)

    def charge(self, space: str, size: int) -> None:
        """Count `size` more bytes, or fewer, or raise `HeapFullError`."""
        with ACCOUNTS:
            if self.bytes_in_use + size > self.limit and size > 0:
                self._borrow(size)
            self.in_use[space] += size
            self.bytes_in_use += size
            if self._is_open:
                self.record.change(space, size)

    @contextmanager
    def mapping(self, is_mapping: bool = True) -> Iterator[None]:
        """In this block, the calling thread allocates in the young space, and may collect."""
        before, self._thread.is_mapping = self._thread.is_mapping, is_mapping
        try:
            yield
        finally:
            self._thread.is_mapping = before

    def collect_young(self) -> None:
        """A minor collection, whether or not the young space is full."""
        self.collectors[0]()

    def close(self) -> None:
        """The job is over. What is still alive belongs to its result."""
        with ACCOUNTS:
            for space, size in self.in_use.items():
                if size:
                    self.record.change(space, -size)
            self._is_open, self.collectors = False, ()

    def _charge_a_mapper(self, space: str, size: int) -> None:
        with self.world:
            is_young_full = space == "young" and self.in_use[space] + size > self.young_limit
            for collect in self.collectors:
                if is_young_full or self.bytes_in_use + size > self.limit:
                    collect()
                is_young_full = False  # what a minor collection leaves, mappers are still using
            self.charge(space, size)

    def _borrow(self, size: int) -> None:
        if self.record.total + size > self.most:
            # Each worker may want such a block, and several more as large to work on it.
            larger = as_heap_option(self.sharers * (2 * self.limit + 16 * self._workers * size))
            raise HeapFullError(
                f"{size:,} more bytes do not fit in a heap of {self.limit:,}, which holds "
                f"{self.bytes_in_use:,} that cannot be collected. Use fewer buckets or "
                f"workers, another store, or {larger}."
            )


def _bytes_for(shape: int | tuple[int, ...], dtype: Any) -> int:
    return int(np.dtype(dtype).itemsize * (shape if isinstance(shape, int) else math.prod(shape)))


_watched: dict[int, tuple[weakref.ref[Array], Callable[[], None], Any]] = {}
atexit.register(_watched.clear)  # a block may outlive the modules that `_free` needs


def _aligned(
    shape: Any, dtype: Any, size: int, most_spare: float, on_free: Callable[[], None]
) -> Array:
    if size < pages.LEAST_BYTES:
        large, block, alignment = None, np.empty(size + 2 * _CACHE_LINE, np.uint8), _CACHE_LINE
    else:
        large = pages.take(size, most_spare)
        block, alignment = np.frombuffer(large, np.uint8), pages.alignment(size)
    watch = weakref.ref(block, _free)  # several times quicker than `weakref.finalize`
    _watched[id(watch)] = watch, on_free, large
    return np.ndarray(shape, dtype, block, -address_of(block) % alignment)


def _free(watch: weakref.ref[Array]) -> None:
    _, on_free, large = _watched.pop(id(watch))
    on_free()
    if large is not None:
        pages.give_back(large)
