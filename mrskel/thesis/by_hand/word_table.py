"""Open addressing. A slot is four integers: two for a word of up to 16 letters, then its count."""

import numpy as np

from mrskel.native import Array
from mrskel.thesis.by_hand.kernels import inline, kernel

U = np.uint64
SLOT, COUNT = 4, 2
FULLEST = 0.75


def empty_table(slots: int) -> Array:
    raw = np.zeros(slots * SLOT + 8, U)
    skip = -raw.ctypes.data % 64 // 8  # so that no slot spans two cache lines
    return raw[skip : skip + slots * SLOT]


def doubled(table: Array) -> Array:
    larger = empty_table(2 * len(table) // SLOT)
    add_all(table.reshape(-1, SLOT), len(table) // SLOT, larger)
    return larger


@inline
def home_of(table: Array, head: U, tail: U) -> U:
    mixed = (head ^ (tail * U(0xC2B2AE3D27D4EB4F))) * U(0x9E3779B97F4A7C15)
    return ((mixed >> U(32)) * U(len(table)) >> U(32)) & ~U(SLOT - 1)


@inline
def place_of(table: Array, head: U, tail: U) -> U:
    """Where the word is, or else the empty slot where it belongs."""
    at: U = home_of(table, head, tail)
    while (table[at] ^ head) | (table[at + U(1)] ^ tail) and table[at]:
        at = (at + U(SLOT)) & U(len(table) - 1)
    return at


@kernel
def add_all(slots: Array, n: int, table: Array) -> None:
    for i in range(n):
        if slots[i, 0]:
            at = place_of(table, slots[i, 0], slots[i, 1])
            for field in range(COUNT + 1):
                table[at + U(field)] = slots[i, field]


@inline
def count_all(words: Array, n: int, table: Array) -> int:
    """Count `n` words, and return how many were new."""
    new = 0
    for i in range(n):
        head, tail = words[2 * i], words[2 * i + 1]
        at = place_of(table, head, tail)
        if not table[at]:
            table[at], table[at + U(1)] = head, tail
            new += 1
        table[at + U(COUNT)] += U(1)
    return new


@kernel
def hand_over(slots: Array, table: Array) -> None:
    """Move to `table` the counts of words it has too. No word moves, so threads can share it."""
    for i in range(len(slots)):
        if slots[i, COUNT]:
            at = place_of(table, slots[i, 0], slots[i, 1])
            if table[at]:
                table[at + U(COUNT)] += slots[i, COUNT]
                slots[i, COUNT] = 0


@kernel
def count_of(table: Array, head: U, tail: U) -> U:
    return U(table[place_of(table, head, tail) + U(COUNT)])


@kernel
def least_of_top(slots: Array, top: Array) -> U:
    """The smallest of the `len(top)` largest counts. `top` starts as ones and stays ascending."""
    for i in range(len(slots)):
        count, place = slots[i, COUNT], 0
        if count > top[0]:
            while place + 1 < len(top) and top[place + 1] < count:
                top[place] = top[place + 1]
                place += 1
            top[place] = count
    return U(top[0])
