"""How many pixels have each level of each colour."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrskel as ms
from mrskel.apps.common import bands_to_copy

type Pixels = NDArray[Any]  # a row for each pixel, a column for each channel

_MOST_CHANNELS = 4
_LARGE_BYTES = 2**22
_GROUP = 8  # 16-bit numbers of each channel in a row, which the compiler unrolls


def histogram(grain: str = "block") -> ms.Skeleton:
    """An 8-bit or 16-bit image -> an array of counts, channels x levels.

    `grain="pixel"` emits a pair for each channel of each pixel, as the thesis does.
    `"block"` does so too, but in a large image it counts whole blocks before it emits.

    >>> counts = histogram().run(np.array([[0, 2], [2, 2]], np.uint8))
    >>> counts.shape, counts[0, :3].tolist()
    ((1, 256), [1, 0, 3])
    """
    if grain not in ("block", "pixel"):
        raise ValueError(f"grain must be 'block' or 'pixel', not {grain!r}")
    by_pixels = ms.If(is_8_bit, counting(count_pixels, 2**8), counting(count_pixels, 2**16))
    by_blocks = ms.If(
        is_8_bit,
        counting(count_8_bit_block, 2**8, split_blocks),
        counting(count_16_bit_block, 2**8, split_blocks),
    )
    count = ms.If(is_large, by_blocks, by_pixels) if grain == "block" else by_pixels
    return ms.Pipe(as_pixels, count)


@ms.jit
def count_pixels(pixels: Pixels, channels: tuple[int, ...], emit: ms.Emit) -> None:
    levels = np.iinfo(pixels.dtype).max + 1
    for i in range(len(pixels)):
        for channel in range(len(channels)):
            emit(channel * levels + int(pixels[i, channel]), 1)


@ms.jit
def count_8_bit_block(
    groups: Pixels, rest: Pixels, channels: tuple[int, ...], emit: ms.Emit
) -> None:
    """A core adds to about one counter in a cycle, so each addition counts two bytes."""
    n, counts = len(channels), tally(groups, channels)
    for place in range(n):
        firsts = np.zeros(256, np.uint32)
        for second in range(256):
            total = 0
            for first in range(256):
                firsts[first] += counts[place, second * 256 + first]
                total += counts[place, second * 256 + first]
            emit((2 * place + 1) % n * 256 + second, total)
        for first in range(256):
            emit(2 * place % n * 256 + first, firsts[first])
    count_pixels(rest, channels, emit)


@ms.jit
def count_16_bit_block(
    groups: Pixels, rest: Pixels, channels: tuple[int, ...], emit: ms.Emit
) -> None:
    """A value is the counts of 256 neighbouring levels, so that there are few pairs."""
    counts = tally(groups, channels)
    for i in range(len(rest)):
        for channel in range(len(channels)):
            counts[channel, rest[i, channel]] += 1
    rows = counts.reshape(-1, 256)
    for key in range(len(rows)):
        emit(key, rows[key])


def tally(groups: Pixels, channels: tuple[int, ...]) -> NDArray[np.uint32]:
    """How often each 16-bit number occurs. The columns take turns among the channels."""
    n = len(channels)
    counts = np.zeros((n, 2**16), np.uint32)
    for i in range(len(groups)):
        ms.prefetch(groups, i + 128)
        for place in range(_GROUP * n):
            counts[place % n, groups[i, place]] += 1
    return counts


def counting(mapper: Any, keys_per_channel: int, split: Any = None) -> ms.Skeleton:
    def as_array(parts: list[Any]) -> NDArray[np.int64]:
        result, channels = parts
        keys, values = result.columns()
        counts = np.zeros((channels * keys_per_channel, *values.shape[1:]), np.int64)
        counts[keys.astype(np.int64)] = values
        return counts.reshape(channels, -1)

    count = ms.MapReduce(mapper, "sum", split=split, keys=range(_MOST_CHANNELS * keys_per_channel))
    return ms.Fork(lambda pixels: (with_channels(pixels), pixels.T), [count, len], as_array)


def with_channels(pixels: Pixels) -> tuple[Pixels, ms.Shared]:
    """A tuple's length is part of its type, so the compiler unrolls a loop over the channels."""
    return pixels, ms.Shared(tuple(range(pixels.shape[1])))


def split_blocks(image: tuple[Pixels, ms.Shared]) -> Iterator[tuple[Pixels, Pixels, ms.Shared]]:
    """Each block as rows of 16-bit numbers; and its last pixels, if they do not fill a row."""
    pixels, channels = image
    group, width = 2 * _GROUP // pixels.itemsize, pixels.shape[1]
    for rows in bands_to_copy(pixels):
        block = pixels[rows]
        whole = len(block) // group * group
        numbers = block[:whole].ravel().view("<u2" if is_8_bit(pixels) else np.uint16)
        yield numbers.reshape(-1, _GROUP * width), block[whole:], channels


def as_pixels(image: Any) -> Pixels:
    if np.ma.is_masked(image):
        raise ValueError("An image must have no masked values. Drop or fill them first")
    image = image if is_lazy(image) else np.asarray(image)
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or not 1 <= channels <= _MOST_CHANNELS:
        raise ValueError(f"An image is height x width, with up to 4 channels, not {image.shape}")
    if image.dtype.kind not in "bu" or image.itemsize > 2:
        raise ValueError(f"histogram needs uint8 or uint16 levels, not {image.dtype}")
    levels = np.uint8 if image.itemsize == 1 else np.uint16
    image = image.astype(levels) if is_lazy(image) else np.ascontiguousarray(image, levels)
    pixels: Pixels = image.reshape(-1, channels)
    return pixels


def is_lazy(image: Any) -> bool:
    """A Dask array is left for MapReduce to take block by block."""
    return hasattr(image, "to_delayed")


def is_8_bit(pixels: Pixels) -> bool:
    return pixels.itemsize == 1


def is_large(pixels: Pixels) -> bool:
    return pixels.nbytes >= _LARGE_BYTES and not is_lazy(pixels)
