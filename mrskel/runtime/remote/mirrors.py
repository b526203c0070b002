"""Large arrays, copied once into files that every worker process maps.

Only the stretches that muscles are given are copied. Workers write straight into the file, so
each stretch has a checksum, by which we know what to copy back.
"""

import mmap
import os
import threading
import uuid
import weakref
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mrskel.runtime.remote.blocks import Array, Bounds, Bytes, bytes_of, is_dense

LARGE_BYTES = 2**18

_mapped: weakref.WeakValueDictionary[Path, Bytes] = weakref.WeakValueDictionary()


def mapped(path: Path) -> Bytes:
    """The file as memory; the same memory while it is in use, since compiled code holds to that."""
    if (block := _mapped.get(path)) is None:
        with path.open("r+b") as file:
            block = _mapped[path] = np.frombuffer(mmap.mmap(file.fileno(), 0), np.uint8)
    return block


def new_path(folder: Path) -> Path:
    return folder / uuid.uuid4().hex


def is_worth_sharing(owner: Array) -> bool:
    return owner.nbytes >= LARGE_BYTES and is_dense(owner)


@dataclass
class _Stretch:
    start: int
    end: int
    checksum: int | None  # None if no muscle can write there


class Mirror:
    """The file for one array. It goes when the array does, as nobody could then see a change."""

    def __init__(self, owner: Array, path: Path) -> None:
        self.path = path
        self.is_captured = self.is_passed = False  # among a muscle's globals; an input or a result
        self.in_use: Counter[Bounds] = Counter()
        self.stretches: list[_Stretch] = []
        self.owner: Callable[[], Array | None] = lambda: owner  # another object owns its memory
        if owner.flags.owndata:
            self.owner = weakref.ref(owner, lambda _: path.unlink(missing_ok=True))
        path.touch()
        os.truncate(path, owner.nbytes)

    def fill(self, owner: Array, start: int, end: int) -> None:
        """Copy whatever part of this stretch is not in the file yet."""
        place = bisect_right(self.stretches, start, key=lambda stretch: stretch.end)
        while start < end:
            known = self.stretches[place].start if place < len(self.stretches) else end
            if start < known:
                self.stretches.insert(place, self._copy(owner, start, min(known, end)))
            start, place = self.stretches[place].end, place + 1

    def settle(self, owner: Array) -> None:
        """Copy changes back, and forget what no muscle is using: the caller may now change it."""
        shared, own = mapped(self.path), bytes_of(owner)
        for stretch in self.stretches:
            span = slice(stretch.start, stretch.end)
            if (
                stretch.checksum is not None
                and (now := zlib.crc32(shared[span].data)) != stretch.checksum
            ):
                own[span], stretch.checksum = shared[span], now
        if not self.is_captured:
            self.stretches = [each for each in self.stretches if self._is_in_use(each)]

    def delete(self) -> None:
        with suppress(OSError):
            if self.is_captured:  # compiled code in a worker keeps it mapped
                os.truncate(self.path, 0)
            self.path.unlink()

    def _copy(self, owner: Array, start: int, end: int) -> _Stretch:
        data = bytes_of(owner)[start:end].data
        with self.path.open("r+b") as file:  # not through a map, where a full disk is a crash
            file.seek(start)
            file.write(data)
        return _Stretch(start, end, zlib.crc32(data) if owner.flags.writeable else None)

    def _is_in_use(self, stretch: _Stretch) -> bool:
        return any(start < stretch.end and stretch.start < end for start, end in self.in_use)


class Use(NamedTuple):
    mirror: Mirror
    bounds: Bounds


class Mirrors:
    """All the mirrors of one run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._mirrors: dict[int, Mirror] = {}
        self._lock = threading.Lock()

    def lend(self, owner: Array, bounds: Bounds, is_captured: bool) -> Use:
        """Have these bytes in their owner's file. What a muscle captures stays to the run's end."""
        with self._lock:
            mirror = self._mirrors.get(id(owner))
            if mirror is None or mirror.owner() is not owner:
                mirror = self._mirrors[id(owner)] = Mirror(owner, new_path(self.folder))
            mirror.fill(owner, *bounds)
            mirror.is_captured |= is_captured
            mirror.is_passed |= not is_captured
            mirror.in_use[bounds] += 1
        return Use(mirror, bounds)

    def take_back(self, uses: list[Use]) -> None:
        with self._lock:
            for mirror, bounds in uses:
                mirror.in_use[bounds] -= 1
                if not mirror.in_use[bounds]:
                    del mirror.in_use[bounds]

    def settle(self, at_end: bool) -> None:
        """One that is only captured waits for the end, or a large table would slow every item."""
        with self._lock:
            for key, mirror in list(self._mirrors.items()):
                owner = mirror.owner()
                if owner is not None and (at_end or mirror.is_passed):
                    mirror.settle(owner)
                if at_end or owner is None or not mirror.stretches:
                    self._mirrors.pop(key).delete()
