"""What `test_guard_pages.py` runs, in a process that may die."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided

import mrskel as ms
from mrskel.inputs.file_text import FileText
from mrskel.stores import STORES, SerialStore
from tests.memory.pressure import HEAP, assert_lists, assert_spilled, emit_rows, scattered
from tests.safety.fuzz import check, fuzz
from tests.safety.guard_pages import Guards, is_caught

ONE_OF_EACH_WIDTH = "aéя𐐀"
KEYS = 20_000


def tokenise(folder):
    guards, path = Guards(), Path(folder) / "text.txt"
    for side in guards.sides():
        fuzz(range(200) if side == "end" else range(200, 400), guards.text)
        lengths = [*range(0, 66, 7), 16, 32, 64, 2047, 2048, 2049]
        for first, length, last in product(ONE_OF_EACH_WIDTH, lengths, "s'\r"):
            string = first + ("It's a " * length)[: max(0, length - 2)] + last
            check(guards.text(string), string)
            path.write_bytes(string.encode())
            check(FileText(ms.read_text(path).files), string)  # read into a block of the heap

        planted = guards.text("one character out of place")
        planted.locations[0, 0] += 1 if side == "end" else -1
        assert is_caught(partial(check, planted, ""))


def store_pairs():
    guards = Guards()
    lists, sums, counts = (
        ms.MapReduce(emit_rows, name, keys=range(KEYS)) for name in ("list", "sum", "count")
    )
    inputs = [scattered(pairs, KEYS) for pairs in (1, 128, 513, 3000)]
    for side in guards.sides():
        for store, key_pool in product(STORES, (False, True)):
            for turn, x in enumerate(inputs):
                options = {"store": store, "key_pool": key_pool, "chunks": 1 + turn // 3 * 4}
                assert_lists(lists.run(x, **options), x)
                assert_sums(sums.run(x, **options), *x)
            assert_sums(counts.run(x, store=store), x[0], None)
            x, collector = scattered(50_000, KEYS), "compacting" if key_pool else "copying"
            trace = lists.trace(x, store=store, key_pool=key_pool, heap=HEAP, collector=collector)
            assert_lists(trace.result, x)
            assert_spilled(trace)
        change_over()
        assert is_caught(partial(lists.run, inputs[-1], store=overrunning(side), chunks=1))


def change_over():
    """The automatic store goes from a table to partitions, and back."""
    keys = np.concatenate([np.arange(600_000), np.arange(2_000_000) % 10])
    trace = ms.MapReduce(emit_rows, "sum").trace((keys, keys), workers=1)
    assert "began to repeat" in trace.choices["why_store"]
    assert_sums(trace.result, keys, keys)


def assert_sums(result, keys, values):
    distinct = np.unique(keys)
    assert np.array_equal(result.columns(), [distinct, np.bincount(keys, values)[distinct]])


def overrunning(side):
    """A store whose buffer lies one row beyond its block."""

    class Overrunning(SerialStore):
        def sink(self):
            sink = super().sink()
            block, step = sink.buffer, sink.buffer.strides[0] * (1 if side == "end" else -1)
            sink.buffer = as_strided(block, (2, *block.shape), (step, *block.strides))[1]
            return sink

    return Overrunning
