"""How many pixels have each level of each colour."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrskel as ms
from mrskel.apps.common import bands_to_copy, beside, checked_grain

type Pixels = NDArray[Any]  # a row for each pixel, a column for each channel

_MOST_CHANNELS = 4
_LARGE_BYTES = 2**22
_GROUP = 12  # numbers in a row, which the compiler unrolls. Every count of channels divides it
_AHEAD = 256  # rows
_SAMPLE = 256  # pixels
_NOISY_STEP = 48  # levels from one pixel to the next: about 5 in a photograph, and 85 in noise


def histogram(grain: str = "block") -> ms.Skeleton:
    """An 8-bit or 16-bit image -> an array of counts, channels x levels.

    `grain="pixel"` emits a pair for each channel of each pixel, as the thesis does.
    `"block"` does so too, but in a large image it counts whole blocks before it emits.

    >>> counts = histogram().run(np.array([[0, 2], [2, 2]], np.uint8))
    >>> counts.shape, counts[0, :3].tolist()
    ((1, 256), [1, 0, 3])
    """
    by_pixels = ms.If(is_8_bit, counting(count_pixels, 2**8), counting(count_pixels, 2**16))
    if checked_grain(grain, "pixel") == "pixel":
        return ms.Pipe(as_pixels, by_pixels)
    bytewise = counting(count_bytes, 2**8, in_blocks(np.uint8))
    pairwise = counting(count_pairs_of_bytes, 2**8, in_blocks("<u2"))
    deep = counting(count_16_bits, 2**8, in_blocks(np.uint16))
    by_blocks = ms.If(is_8_bit, ms.If(is_noisy, bytewise, pairwise), deep)
    return ms.Pipe(as_pixels, ms.If(is_large, by_blocks, by_pixels))


@ms.jit
def count_pixels(pixels: Pixels, channels: tuple[int, ...], emit: ms.Emit) -> None:
    levels = np.iinfo(pixels.dtype).max + 1
    for i in range(len(pixels)):
        for channel in range(len(channels)):
            emit(channel * levels + int(pixels[i, channel]), 1)


@ms.jit
def count_bytes(groups: Pixels, rest: Pixels, channels: tuple[int, ...], emit: ms.Emit) -> None:
    for key, count in enumerate(tally(groups, channels, 2**8).ravel()):
        emit(key, count)
    count_pixels(rest, channels, emit)


@ms.jit
def count_pairs_of_bytes(
    groups: Pixels, rest: Pixels, channels: tuple[int, ...], emit: ms.Emit
) -> None:
    """A core adds to about one counter in a cycle, so each addition counts two bytes."""
    n, counts = len(channels), tally(groups, channels, 2**16).reshape(-1, 256, 256)
    for place in range(n):
        firsts = np.zeros(256, np.uint32)
        for second in range(256):
            total = 0
            for first in range(256):
                count = counts[place, second, first]
                firsts[first] += count
                total += count
            emit((2 * place + 1) % n * 256 + second, total)
        for first in range(256):
            emit(2 * place % n * 256 + first, firsts[first])
    count_pixels(rest, channels, emit)


@ms.jit
def count_16_bits(groups: Pixels, rest: Pixels, channels: tuple[int, ...], emit: ms.Emit) -> None:
    """A value is the counts of 256 neighbouring levels, so that there are few pairs."""
    counts = tally(groups, channels, 2**16)
    for i in range(len(rest)):
        for channel in range(len(channels)):
            counts[channel, rest[i, channel]] += 1
    rows = counts.reshape(-1, 256)
    for key in range(len(rows)):
        emit(key, rows[key])


def tally(groups: Pixels, channels: tuple[int, ...], levels: int) -> NDArray[np.uint32]:
    """How often each number occurs. The columns take turns among the channels."""
    n = len(channels)
    counts = np.zeros((n, levels), np.uint32)
    groups = groups.reshape(len(groups), _GROUP)  # a known width needs no bounds checks
    for i in range(len(groups)):
        ms.prefetch(groups, i + _AHEAD)
        for place in range(_GROUP):
            counts[place % n, groups[i, place]] += 1
    return counts


def counting(mapper: Any, keys_per_channel: int, split: Any = None) -> ms.Skeleton:
    def as_array(pixels: Pixels, result: ms.Result) -> NDArray[np.int64]:
        (keys, values), channels = result.columns(), pixels.shape[1]
        counts = np.zeros((channels * keys_per_channel, *values.shape[1:]), np.int64)
        counts[keys.astype(np.int64)] = values
        return counts.reshape(channels, -1)

    count = ms.MapReduce(mapper, "sum", split=split, keys=range(_MOST_CHANNELS * keys_per_channel))
    return beside(ms.Pipe(with_channels, count), as_array)


def with_channels(pixels: Pixels) -> tuple[Pixels, ms.Shared]:
    """A tuple's length is part of its type, so the compiler unrolls a loop over the channels."""
    return pixels, ms.Shared(tuple(range(pixels.shape[1])))


def in_blocks(dtype: Any) -> Callable[[Any], Iterator[Any]]:
    """Each block as rows of such numbers; and its last pixels, if they do not fill a row."""

    def split_blocks(image: tuple[Pixels, ms.Shared]) -> Iterator[Any]:
        pixels, channels = image
        group = _GROUP * np.dtype(dtype).itemsize // pixels[0].nbytes
        for rows in bands_to_copy(pixels):
            block = pixels[rows]
            whole = len(block) // group * group
            numbers = block[:whole].ravel().view(dtype)
            yield numbers.reshape(-1, _GROUP), block[whole:], channels

    return split_blocks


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


def is_noisy(pixels: Pixels) -> bool:
    """Noise has every pair of bytes, and so many counters do not fit the nearest cache."""
    step = len(pixels) // _SAMPLE
    steps = np.subtract(pixels[1::step], pixels[:-1:step], dtype=np.int64)
    return bool(np.abs(steps).sum() > _NOISY_STEP * steps.size)


def is_large(pixels: Pixels) -> bool:
    return pixels.nbytes >= _LARGE_BYTES and not is_lazy(pixels)
