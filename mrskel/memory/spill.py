"""Runs on disk, in one temporary file that only its owner can read.

The file loses its name as soon as it is open, so nothing is left behind even if the process is
killed. It is in the folder that `tempfile` chooses, which TMPDIR sets.
"""

import errno
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate
from typing import IO

import numpy as np

from mrskel.memory.batches import Place
from mrskel.memory.runs import PARTITIONS, PairRun
from mrskel.native import Array
from mrskel.runtime.sizes import as_heap_option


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
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def write(self, start: Place, stop: Place, run: PairRun) -> SpilledRun:
        assert run.values is not None
        assert run.row_bounds is not None
        assert run.value_bounds is not None
        arrays = run.rows, run.values, np.column_stack([run.row_bounds, run.value_bounds])
        *places, end = accumulate((each.nbytes for each in arrays), initial=self.size)
        with self._lock, self._explained(end):
            self._file = self._file or tempfile.TemporaryFile(prefix="mrskel-")  # noqa: SIM115
            self._file.seek(self.size)
            self._file.writelines(each.reshape(-1).data for each in arrays)
            self._file.flush()
        self.size = end
        return SpilledRun(start, stop, *places)

    def bounds(self, run: SpilledRun) -> Array:
        """The first row and first value of each partition. In memory, these would add up."""
        bounds = np.empty((PARTITIONS + 1, 2), np.int64)
        self.read(run.bounds_at, 0, bounds)
        return bounds

    def spans(self, run: SpilledRun, first: int, last: int) -> tuple[range, range]:
        """The numbers of the rows, and of the values, in partitions `first` to `last`."""
        bounds = self.bounds(run)
        rows, values = map(range, bounds[first].tolist(), bounds[last].tolist())
        return rows, values

    def read(self, at: int, first_row: int, out: Array) -> None:
        """Fill `out` with rows from `first_row` on, of the array that was written `at`."""
        if out.size:
            assert self._file is not None
            with self._lock:
                self._file.seek(at + first_row * out.strides[0])
                if self._file.readinto(out.data) != out.nbytes:  # type: ignore[attr-defined]
                    raise OSError(errno.EIO, "The spill file is shorter than what was written")

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # on a full disk, closing tries the failed write again
                self._file.close()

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
