"""`Stencil`: a `Map` over the tiles of a grid."""

import math
import reprlib
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mrskel.native import Array, Frozen, Jit
from mrskel.native.windows import CompiledStencil, compile_stencil
from mrskel.runtime import Call, Muscle, Plan, Run
from mrskel.runtime.options import checked_integer, did_you_mean
from mrskel.skeletons.arrays import (
    NUMBERS,
    HomeMap,
    as_array,
    frozen,
    known_array,
    portable,
    widened,
)
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.seq import as_muscle
from mrskel.skeletons.tiles import EDGES, Tile, cut_tiles, with_halo
from mrskel.skeletons.truths import Truth, Truths

# A task's work, in cells read. A compiled tile should stay in the cache, but one that travels
# must be worth its journey. A call of a plain function counts for many cells.
_TILE_READS, _REMOTE_TILE_READS, _PLAIN_CALL_READS = 2**20, 2**23, 2**9
_MOST_WINDOW_CELLS = 2**26


class Stencil(Skeleton):
    """`f(window)` for each cell of a 1-D or 2-D array, as a new array of the same shape.

    A window reaches `radius` cells each way, so the cell itself is `window[radius, radius]`.
    Beyond the array it holds the `"nearest"` cell, the far side's (`"wrap"`), or `"zero"`.

    >>> import mrskel as ms
    >>> ms.Stencil(sum, edge="zero").run([1, 2, 3, 4])
    array([3, 6, 9, 7])
    """

    f: Muscle
    radius: int
    edge: str

    def __init__(self, f: Muscle, radius: int = 1, edge: str = "nearest") -> None:
        if not isinstance(edge, str) or edge not in EDGES:
            listed, hint = " or ".join(map(repr, EDGES)), did_you_mean(edge, EDGES)
            raise ValueError(f"Stencil's edge must be {listed}, not {edge!r}.{hint}")
        self._set(
            f=as_muscle(f, "Stencil's f", "It gets one array, the window: def f(window)."),
            radius=checked_integer("Stencil's radius", radius, least=0),
            edge=str(edge),  # it may be one of NumPy's strings
        )

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        array = yield Call(as_grid, x, here=True)
        rule = _Rule(portable(self.f, run), self.radius, self.edge, array.ndim)
        grid, is_remote = np.atleast_2d(array), run.backend.is_remote
        tiles = partial(cut_tiles, count=run.options.chunks or rule.tile_count(grid, is_remote))
        if rule.is_compiled and (not is_remote or not grid.size):
            out = yield Call(rule.allocate, grid, here=True)
            program = HomeMap(tiles, partial(rule.fill_tile, grid, out), len)
            yield from program.plan(grid.shape, run)
        else:
            program = HomeMap(partial(rule.pad_tiles, tiles), rule.compute_tile, rule.join_tiles)
            out = (yield from program.plan(grid, run)) if grid.size else grid.copy()
        return out.reshape(array.shape)


def as_grid(x: Any) -> Array:
    """`x` as an array that a stencil can take."""
    array = known_array(x)
    if array.dtype.kind not in NUMBERS:
        raise TypeError(f"Stencil needs an array of numbers, not {reprlib.repr(x)}")
    if array.ndim not in (1, 2):
        raise ValueError(f"Stencil needs a 1-D or 2-D array, not one of shape {array.shape}")
    return array


@dataclass(frozen=True)
class _Rule:
    """A stencil's stock muscles. To them every grid is 2-D: a 1-D array is one row."""

    f: Any
    radius: int
    edge: str
    ndim: int

    def __post_init__(self) -> None:
        if math.prod(self.window) > _MOST_WINDOW_CELLS:
            raise ValueError(
                f"A radius of {self.radius:,} is too large: "
                f"a window has at most {_MOST_WINDOW_CELLS:,} cells"
            )

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.f, Jit | Frozen)

    @property
    def window(self) -> tuple[int, ...]:
        return (2 * self.radius + 1,) * self.ndim

    @property
    def radii(self) -> tuple[int, int]:
        return self.radius if self.ndim == 2 else 0, self.radius

    def tile_count(self, grid: Array, is_remote: bool) -> int:
        reads = max(8, math.prod(self.window)) + (0 if self.is_compiled else _PLAIN_CALL_READS)
        most = _REMOTE_TILE_READS if is_remote else _TILE_READS
        return max(1, math.ceil(grid.size * reads / most))

    def allocate(self, grid: Array) -> Array:
        return np.empty(grid.shape, self._compiled_for(grid).dtype)

    def fill_tile(self, grid: Array, out: Array, tile: Tile) -> None:
        self._compiled_for(grid).fill(with_halo(grid, tile, self.radii, self.edge), out[tile])

    def pad_tiles(self, tiles: Muscle, grid: Array) -> list[Array]:
        return [with_halo(grid, tile, self.radii, self.edge) for tile in tiles(grid.shape)]

    def compute_tile(self, padded: Array) -> Any:
        """A tile's results, row after row."""
        windows = sliding_window_view(padded, (1, *self.window)[-2:])
        if not self.is_compiled:
            return self._in_python(windows)
        compiled = self._compiled_for(padded)
        out = np.empty(windows.shape[:2], compiled.dtype)
        compiled.fill(np.require(padded, requirements=["C", "W"]), out)
        return out.ravel()

    def join_tiles(self, results: list[Any]) -> Array:
        if self.is_compiled:
            return np.concatenate(results)
        values = list(chain.from_iterable(results))
        array = as_array(values)
        return array if array.ndim == 1 else np.fromiter(values, object, len(values))

    def _in_python(self, windows: Array) -> list[Any]:
        f, dtype = self.f, widened(windows.dtype)
        if self.ndim == 1:
            windows = windows[:, :, 0]
        if dtype.kind == "b":
            windows = windows.view(Truths)
        results = [f(window.astype(dtype, order="C")) for row in windows for window in row]
        return [bool(each) if type(each) is Truth else each for each in results]

    def _compiled_for(self, grid: Array) -> CompiledStencil:
        f: Frozen = frozen(self.f)
        return f.derive(compile_stencil, grid.dtype, widened(grid.dtype), self.window)
