"""The histogram of an 8-bit RGB image, counted in two ways. Which is faster depends on it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor

import numpy as np

from mrskel.native import Array
from mrskel.thesis.by_hand.kernels import kernel

STEP = 24  # bytes: eight pixels
ROW = 256 + 16  # padded, so that equal levels in different rows use different cache sets


def histogram(image: Array, count: Callable[..., Array], pool: Executor, threads: int) -> Array:
    flat = image.reshape(-1)
    whole = len(flat) // STEP * STEP
    pieces = iter(np.array_split(flat[:whole].reshape(-1, STEP), 16 * threads))
    counts: Array = np.sum(list(pool.map(count, [pieces] * threads)), axis=0)
    np.add.at(counts, (np.arange(len(flat) - whole) % 3, flat[whole:]), 1)
    return counts


def by_bytes(pieces: Iterator[Array]) -> Array:
    """Neighbouring pixels have their own counters, so that equal ones do not wait in line."""
    counters = np.zeros(STEP * ROW, np.uint32)
    for piece in pieces:
        count_bytes(piece.reshape(-1), counters)
    counts: Array = counters.reshape(-1, 3, ROW)[..., :256].sum(axis=0, dtype=np.int64)
    return counts


def by_pairs(pieces: Iterator[Array]) -> Array:
    """Two bytes make one key, which halves the additions but needs a larger table."""
    counters, counts = np.zeros(3 << 16, np.uint32), np.zeros((3, 256), np.int64)
    for piece in pieces:
        count_pairs(piece.reshape(-1).view("<u2"), counters)
    separate_pairs(counters.reshape(3, 256, 256), counts)
    return counts


@kernel
def count_bytes(levels: Array, counters: Array) -> None:
    for step in range(len(levels) // STEP):
        for lane in range(STEP):
            counters[np.uint64(lane * ROW + levels[np.uint64(step * STEP + lane)])] += 1


@kernel
def count_pairs(pairs: Array, counters: Array) -> None:
    for step in range(len(pairs) // 6):
        for lane in range(6):
            counters[np.uint64((lane % 3 << 16) + pairs[np.uint64(step * 6 + lane)])] += 1


@kernel
def separate_pairs(counters: Array, counts: Array) -> None:
    for lane in range(3):
        first, second = counts[2 * lane % 3], counts[(2 * lane + 1) % 3]
        for high in range(256):
            total = 0
            for low in range(256):
                first[low] += counters[lane, high, low]
                total += counters[lane, high, low]
            second[high] += total
