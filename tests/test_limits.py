"""Each limit of docs/limits.md is enforced before memory is taken."""

import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import mrskel as ms
from mrskel import generate
from mrskel.runtime import Options

WORDS = ms.apps.word_count()


@ms.jit
def count(numbers, emit):
    for number in numbers:
        emit(number, 1)


def counted(keys, **options):
    return ms.MapReduce(count, "sum", keys=keys).run(np.array([5, 5, 10**6]), **options)


PAST_A_LIMIT = {
    "workers": (lambda: WORDS.run("a", workers=1025), "1,024"),
    "chunks": (lambda: WORDS.run("a", chunks=2**20 + 1), "1,048,576"),
    "buckets": (lambda: WORDS.run("a", buckets=2**26 + 1), "67,108,864"),
    "cache slots": (lambda: WORDS.run("a", cache_slots=2**26 + 1), "67,108,864"),
    "buckets of all workers": (
        lambda: WORDS.run("a", store="phoenix", buckets=2**26, workers=1024),
        "buckets=262144 or less",
    ),
    "cache slots of all workers": (
        lambda: WORDS.run("a", store="cached", cache_slots=2**16 + 1, workers=1024),
        "cache_slots=65536 or less",
    ),
    "dense keys": (lambda: counted(range(10**12), store="dense"), "67,108,864"),
    "window": (lambda: ms.Stencil(sum, 4096).run(np.ones((2, 2))), "67,108,864"),
    "generated keys": (lambda: generate.keys(10**13), "MB"),
    "generated text": (lambda: generate.text(10**13), "MB"),
    "generated documents": (lambda: generate.documents(10**13, words=0), "MB"),
    "generated spellings": (lambda: generate.spelt(np.array([10**13])), "MB"),
    "generated image": (lambda: generate.image(np.int64(2**40), np.int64(2**40)), "MB"),
    "generated points": (lambda: generate.points(1, clusters=10**13), "MB"),
    "generated matrices": (lambda: generate.matrices(10**7), "MB"),
    "generated samples": (lambda: generate.samples(10**13), "MB"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_past_a_limit_comes_a_refusal_that_states_it(limit):
    attempt, statement = PAST_A_LIMIT[limit]
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=statement):
            attempt()
        assert tracemalloc.get_traced_memory()[1] < 20 * 10**6
    finally:
        tracemalloc.stop()


def test_an_image_is_refused_before_its_pixels_are_looked_for(tmp_path):
    tiny = io.BytesIO()
    Image.new("L", (1, 1)).save(tiny, "ppm")
    (tmp_path / "a.pgm").write_bytes(tiny.getvalue().replace(b"1 1", b"13400 13400"))
    with pytest.raises(ValueError, match="too many pixels"):
        ms.read_image(tmp_path / "a.pgm")


def test_division_ends_at_its_stated_depth():
    countdown = ms.DaC(lambda n: n > 0, lambda n: [n - 1], lambda n: 0, lambda parts: parts[0] + 1)
    assert countdown.run(10_000, workers=1) == 10_000
    with pytest.raises(RecursionError, match="10,000"):
        countdown.run(10_001, workers=1)


def test_the_limits_themselves_are_allowed():
    assert Options(store="phoenix", buckets=2**18, workers=1024).buckets == 2**18
    assert Options(store="cached", cache_slots=2**16, workers=1024).cache_slots == 2**16
    assert WORDS.run("a b\na", workers=1024, chunks=2**20) == {"a": 2, "b": 1}


def test_a_huge_promise_costs_nothing():
    assert counted(range(10**12), heap="4MB") == {5: 2, 10**6: 1}
    assert list(ms.Farm(abs, 10**9).stream([-1, -2])) == [1, 2]
