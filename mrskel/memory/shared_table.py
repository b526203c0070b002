"""A `Table` that many threads add keys to at once.

A thread claims an empty slot with one atomic instruction, writes its row, and only then puts
the row's number in the slot. Others that reach a claimed slot wait. Finding a key that is
already there writes nothing.

The table grows only when nobody is inside: threads *visit* it for one batch of keys at a time,
and one that finds it full steps out, waits for the rest to leave, and grows it.
"""

import os
import threading
import time
from functools import partial
from typing import Any, Self

import numpy as np

from mrskel.native import Lanes, Layout, Struct, Table, inline
from mrskel.native.atomics import claim, fetch_add, load_acquire, store_release
from mrskel.native.pairs import has_key, hash_key, set_key, set_value
from mrskel.native.structs import Array
from mrskel.native.table import Allocate

_CLAIMED = 2**32 - 1
_SPINS = 200  # after this many, the thread we wait for has probably lost its core
_give_way = getattr(os, "sched_yield", partial(time.sleep, 0))


class SharedTable(Table):
    taken: Array  # rows handed out, counted atomically; `count` follows when the table is empty

    def __init__(self, layout: Layout, allocate: Allocate, slots: int | None = None) -> None:
        super().__init__(layout, allocate, keys=slots // 2 if slots else 1024, slots=slots)
        self.rows = self.rows[: len(self.index) // 2 + 1]  # so the rows run out before the slots
        self.taken = allocate(1, np.int64)
        self.taken[0] = 0
        self._door = threading.Condition()
        self._visitors, self._must_grow = 0, False

    def enter(self) -> None:
        with self._door:
            while self._must_grow:
                if self._visitors:
                    self._door.wait()
                else:
                    self.grow()
                    self.taken[0], self._must_grow = self.count, False
            self._visitors += 1

    def leave(self, is_full: bool = False) -> None:
        with self._door:
            self._visitors -= 1
            self._must_grow |= is_full
            if not self._visitors:
                self.count = min(self.taken[0], len(self.rows) - 1)
                self._door.notify_all()


class Visitor(Struct):
    """One thread's way into a shared table. Call its compiled methods inside `with visitor:`."""

    table: SharedTable
    comparisons: int
    longest_probe: int
    lock_waits: int

    def __init__(self, table: SharedTable) -> None:
        self.table, self._is_inside = table, False

    def __enter__(self) -> Self:
        self.table.enter()
        self._is_inside = True
        return self

    def __exit__(self, *error: object) -> None:
        if self._is_inside:  # not if growing failed
            self._is_inside = False
            self.table.leave()

    def make_room(self) -> None:
        self._is_inside = False
        self.table.leave(is_full=True)
        self.__enter__()

    def give_way(self) -> None:
        _give_way()

    @inline
    def wait_while(self, cells: Array, i: int, value: int) -> None:
        """Spin, but let others run now and then, or more threads than cores would crawl."""
        self.lock_waits += 1
        spins = 0
        while load_acquire(cells, i) == value:
            spins += 1
            if spins % _SPINS == 0:
                self.give_way()

    @inline
    def row_of(self, key: Lanes, first_value: Lanes) -> tuple[Any, bool]:
        """The row of `key`, and whether this call made it, with `first_value`."""
        table, hashed, probes = self.table, hash_key(key), 0
        while True:
            slot = (hashed + np.uint64(probes)) & np.uint64(len(table.index) - 1)
            row = np.int64(load_acquire(table.index, slot))
            if row == _CLAIMED:
                self.wait_while(table.index, slot, _CLAIMED)
            elif row:
                self.comparisons += 1
                if has_key(table.layout, table.rows, row, key):
                    return row, False
                probes += 1
                self.longest_probe = max(self.longest_probe, probes)
            elif claim(table.index, slot, _CLAIMED):
                row = fetch_add(table.taken, 0, 1) + 1
                if row < len(table.rows):
                    set_key(table.layout, table.rows, row, key)
                    set_value(table.layout, table.rows, row, first_value)
                    store_release(table.index, slot, row)
                    return row, True
                store_release(table.index, slot, 0)
                self.make_room()
                probes = 0
