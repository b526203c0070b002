import os
from collections import Counter

import dask.array as da
import dask.bag as db
import numpy as np
import pytest

import mrskel as ms
from tests.oracles import words_of


@pytest.fixture(params=["threads", "dask"])
def backend(request):
    return request.getfixturevalue("client") if request.param == "dask" else request.param


def rows_of(table, weights, rows, offsets, emit):
    for i in range(len(table)):
        emit(rows[i], int(table[i].sum() * weights[i] + offsets[-1]))


def test_arrays_are_cut_together_along_the_first_axis(backend):
    table, weights = np.arange(40).reshape(10, 4), np.arange(10, 20)
    lazy = da.from_array(table, ((4, 0, 6), 2)), da.from_array(weights, 3)
    x = *lazy, range(10), ms.Shared(da.arange(6, chunks=2))
    found = ms.MapReduce(rows_of, "sum").run(x, backend=backend)
    assert list(found.values()) == (table.sum(axis=1) * weights + 5).tolist()


def test_blocks_are_made_and_mapped_in_the_workers(client):
    makers = da.zeros(4, dtype=int, chunks=1).map_blocks(lambda block: block + os.getpid())
    program = ms.MapReduce(lambda block, emit: emit(int(block[0]), os.getpid()))
    found = program.run(makers, backend=client)
    assert os.getpid() not in [*found, *np.concatenate(list(found.values()))]


def test_a_bag_of_lines_is_text_with_a_document_for_each_partition(backend):
    files = [ms.datasets.path(f"books/{name}.txt") for name in ("persuasion", "northangerabbey")]
    counts = ms.apps.word_count().run(db.read_text(files), backend=backend)
    assert dict(counts) == Counter(words_of(" ".join(file.read_text() for file in files)))
    lines = db.from_sequence(["to be", "or", "skip", "skip", "not", "to"], partition_size=2)
    index = ms.apps.inverted_index().run(lines.filter(lambda x: x != "skip"), backend=backend)
    assert dict(index) == {"be": [0], "not": [2], "or": [0], "to": [0, 2]}


def test_partitions_of_different_types_agree_on_one(backend):
    @ms.jit
    def identity(numbers, emit):
        for number in numbers:
            emit(number, number)

    bag = db.from_sequence([1, 2, 1.0, 0.5], partition_size=2)
    trace = ms.MapReduce(identity, "sum").trace(bag, backend=backend)
    assert (dict(trace.result), trace.counters["pairs"]) == ({0.5: 0.5, 1: 2, 2: 2}, 4)


def test_an_array_of_unknown_length_is_cut_only_alone(backend):
    numbers = da.arange(10, chunks=3)
    odd, total = numbers[numbers % 2 == 1], ms.MapReduce(lambda x, emit: emit(0, x.sum()), "sum")
    assert total.run(odd, backend=backend)[0] == 25
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        total.run((odd, odd), backend=backend)


@pytest.mark.parametrize(
    ("x", "message"),
    [((da.ones(3), np.ones(4)), "not 3, 4"), ((db.range(3, 1), range(3)), "a bag cannot be cut")],
)
def test_parts_that_do_not_go_together_are_refused(x, message):
    with pytest.raises(ValueError, match=message):
        ms.MapReduce(lambda a, b, emit: None).run(x)


def test_the_histogram_of_a_dask_image(backend):
    image = ms.datasets.photograph()
    found = ms.apps.histogram().run(da.from_array(image, (150, 400, 2)), backend=backend)
    expected = [np.bincount(image[..., c].ravel(), minlength=256) for c in range(3)]
    assert np.array_equal(found, expected)


def test_a_mapper_cannot_change_a_block(backend):
    with pytest.raises(ValueError, match="read-only"):
        ms.MapReduce(lambda block, emit: block.sort()).run(da.arange(4), backend=backend)
