"""Read many small files in one call without the GIL, so that threads can do so side by side.

From Python, each file would give the GIL up four times, and two threads would be slower than one.
"""

import os
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numba import types

from mrskel.native.compiler import kernel
from mrskel.native.structs import Array

SMALL = 2**15  # bytes

_open = types.ExternalFunction("open", types.intc(types.uintp, types.intc))
_read = types.ExternalFunction("read", types.intp(types.intc, types.uintp, types.intp))
_close = types.ExternalFunction("close", types.intc(types.intc))


def read_small_files(paths: Sequence[str]) -> list[bytes | None]:
    """Each regular file's bytes, or None if it is not small or cannot be read. POSIX only."""
    names = np.frombuffer(os.fsencode("\0".join(paths) + "\0"), np.uint8)
    room, sizes = np.empty(len(paths) * SMALL + 1, np.uint8), np.empty(len(paths), np.int64)
    content = room[: _read_all(names, os.O_RDONLY | os.O_CLOEXEC, room, sizes)].tobytes()
    ends = accumulate(np.maximum(sizes, 0).tolist())
    places = zip(ends, sizes.tolist(), strict=True)
    return [content[end - size : end] if size >= 0 else None for end, size in places]


@kernel
def _read_all(names: Array, flags: int, room: Array, sizes_out: Array) -> int:
    """Put the files end to end, and give the size of them all. A file left out has the size -1."""
    name, used = 0, 0
    for i in range(len(sizes_out)):
        sizes_out[i] = -1
        descriptor = _open(names[name:].ctypes.data, flags)
        if descriptor >= 0:
            size = _read(descriptor, room[used:].ctypes.data, SMALL)
            if size >= 0 and _read(descriptor, room[used + size :].ctypes.data, 1) == 0:
                sizes_out[i], used = size, used + size
            _close(descriptor)
        while names[name]:
            name += 1
        name += 1
    return used
