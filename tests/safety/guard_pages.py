"""Arrays that touch a page which may not be read, so that one byte too far ends the process."""

import ctypes
import mmap
import os
import resource
import signal
import sys
import types
import weakref

import numpy as np

import mrskel as ms
from mrskel.memory import heap

_protect = ctypes.CDLL(None).mprotect
_protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
_PAGE, _NO_ACCESS, _JUNK = mmap.PAGESIZE, 0, 0xA5


class Guards:
    """Once made, it places all of the engine's arrays against a guard on one `side`."""

    def __init__(self):
        self.side, self.arrays = "end", 0
        heap._aligned = self._from_the_heap
        for name in ("native.tokeniser", "native.lexicon"):  # their scratch is not the heap's
            sys.modules[f"mrskel.{name}"].np = _NumPyWith(self.empty)

    def sides(self):
        for self.side in ("end", "start"):
            yield self.side

    def empty(self, shape, dtype):
        size = np.dtype(dtype).itemsize * int(np.prod(shape))
        room = size + -size % _PAGE
        block = np.frombuffer(mmap.mmap(-1, room + 2 * _PAGE, mmap.MAP_PRIVATE), np.uint8)
        block[_PAGE:-_PAGE] = _JUNK  # so that nothing gets by on fresh zeros
        for guard in (0, _PAGE + room):
            assert _protect(block.ctypes.data + guard, _PAGE, _NO_ACCESS) == 0
        self.arrays += 1
        return np.ndarray(shape, dtype, block, _PAGE + (room - size if self.side == "end" else 0))

    def text(self, string):
        """A text whose characters compiled code reads from a guarded copy, of the same width."""
        text = ms.Text(string)
        width = text.locations[0, 1]
        text.copy = self.empty(len(string), f"u{width}")
        text.copy[:] = np.frombuffer(string.encode("utf-32-le", "surrogatepass"), "<u4")
        text.locations[0, 0] = text.copy.ctypes.data
        return text

    def _from_the_heap(self, shape, dtype, size, most_spare, on_free):
        array = self.empty(shape, dtype)
        weakref.finalize(array.base, on_free).atexit = False
        return array


class _NumPyWith(types.ModuleType):
    def __init__(self, empty):
        vars(self).update(vars(np), empty=empty)


def is_caught(action):
    """Whether `action` hits a guard. It is tried in a child process."""
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        try:
            action()
        finally:
            os._exit(0)
    return -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (signal.SIGSEGV, signal.SIGBUS)
