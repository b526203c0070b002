"""`Reduce` and `Scan`: `Map`s over chunks of a sequence, which keep its order.

items            1  2  3 │ 4  5  6 │ 7  8
Reduce   Map           6 │      15 │   15     the total of each chunk
         merge                         36     the total of those
Scan     Map     1  3  6 │ 4  9 15 │ 7 15     the prefixes within each chunk
         split           │ 6       │21        what comes before each: a scan of their totals
         Map     1  3  6 │10 15 21 │28 36     that, carried into each chunk
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from mrskel.runtime import Call, Plan, Run
from mrskel.skeletons.arrays import HomeMap, even_slices, portable
from mrskel.skeletons.base import Skeleton
from mrskel.skeletons.folds import ArrayFold, Fold, choose_fold
from mrskel.skeletons.seq import as_operator
from mrskel.skeletons.task_parallel import Pipe

# The cuts depend on the input alone, so floats round in the same way on any number of workers.
_CHUNK_NUMBERS, _ARRAY_CHUNK_NUMBERS = 2**18, 2**20
_LEAST_CHUNKS = 8  # since an op may stand for any amount of work


class _Folding(Skeleton):
    op: Callable[[Any, Any], Any]

    def __init__(self, op: Callable[[Any, Any], Any]) -> None:
        self._set(op=as_operator(op, f"{self.label}'s op"))

    def _prepare(self, x: Any, run: Run) -> Plan[tuple[Fold, Any, list[slice]]]:
        fold, items = yield Call(partial(choose_fold, portable(self.op, run)), x, here=True)
        size = getattr(items, "size", len(items))
        each = _ARRAY_CHUNK_NUMBERS if isinstance(fold, ArrayFold) else _CHUNK_NUMBERS
        count = min(max(_LEAST_CHUNKS, size // each), max(1, len(items) // 2))
        return fold, items, even_slices(len(items), run.options.chunks or count)


class Reduce(_Folding):
    """`op(op(x[0], x[1]), x[2])` and so on. `op` must be associative, but need not commute.

    >>> import mrskel as ms
    >>> ms.Reduce(lambda a, b: a + b).run(["to", "ge", "ther"])
    'together'
    """

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        fold, items, cuts = yield from self._prepare(x, run)
        if not cuts:
            raise ValueError("Reduce needs at least one item, but its input is empty")
        program = HomeMap(partial(cut_chunks, cuts), fold.total, partial(fold_totals, fold))
        return (yield from program.plan(items, run))


class Scan(_Folding):
    """The `Reduce` of every prefix: an array for an array, and a list for anything else.

    >>> import mrskel as ms
    >>> ms.Scan(max).run([3, 1, 4, 1, 5])
    [3, 3, 4, 4, 5]
    """

    def plan(self, x: Any, run: Run) -> Plan[Any]:
        fold, items, cuts = yield from self._prepare(x, run)
        if not cuts:
            return items.copy() if fold.gives_array else []
        is_remote = run.backend.is_remote
        out = fold.empty(len(items)) if isinstance(fold, ArrayFold) and not is_remote else None
        program = Pipe(
            HomeMap(partial(cut_with_room, cuts, out), partial(scan_chunk, fold), list),
            HomeMap(
                partial(find_carries, fold),
                partial(carry_into, fold, is_remote),
                partial(join_chunks, fold, out),
            ),
        )
        return (yield from program.plan(items, run))


def cut_chunks(cuts: list[slice], items: Any) -> list[Any]:
    return [items[cut] for cut in cuts]


def fold_totals(fold: Fold, totals: list[Any]) -> Any:
    return fold.result(fold.total(fold.join(totals)))[0]


def cut_with_room(cuts: list[slice], out: Any, items: Any) -> list[tuple[Any, Any]]:
    """Each chunk, with its share of `out` if there is one."""
    return [(items[cut], None if out is None else out[cut]) for cut in cuts]


def scan_chunk(fold: Fold, part: tuple[Any, Any]) -> Any:
    return fold.prefixes(*part)


def find_carries(fold: Fold, chunks: list[Any]) -> list[tuple[Any, Any]]:
    """Each scanned chunk, with the fold of all that comes before it."""
    ends = fold.prefixes(fold.join([chunk[-1:] for chunk in chunks]))
    return [(ends[i - 1 : i] if i else None, chunk) for i, chunk in enumerate(chunks)]


def carry_into(fold: Fold, is_remote: bool, part: tuple[Any, Any]) -> Any:
    """In another process it works on a copy, since a change in place must be brought home."""
    before, chunk = part
    return chunk if before is None else fold.carry(before, chunk.copy() if is_remote else chunk)


def join_chunks(fold: Fold, out: Any, chunks: list[Any]) -> Any:
    return fold.result(fold.join(chunks) if out is None else out)
