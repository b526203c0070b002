import math

import numpy as np
import pytest

from mrskel.memory import Heap
from mrskel.memory.runs import Partitions, partition
from mrskel.native import Layout

LAYOUT = Layout(key_lanes=1, value_lanes=1)


def partitioned(keys, count):
    return partition(LAYOUT, np.column_stack([keys, np.arange(len(keys))]), count, Heap(math.inf))


@pytest.mark.parametrize("step", [1, 2**32, 2**48])
def test_regular_keys_are_spread_evenly(step):
    sizes = np.diff(partitioned(np.arange(16_000) * step, 16).row_bounds)
    assert 800 < sizes.min() <= sizes.max() < 1200


def test_a_share_of_many_runs_has_all_of_its_keys_in_order():
    runs = [partitioned(np.arange(300) % 100, 8) for _ in range(2)]
    shares = Partitions(
        [run.rows for run in runs], [run.row_bounds for run in runs], Heap(math.inf)
    )
    low, high = shares.take(0, 3), shares.take(3, 8)
    assert sorted([*set(low[:, 0]), *set(high[:, 0])]) == list(range(100))
    for key in low[:, 0]:
        assert low[low[:, 0] == key, 1].tolist() == [key, key + 100, key + 200] * 2
