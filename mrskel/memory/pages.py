"""Large blocks, on huge pages, and kept to be used again.

A hash table is read all over, so on 4 KB pages most look-ups would also miss the TLB. And a
fresh page must be faulted in and zeroed, which can take longer than the work done on it.
"""

import contextlib
import mmap

from mrskel.runtime.memory_record import ACCOUNTS

LEAST_BYTES, HUGE_PAGE = 2**17, 2**21
MOST_SPARE_BYTES = 2**28

_spare: dict[int, list[mmap.mmap]] = {}  # by length; the length used longest ago comes first
_spare_bytes = 0


def alignment(size: int) -> int:
    return HUGE_PAGE if size >= HUGE_PAGE else mmap.PAGESIZE


def take(size: int, most_spare: float) -> mmap.mmap:
    """Memory with `size` bytes after its first aligned address.

    Spare blocks are resident too, so those beyond `most_spare` are let go before we add more.
    """
    length = _rounded_up(size) + alignment(size)
    with ACCOUNTS:
        for each in (length, _rounded_up(_rounded_up(size) + 1) + alignment(size)):
            if _spare.get(each):
                return _taken(each)
        trim(most_spare)
    return fresh(length)


def _taken(length: int) -> mmap.mmap:
    global _spare_bytes
    _spare_bytes -= _resident(length)
    return _spare[length].pop()


def _rounded_up(size: int) -> int:
    """To one of four sizes in each doubling, so that a block suits a similar need."""
    return size + -size % (1 << size.bit_length() - 3)


def fresh(length: int) -> mmap.mmap:
    """Zeroed memory, which takes no room until it is written to."""
    try:
        block = mmap.mmap(-1, length, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError(f"No memory for {length:,} bytes of intermediate data") from error
    advise(block, "MADV_HUGEPAGE", 0)
    return block


def advise(block: mmap.mmap, advice: str, start: int) -> None:
    with contextlib.suppress(AttributeError, OSError, ValueError):  # not every system takes it
        block.madvise(getattr(mmap, advice), start)


def give_back(block: mmap.mmap) -> None:
    global _spare_bytes
    if len(block) <= MOST_SPARE_BYTES // 2:
        with ACCOUNTS:
            blocks = _spare[len(block)] = _spare.pop(len(block), [])
            blocks.append(block)
            _spare_bytes += _resident(len(block))
            trim(MOST_SPARE_BYTES)


def trim(most_spare: float) -> None:
    with ACCOUNTS:
        for length in list(_spare) if _spare_bytes > most_spare else ():
            while _spare.get(length) and _spare_bytes > most_spare:
                _taken(length)


def _resident(length: int) -> int:
    """What was added for alignment is never written to."""
    return length - HUGE_PAGE if length >= 2 * HUGE_PAGE else length
