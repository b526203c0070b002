import dataclasses

import numpy as np
import pytest

from mrskel.runtime import Options, usable_cores


def test_workers_default_to_the_usable_cores():
    assert Options().workers == Options(workers=None).workers == usable_cores()


def test_sequential_means_one_worker():
    assert Options(backend="sequential").workers == 1
    assert Options(backend="sequential", workers=4).workers == 1


def test_numpy_values_become_plain_ones():
    options = Options(workers=np.int8(3), seed=np.uint64(0), bypass=np.False_)
    assert (type(options.workers), type(options.seed), options.bypass) == (int, int, False)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(TypeError, match=r"Did you mean 'workers'\?") as caught:
        Options(worker=2)
    assert all(field.name in str(caught.value) for field in dataclasses.fields(Options))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("workers", 0, "from 1 to 1,024"),
        ("workers", 1025, "from 1 to 1,024"),
        ("workers", True, "integer"),
        ("workers", 2.0, "integer"),
        ("workers", [1, 2], "integer"),
        ("backend", "Threads", "Did you mean 'threads'"),
        ("backend", None, "'processes' or a distributed.Client"),
        ("buckets", 2**26 + 1, "67,108,864"),
        ("cache_slots", 0, "from 1 to"),
        ("chunks", 2**20 + 1, "1,048,576"),
        ("seed", -1, "0 or more"),
        ("key_pool", 1, "True, False or None"),
        ("progress", "yes", "True, False or None"),
    ],
)
def test_a_wrong_value_states_the_right_ones(name, value, message):
    with pytest.raises(ValueError, match=f"{name} must be .*{message}"):
        Options(**{name: value})


def test_store_options_are_those_not_at_their_default():
    assert Options(store="auto", buckets=None, chunks=3, seed=1).store_options == ()
    assert Options(store=object(), key_pool=False).store_options == ("store", "key_pool")


def test_options_are_frozen_values():
    options = Options(workers=2)
    assert dataclasses.replace(options, chunks=3) == Options(workers=2, chunks=3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        options.workers = 3
