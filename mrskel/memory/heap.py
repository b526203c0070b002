"""The one allocator of intermediate data."""

import math
import threading
import weakref
from typing import Any

import numpy as np

from mrskel.memory import pages
from mrskel.native import Array

_CACHE_LINE, _LARGE = 64, 2**19


class Heap:
    """Hands out arrays, and counts each one's bytes until its last view is gone.

    >>> heap = Heap()
    >>> rows = heap.allocate((100, 2), np.int64)
    >>> del rows
    >>> heap.bytes_in_use, heap.peak_bytes
    (0, 1600)
    """

    def __init__(self) -> None:
        self.bytes_in_use = self.peak_bytes = 0
        self._lock = threading.RLock()  # a garbage collection may free a block while we hold it

    def allocate(self, shape: int | tuple[int, ...], dtype: Any) -> Array:
        """Like `np.empty`, but aligned, so that no two threads' blocks share a cache line."""
        size = np.dtype(dtype).itemsize * (shape if isinstance(shape, int) else math.prod(shape))
        if size < _LARGE:
            large, block, alignment = None, np.empty(size + 2 * _CACHE_LINE, np.uint8), _CACHE_LINE
        else:
            large = pages.take(size)
            block, alignment = np.frombuffer(large, np.uint8), pages.HUGE_PAGE
        weakref.finalize(block, self._free, size, large).atexit = False
        self._count(size)
        return np.ndarray(shape, dtype, block, -block.ctypes.data % alignment)

    def _free(self, size: int, large: Any) -> None:
        self._count(-size)
        if large is not None:
            pages.give_back(large)

    def _count(self, size: int) -> None:
        with self._lock:
            self.bytes_in_use += size
            self.peak_bytes = max(self.peak_bytes, self.bytes_in_use)
