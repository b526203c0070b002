"""How many pixels have each level of each colour."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import mrskel as ms

Pixels: TypeAlias = NDArray[Any]  # a row for each pixel, a column for each channel

_MOST_CHANNELS = 4
_LARGE_BYTES, _BLOCK_BYTES = 2**25, 6_000_000


def histogram(grain: str = "block") -> ms.Skeleton:
    """An 8-bit or 16-bit image -> an array of counts, channels x levels.

    `grain="pixel"` emits a pair for each channel of each pixel, as the thesis does.
    `"block"` does so too, but in a large 8-bit image it counts whole blocks before it emits.

    >>> counts = histogram().run(np.array([[0, 2], [2, 2]], np.uint8))
    >>> counts.shape, counts[0, :3].tolist()
    ((1, 256), [1, 0, 3])
    """
    if grain not in ("block", "pixel"):
        raise ValueError(f"grain must be 'block' or 'pixel', not {grain!r}")
    eight_bit = counting(count_pixels, 2**8)
    if grain == "block":
        eight_bit = ms.If(is_large, counting(count_block, 2**8, split_blocks), eight_bit)
    return ms.Pipe(as_pixels, ms.If(is_8_bit, eight_bit, counting(count_pixels, 2**16)))


@ms.jit
def count_pixels(pixels: Pixels, channels: tuple[int, ...], emit: ms.Emit) -> None:
    levels = np.iinfo(pixels.dtype).max + 1
    for i in range(len(pixels)):
        for channel in range(len(channels)):
            emit(channel * levels + int(pixels[i, channel]), 1)


@ms.jit
def count_block(twins: Pixels, rest: Pixels, channels: tuple[int, ...], emit: ms.Emit) -> None:
    """A core adds to about one counter in a cycle, so each addition counts two bytes."""
    n = len(channels)
    counts = np.zeros((n, 2**16), np.uint32)
    for i in range(len(twins)):
        ms.prefetch(twins, i + 512)
        for place in range(n):
            counts[place, twins[i, place]] += 1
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


def counting(mapper: Any, levels: int, split: Any = None) -> ms.Skeleton:
    def as_array(parts: list[Any]) -> NDArray[np.int64]:
        result, channels = parts
        counts, (keys, values) = np.zeros((channels, levels), np.int64), result.columns()
        counts.flat[keys.astype(np.int64)] = values
        return counts

    count = ms.MapReduce(mapper, "sum", split=split, keys=range(_MOST_CHANNELS * levels))
    return ms.Fork(lambda pixels: (with_channels(pixels), pixels.T), [count, len], as_array)


def with_channels(pixels: Pixels) -> tuple[Pixels, ms.Shared]:
    """A tuple's length is part of its type, so the compiler unrolls a loop over the channels."""
    return pixels, ms.Shared(tuple(range(pixels.shape[1])))


def split_blocks(image: tuple[Pixels, ms.Shared]) -> Iterator[tuple[Pixels, Pixels, ms.Shared]]:
    """Each block as 16-bit numbers, with two pixels to a row; and its odd pixel, if it has one."""
    pixels, channels = image
    for block in np.array_split(pixels, pixels.nbytes // _BLOCK_BYTES):
        even = len(block) // 2 * 2
        yield block[:even].ravel().view("<u2").reshape(even // 2, -1), block[even:], channels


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
