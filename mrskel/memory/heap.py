"""The one allocator of intermediate data."""

import math
import threading
import weakref
from typing import Any

import numpy as np

from mrskel.native import Array

_CACHE_LINE = 64


class Heap:
    """Hands out arrays, and counts each one's bytes until its last view is gone.

    >>> heap = Heap()
    >>> rows = heap.allocate((100, 2), np.int64)
    >>> del rows
    >>> heap.bytes_in_use, heap.peak_bytes
    (0, 1600)
    """

    def __init__(self) -> None:
        self._in_use = self.peak_bytes = 0
        self._blocks: dict[int, tuple[weakref.ref[Array], int]] = {}
        self._freed: list[weakref.ref[Array]] = []  # any thread may add to it, at any moment
        self._lock = threading.Lock()

    def allocate(self, shape: int | tuple[int, ...], dtype: Any) -> Array:
        """Like `np.empty`, but aligned, so that no two threads' blocks share a cache line."""
        size = np.dtype(dtype).itemsize * (shape if isinstance(shape, int) else math.prod(shape))
        block = np.empty(size + 2 * _CACHE_LINE, np.uint8)
        watch = weakref.ref(block, self._freed.append)
        with self._lock:
            self._blocks[id(watch)] = watch, size
            self._count(size)
        return np.ndarray(shape, dtype, block, -block.ctypes.data % _CACHE_LINE)

    def _count(self, size: int) -> None:
        while self._freed:
            self._in_use -= self._blocks.pop(id(self._freed.pop()))[1]
        self._in_use += size
        self.peak_bytes = max(self.peak_bytes, self._in_use)

    @property
    def bytes_in_use(self) -> int:
        with self._lock:
            self._count(0)
            return self._in_use
