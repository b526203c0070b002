import math

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrskel.runtime import Options, sizes
from tests.memory.pressure import named_heap

GB = 10**9


@pytest.mark.parametrize(
    ("written", "size"),
    [
        ("64MB", 64 * 10**6),
        (" 1.5 gb ", 1_500_000_000),
        ("2MiB", 2**21),
        ("3M", 3 * 10**6),
        ("2000000", 2 * 10**6),
        (np.int64(10**7), 10**7),
        (2.5e6, 2_500_000),
        (math.inf, math.inf),
    ],
)
def test_sizes_as_people_write_them(written, size):
    assert Options(heap=written).heap == size


@pytest.mark.parametrize("written", ["", "MB", "-5MB", "64 XB", "1,5GB", True, -1, math.nan, [1]])
def test_anything_else_is_refused_with_an_example(written):
    with pytest.raises(ValueError, match="64MB"):
        Options(heap=written)


@given(st.integers(0, 10**13))
def test_an_advised_size_is_enough_and_not_much_more(size):
    advised = Options(heap=named_heap(sizes.as_heap_option(size))).heap
    assert size <= advised <= 1.1 * size + 2 * sizes.MIN_HEAP


CONTAINERS = {
    "version 2": {
        "proc/self/cgroup": "0::/\n",
        "sys/fs/cgroup/memory.max": f"{3 * GB}\n",
        "sys/fs/cgroup/memory.stat": f"anon {2 * GB}\nfile {GB}\n",
    },
    "a limit on a parent": {
        "proc/self/cgroup": "0::/class/ada\n",
        "sys/fs/cgroup/class/memory.max": f"{4 * GB}\n",
        "sys/fs/cgroup/class/memory.stat": f"anon {3 * GB}\n",
        "sys/fs/cgroup/class/ada/memory.max": "max\n",
        "sys/fs/cgroup/class/ada/memory.stat": "anon 5\n",
    },
    "version 1, with the group mounted as the top": {
        "proc/self/cgroup": "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{2 * GB}\n",
        "sys/fs/cgroup/memory/memory.stat": f"cache 7\ntotal_rss {GB}\n",
    },
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_room_in_a_container_is_its_limit_less_what_it_cannot_drop(tmp_path, container):
    for name, content in CONTAINERS[container].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert sizes._container_room(tmp_path) == [GB]


def test_a_system_without_control_groups_sets_no_limit(tmp_path):
    assert sizes._container_room(tmp_path) == []


@pytest.mark.parametrize(("room", "heap"), [(10**8, 5 * 10**7), (-5, 16 * sizes.MIN_HEAP)])
def test_the_default_heap_is_half_the_least_room(monkeypatch, room, heap):
    assert sizes.default_heap() < psutil.virtual_memory().total
    monkeypatch.setattr(sizes, "_free_memory", sizes._free_memory.__wrapped__)
    monkeypatch.setattr(sizes, "_container_room", lambda: [GB, room])
    assert sizes.default_heap() == heap
