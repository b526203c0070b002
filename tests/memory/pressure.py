"""What the tests of a tight heap share. Their layouts are among the store contract's."""

import re
from itertools import chain

import numpy as np

import mrskel as ms
from mrskel.runtime.sizes import MIN_HEAP

HEAP = MIN_HEAP


@ms.jit
def emit_rows(keys, values, emit):
    for i in range(len(keys)):
        emit(keys[i], values[i])


lists = ms.MapReduce(emit_rows)
sums = ms.MapReduce(emit_rows, "sum")


def numbered(keys):
    """Pairs whose values are their places in the input."""
    return keys, np.arange(len(keys))


def scattered(pairs, keys):
    return numbered(np.random.default_rng(0).integers(0, keys, pairs))


def assert_lists(result, x):
    keys, values = x
    distinct, counts = np.unique(keys, return_counts=True)
    groups = list(result.values())
    assert list(result) == distinct.tolist()
    assert list(map(len, groups)) == counts.tolist()
    assert list(chain(*groups)) == values[keys.argsort(kind="stable")].tolist()


def assert_collected(trace):
    assert trace.counters["minor_collections"] > 0
    assert trace.counters["peak_bytes"] <= trace.heap


def assert_spilled(trace):
    assert_collected(trace)
    assert trace.counters["major_collections"] > 0
    assert trace.counters["spilled_bytes"] > 0


def named_heap(error):
    """The size that an error message advises."""
    return re.search(r'heap="(\w+)"', str(error))[1]
