"""Large blocks, on huge pages, and kept for the next run.

A hash table is read all over, so on 4 KB pages most look-ups would also miss the TLB. And a
fresh page must be faulted in and zeroed, which can take longer than the work done on it.
"""

import contextlib
import mmap
import threading

HUGE_PAGE = 2**21
MOST_SPARE_BYTES = 2**27

_spare: list[mmap.mmap] = []  # oldest first
_lock = threading.RLock()  # a garbage collection may give a block back while we hold it


def take(size: int) -> mmap.mmap:
    """Memory with `size` bytes after its first huge-page boundary."""
    length = size + -size % HUGE_PAGE + HUGE_PAGE
    with _lock:
        fitting = [
            each for each in reversed(_spare) if length <= len(each) < 2 * length - HUGE_PAGE
        ]
        if fitting:
            _spare.remove(best := min(fitting, key=len))
            return best
    try:
        pages = mmap.mmap(-1, length, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError(f"No memory for {size:,} bytes of intermediate data") from error
    with contextlib.suppress(AttributeError, OSError):  # only Linux takes this advice
        pages.madvise(mmap.MADV_HUGEPAGE)
    return pages


def give_back(pages: mmap.mmap) -> None:
    if len(pages) <= MOST_SPARE_BYTES // 2:
        with _lock:
            _spare.append(pages)
            while sum(map(len, _spare)) > MOST_SPARE_BYTES:
                del _spare[0]
