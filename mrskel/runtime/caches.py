"""The sizes of this machine's caches, which decide how large a table may usefully be."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

_CACHES = Path("/sys/devices/system/cpu/cpu0/cache")
_UNITS = {"K": 2**10, "M": 2**20}


class Caches(NamedTuple):
    """In bytes. The defaults are a laptop's, for systems that do not tell."""

    level1: int = 2**15
    level2: int = 2**20
    level3: int = 2**23


@cache
def caches() -> Caches:
    """The data caches that one core uses. The last is shared with other cores.

    >>> caches().level1 < caches().level3
    True
    """
    sizes = {}
    try:
        for folder in _CACHES.glob("index*"):
            level, kind, size = (
                (folder / f).read_text().strip() for f in ("level", "type", "size")
            )
            if kind != "Instruction" and f"level{level}" in Caches._fields:
                sizes[f"level{level}"] = int(size[:-1]) * _UNITS[size[-1]]
    except OSError:  # some virtual machines list caches without sizes
        return Caches()
    return Caches(**sizes)
