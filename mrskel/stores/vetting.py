"""Look over the runs of a scheme from outside the package, before kernels take them on trust.

A kernel checks no bounds, so a wrong count or width would give junk or end the process.
"""

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from mrskel.memory import PairRun
from mrskel.native import Array, Layout, Table
from mrskel.runtime import Plan, Run
from mrskel.skeletons import Skeleton


class Vetted(Skeleton):
    """A store's own skeleton, and then a look at what it gave."""

    store: Any
    body: Skeleton
    label = ""

    def __init__(self, store: Any, body: Skeleton) -> None:
        self._set(store=store, body=body)

    def plan(self, x: list[PairRun], run: Run) -> Plan[list[PairRun]]:
        pairs = _pairs_in(x)  # now, since the store may empty the list
        runs = yield from self.body.plan(x, run)
        return _vet_grouped(self.store, self.store.job.layout, runs, pairs)


def is_outside(scheme: object) -> bool:
    return not type(scheme).__module__.startswith("mrskel.")


def _vet_grouped(scheme: object, layout: Layout, given: Any, pairs: int) -> list[PairRun]:
    """What a store's skeleton gave for so many `pairs`: folded or listed runs, no key twice."""
    if not isinstance(given, Iterable):
        raise _fault(scheme, f"{reprlib.repr(given)}, not a list of PairRuns")
    runs = list(given)
    for run in runs:
        vet_run(scheme, layout, run)
        if run.values is None and not layout.fold:
            raise _fault(scheme, "a run with no `values`, in a job whose values do not fold")
    found = _pairs_in(runs)
    if found != pairs and not (layout.fold and 0 < found < pairs):
        raise _fault(scheme, f"{found:,} values for {pairs:,} pairs")
    if _has_a_key_twice(layout, [run.rows for run in runs]):
        raise _fault(scheme, "some key twice")
    return runs


def vet_run(scheme: object, layout: Layout, run: Any) -> None:
    """That one run has a form in the contract."""
    if not isinstance(run, PairRun):
        raise _fault(scheme, f"{reprlib.repr(run)}, not a PairRun")
    _vet_bounds(scheme, run.rows, run.row_bounds)
    if run.values is None:
        _vet_width(scheme, "rows", run.rows, layout.width)
        return
    _vet_width(scheme, "rows", run.rows, layout.key_lanes + 1)
    _vet_width(scheme, "values", run.values, layout.value_lanes)
    _vet_bounds(scheme, run.values, run.value_bounds)
    counts, values = run.rows[:, -1], len(run.values)
    if counts.min(initial=1) < 1 or counts.max(initial=0) > values or counts.sum() != values:
        raise _fault(scheme, f"counts that are not all positive, or do not add up to {values:,}")


def _pairs_in(runs: list[PairRun]) -> int:
    return sum(len(run.rows if run.values is None else run.values) for run in runs)


def _vet_width(scheme: object, name: str, lanes: Array, width: int) -> None:
    if lanes.shape[1:] != (width,):
        raise _fault(scheme, f"`{name}` of shape {lanes.shape}, not (n, {width})")


def _vet_bounds(scheme: object, lanes: Array, bounds: Array | None) -> None:
    if bounds is not None and (np.diff(bounds, prepend=0, append=len(lanes)) < 0).any():
        raise _fault(scheme, f"bounds that do not rise from 0 to {len(lanes):,}")


def _has_a_key_twice(layout: Layout, all_rows: list[Array]) -> bool:
    keys = sum(map(len, all_rows))
    table = Table(layout.counting, np.empty, keys)
    for rows in all_rows:
        keyed = np.ascontiguousarray(rows[:, : layout.counting.width])
        table.tally(layout.counting, keyed, np.empty(len(rows), np.uint32))
    return table.count < keys


def _fault(scheme: object, what: str) -> ValueError:
    return ValueError(f"{type(scheme).__name__} gave {what}. See the contract in docs/stores.md.")
