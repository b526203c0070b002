"""The product of two matrices, a tile or a single cell at a time."""

from collections.abc import Generator
from typing import Any

import numpy as np

import mrskel as ms
from mrskel.apps.common import Array, SingleThreadedBlas, as_table, beside, checked_grain, slices
from mrskel.apps.digits import exactly
from mrskel.apps.thin import ThinFirst
from mrskel.apps.tiles import InTiles

_LITTLE_WORK, _MUCH_WORK = 2**21, 2**33  # multiply-adds: worth a task; slow to cancel
_LEAST_ROWS = 128  # of a band, below which reading all of b is too much of its work


def matmul(grain: str = "block") -> ms.Skeleton:
    """`(a, b)` -> `a @ b`. Integers give int64: the exact answer, or else an `OverflowError`.

    `grain="cell"` emits a pair for each cell of the product, so all its keys are distinct.

    >>> matmul().run(([[1, 2], [3, 4]], [[5], [6]]))
    array([[17],
           [39]])
    """
    if checked_grain(grain, "cell") == "block":
        multiply: ms.Skeleton = SingleThreadedBlas(InBlocks())
        of_integers: ms.Skeleton = ThinFirst(exactly(multiply))
    else:
        multiply = beside(ms.Pipe(rows_and_columns, ms.MapReduce(multiply_cells, "sum")), as_matrix)
        of_integers = exactly(multiply)
    return ms.Pipe(as_matrices, ms.If(are_integers, of_integers, ms.Pipe(as_floats, multiply)))


@ms.jit
def multiply_cells(rows: Array, numbers: Array, columns: Array, emit: ms.Emit) -> None:
    for i in range(len(rows)):
        for j in range(len(columns)):
            total = 0.0
            for step in range(rows.shape[1]):
                total += float(rows[i, step]) * float(columns[j, step])
            emit((numbers[i], j), total)


def rows_and_columns(matrices: tuple[Array, Array]) -> tuple[Any, ...]:
    a, b = matrices
    return a, range(len(a)), ms.Shared(np.ascontiguousarray(b.T))


def as_matrix(matrices: tuple[Array, Array], cells: ms.Result) -> Array:
    a, b = matrices
    return cells.columns()[-1].astype(a.dtype).reshape(len(a), b.shape[1])  # keys come row by row


@ms.jit
def emit_band(band: Array, b: Array, first: int, emit: ms.Emit) -> None:
    """A worker in another process cannot write to our product, so it emits its rows."""
    rows = np.dot(band, b)
    for i in range(len(rows)):
        emit(first + i, rows[i])


class InBlocks(ms.Skeleton):
    """Tiles, written in place; or, for other processes, as few bands as workers: each needs b."""

    here: ms.Skeleton
    elsewhere: ms.Skeleton

    def __init__(self) -> None:
        self._set(here=InTiles(), elsewhere=ms.MapReduce(emit_band, "sum", split=list))

    def plan(self, x: tuple[Array, Array], run: Any) -> Generator[Any, Any, Any]:
        a, b = x
        work = len(a) * b.size
        if work == 0 or not run.backend.is_remote:
            return (yield from self.here.plan(x, run))
        turns = 1 + min(work // _MUCH_WORK, len(a) // _LEAST_ROWS) // run.workers
        count = run.options.chunks or min(turns * run.workers, work // _LITTLE_WORK)
        bands = [(a[rows], b, rows.start) for rows in slices(len(a), count)]
        found = yield from self.elsewhere.plan(bands, run)
        return found.columns()[-1].astype(a.dtype)


def as_matrices(pair: Any) -> tuple[Array, Array]:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError("matmul takes a pair of matrices: matmul().run((a, b))")
    a, b = as_table(pair[0], "The first matrix"), as_table(pair[1], "The second matrix")
    if a.shape[1] != len(b):
        raise ValueError(f"Shapes {a.shape} and {b.shape} do not fit: {a.shape[1]} is not {len(b)}")
    return a, b


def are_integers(matrices: tuple[Array, Array]) -> bool:
    return all(each.dtype.kind != "f" for each in matrices)


def as_floats(matrices: tuple[Array, Array]) -> tuple[Array, ...]:
    dtype = np.float32 if np.result_type(*matrices).itemsize <= 4 else np.float64
    return tuple(np.ascontiguousarray(each, dtype) for each in matrices)
