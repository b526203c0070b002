"""Runs on disk, in one temporary file that only its owner can read.

The file loses its name as soon as it is open, so nothing is left behind even if the process is
killed. It is in the folder that `tempfile` chooses, which TMPDIR sets.
"""

import errno
import os
import struct
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from mrskel.memory.batches import Place
from mrskel.memory.runs import PARTITIONS, PairRun
from mrskel.native import Array
from mrskel.runtime.sizes import as_heap_option

_BOUND = struct.Struct("2q")  # a partition's first row and first value


@dataclass(frozen=True)
class SpilledRun:
    """Where a listed, partitioned run is in the file."""

    start: Place
    stop: Place
    rows_at: int
    values_at: int
    bounds_at: int


class SpillFile:
    def __init__(self, heap_without_spills: Callable[[int], float]) -> None:
        self.size, self._heap_without_spills = 0, heap_without_spills
        self._file: Any = None  # opened at the first spill
        self._lock = threading.RLock()

    def write(self, start: Place, stop: Place, run: PairRun) -> SpilledRun:
        assert run.values is not None
        assert run.row_bounds is not None
        assert run.value_bounds is not None
        arrays = run.rows, run.values, np.column_stack([run.row_bounds, run.value_bounds])
        *places, end = accumulate((each.nbytes for each in arrays), initial=self.size)
        with self._lock, self._explained(end):
            for each in arrays:
                self._append(_bytes_of(each))
        self.size = end
        return SpilledRun(start, stop, *places)

    def bounds(self, run: SpilledRun) -> Array:
        """The first row and first value of each partition. In memory, these would add up."""
        bounds = np.empty((PARTITIONS + 1, 2), np.int64)
        self.read(run.bounds_at, 0, bounds)
        return bounds

    def spans(self, run: SpilledRun, first: int, last: int) -> tuple[range, range]:
        """The numbers of the rows, and of the values, in partitions `first` to `last`."""
        bounds = bytearray((last - first + 1) * _BOUND.size)
        with self._lock:
            self._fill(memoryview(bounds), run.bounds_at + first * _BOUND.size)
        start, stop = _BOUND.unpack_from(bounds), _BOUND.unpack_from(bounds, -_BOUND.size)
        return range(start[0], stop[0]), range(start[1], stop[1])

    def read(self, at: int, first_row: int, out: Array) -> None:
        """Fill `out` with rows from `first_row` on, of the array that was written `at`."""
        with self._lock:
            self._fill(_bytes_of(out), at + first_row * 8 * out.shape[1])

    def gather(
        self, runs: list[SpilledRun], first: int, last: int, rows: Array, values: Array
    ) -> None:
        """Fill `rows` and `values` with partitions `first` to `last`, one run after another."""
        free = [_bytes_of(rows), _bytes_of(values)]
        widths = 8 * rows.shape[1], 8 * values.shape[1]
        with self._lock:  # once: threads that took turns at every small read would crawl
            for run in runs:
                spans, places = self.spans(run, first, last), (run.rows_at, run.values_at)
                for i in range(2):
                    size = len(spans[i]) * widths[i]
                    self._fill(free[i][:size], places[i] + spans[i].start * widths[i])
                    free[i] = free[i][size:]

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def _append(self, data: memoryview) -> None:
        self._file = self._file or tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._file.seek(0, os.SEEK_END)
        while data:
            data = data[self._file.write(data) :]

    def _fill(self, out: memoryview, at: int) -> None:
        while out:
            self._file.seek(at)
            if not (count := self._file.readinto(out)):
                raise OSError(errno.EIO, "The spill file is shorter than what was written")
            out, at = out[count:], at + count

    @contextmanager
    def _explained(self, size: int) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            heap = as_heap_option(self._heap_without_spills(size))
            raise OSError(
                error.errno,
                f"{error.strerror}, after spilling {self.size:,} bytes to {tempfile.gettempdir()}. "
                f"Set TMPDIR to a folder with more room, or use {heap}, which should not spill",
            ) from None


def _bytes_of(rows: Array) -> memoryview:
    return rows.reshape(-1).view(np.uint8).data
