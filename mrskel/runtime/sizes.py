"""Sizes in bytes: as users write them, as we show them, and as the machine allows them."""

import math
import re
import time
from functools import lru_cache
from pathlib import Path

import numpy as np
lazy import psutil

MIN_HEAP = 10**6

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_UNITS |= {f"{prefix}i": 1024**power for power, prefix in enumerate("kmgt", start=1)}
_WRITTEN = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(|[kmgt]i?)b?\s*", re.IGNORECASE)
_CGROUP_FILES = (
    ("", "memory.max", "memory.stat", "anon"),
    ("memory", "memory.limit_in_bytes", "memory.stat", "total_rss"),
)


def as_bytes(size: object) -> float:
    """A size as a number of bytes, or `math.inf`.

    >>> as_bytes("64MB"), as_bytes("1 KiB"), as_bytes(2e6)
    (64000000, 1024, 2000000)
    """
    if isinstance(size, str) and (written := _WRITTEN.fullmatch(size)):
        return round(float(written[1]) * _UNITS[written[2].lower()])
    if isinstance(size, int | float | np.integer) and not isinstance(size, bool) and size >= 0:
        return math.inf if size == math.inf else int(size)
    raise ValueError(f'A size is a number of bytes, text such as "64MB", or math.inf, not {size!r}')


def as_heap_option(size: float) -> str:
    """A round size of at least `size` bytes, as one would write it in a run's options.

    >>> as_heap_option(123_456_789)
    'heap="130MB"'
    """
    megabytes = math.ceil(max(size, MIN_HEAP) / 10**6)
    step = 10 ** max(len(str(megabytes)) - 2, 0)
    return f'heap="{math.ceil(megabytes / step) * step}MB"'


def default_heap() -> int:
    """Half of what this process may still use. The input and the result need the rest."""
    return max(_free_memory(second=int(time.monotonic())) // 2, 16 * MIN_HEAP)


@lru_cache(maxsize=1)
def _free_memory(second: int) -> int:
    limits = [psutil.virtual_memory().available, *_container_room()]
    if hasattr(psutil, "RLIMIT_AS"):  # ulimit -v, as on a shared teaching server
        process = psutil.Process()
        if (most := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            limits.append((most - process.memory_info().vms) // 2)
    return int(min(limits))


def _container_room(root: Path = Path("/")) -> list[int]:
    """What is left under each limit of our control group and its parents. psutil sees none."""
    groups = root / "proc/self/cgroup"
    lines = groups.read_text().splitlines() if groups.exists() else []
    room: list[int | None] = []
    for controllers, group in (line.split(":", 2)[1:] for line in lines):
        for controller, limit, statistics, in_use in _CGROUP_FILES:
            if controller in controllers.split(","):
                top, inside = root / "sys/fs/cgroup" / controller, Path(group.lstrip("/"))
                folders = (top / each for each in (inside, *inside.parents))
                room += (_room(f / limit, f / statistics, in_use) for f in folders)
    return [each for each in room if each is not None]


def _room(limit: Path, statistics: Path, in_use: str) -> int | None:
    try:
        counts = dict(line.split() for line in statistics.read_text().splitlines())
        return int(limit.read_text()) - int(counts[in_use])
    except OSError, KeyError, ValueError:  # no such group here, or its limit is "max"
        return None
