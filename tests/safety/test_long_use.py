"""One process, used for long and by many threads at once."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mrskel as ms
from tests.memory.pressure import HEAP

THREADS = 8


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_thousand_mixed_runs_leave_nothing_behind(start_python, tmp_path):
    process = start_python("from tests.safety.soak import growth; growth(1000)", TMPDIR=tmp_path)
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0, output
    grown = json.loads(output)
    # Each kind is run over 30 times. A failing mapper alone holds 0.8 MB each time.
    assert grown.pop("bytes") < 20 * 2**20
    assert grown.pop("objects") < 2000
    assert grown.pop("threads") <= 8  # the pool keeps as many as were ever busy together
    assert max(grown.values()) <= 0, grown


def all_at_once(work):
    start = threading.Barrier(THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda number: (start.wait(), work(number))[1], range(THREADS)))


def test_eight_threads_run_one_compiled_mapreduce():
    """The mapper is new, so they also race to compile it, for the same stores and for others."""

    @ms.jit
    def tagged(text, tag, emit):
        for word in ms.words(text):
            emit(word, tag)

    program = ms.MapReduce(tagged, "sum")
    settings = [
        {},
        {"store": "cached"},
        {"store": "partitioned"},
        {"store": "phoenix", "heap": HEAP},
    ]

    def work(number):
        words = [f"{'long' * (i % 7)}{number}x{i}" for i in range(1000 + 100 * number)]
        x = "\n".join(words * 20), ms.Shared(number + 1)
        for turn in range(len(settings)):
            result = program.run(x, workers=2, **settings[(number + turn) % len(settings)])
            assert dict(result) == dict.fromkeys(words, 20 * (number + 1))

    all_at_once(work)


def test_eight_threads_run_one_pipe_of_compiled_array_skeletons():
    program = ms.Pipe(ms.Stencil(ms.jit(lambda w: w[1] * 3)), ms.Scan(ms.jit(lambda a, b: a + b)))
    for number, found in enumerate(all_at_once(lambda n: program.run(np.full(10**5 + n, n)))):
        assert np.array_equal(found, 3 * number * np.arange(1, 10**5 + number + 1))
