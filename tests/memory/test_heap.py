import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mrskel.memory import Heap


def test_a_block_is_counted_until_its_last_view_is_gone():
    heap = Heap(math.inf)
    view = heap.allocate((10, 2), np.int64)[3:4]
    assert heap.bytes_in_use == 160
    del view
    heap.allocate(8, np.uint8)
    assert (heap.bytes_in_use, heap.record.peak) == (0, 160)


def test_blocks_start_on_a_cache_line():
    blocks = [Heap(math.inf).allocate(size, np.uint8) for size in range(1, 50)]
    assert {block.ctypes.data % 64 for block in blocks} == {0}


def test_threads_keep_one_count():
    heap = Heap(math.inf)
    with ThreadPoolExecutor(4) as pool:
        blocks = list(pool.map(lambda size: heap.allocate(size, np.uint8), range(1000)))
    assert heap.bytes_in_use == sum(range(1000))
    del blocks
    assert heap.bytes_in_use == 0
