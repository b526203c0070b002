import numpy as np
import pytest

import mrskel as ms
from mrskel.measure import AnswerMismatchError
from mrskel.measure.answers import first_difference


@ms.jit
def by_last_digit(rows, numbers, emit):
    for row in range(len(rows)):
        emit(rows[row] % 10, numbers[row])


def test_float_sums_agree_across_stores_and_memory_is_counted():
    numbers = np.random.default_rng(0).normal(size=50_000)
    program = ms.MapReduce(by_last_digit, reduce="sum", keys=range(10))
    x = (np.arange(len(numbers)), numbers)
    stores = ["hash", "dense", "phoenix"]
    table = ms.sweep(program, x, repeats=1, store=stores, chunks=[1, 7], workers=2).table
    assert len(table) == 6
    assert table["peak_bytes"].min() > 0


def test_a_mapper_that_depends_on_its_chunks_is_caught():
    program = ms.MapReduce(lambda chunk, emit: emit("chunks", 1), reduce="sum")
    with pytest.raises(AnswerMismatchError, match=r"result\['chunks'\] is 1 in the first and 2"):
        ms.sweep(program, range(10), chunks=[1, 2])


def test_results_that_agree_are_compared_by_their_columns_alone(monkeypatch):
    a, b, c = (ms.apps.word_count().run(text) for text in ("to be to", "be to to", "to be too"))
    assert first_difference(a, c) == "result['too'] is missing from the first"
    monkeypatch.setattr(type(a), "items", None)
    assert first_difference(a, b) is None
