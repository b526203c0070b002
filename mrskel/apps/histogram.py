"""How many pixels have each level of each colour."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import mrskel as ms

_MOST_CHANNELS = 4


def histogram() -> ms.Skeleton:
    """An 8-bit or 16-bit image -> an array of counts, channels x levels.

    >>> counts = histogram().run(np.array([[0, 2], [2, 2]], np.uint8))
    >>> counts.shape, counts[0, :3].tolist()
    ((1, 256), [1, 0, 3])
    """
    return ms.Pipe(as_pixels, ms.If(is_8_bit, counting(2**8), counting(2**16)))


def as_pixels(image: Any) -> NDArray[Any]:
    """A row for each pixel, a column for each channel."""
    image = np.asarray(image)
    channels = image.shape[2] if image.ndim == 3 else 1
    if image.ndim not in (2, 3) or not 1 <= channels <= _MOST_CHANNELS:
        raise ValueError(
            f"An image is height x width, or that x 1 to 4 channels, not {image.shape}"
        )
    if image.dtype.kind not in "bu" or image.itemsize > 2:
        raise ValueError(f"histogram needs uint8 or uint16 levels, not {image.dtype}")
    levels = np.uint8 if image.itemsize == 1 else np.uint16
    return np.ascontiguousarray(image, levels).reshape(-1, channels)


def is_8_bit(pixels: NDArray[Any]) -> bool:
    return pixels.itemsize == 1


def counting(levels: int) -> ms.Skeleton:
    def with_channels(pixels: NDArray[Any]) -> tuple[Any, ...]:
        # A tuple's length is part of its type, so the compiler unrolls the loop over it.
        return pixels, ms.Shared(tuple(range(pixels.shape[1])))

    @ms.jit
    def count_levels(pixels: NDArray[Any], channels: tuple[int, ...], emit: ms.Emit) -> None:
        for i in range(len(pixels)):
            for channel in range(len(channels)):
                emit(channel * levels + int(pixels[i, channel]), 1)

    def as_array(parts: list[Any]) -> NDArray[Any]:
        result, pixels = parts
        counts, (keys, values) = np.zeros((pixels.shape[1], levels), np.int64), result.columns()
        counts.flat[keys.astype(np.int64)] = values
        return counts

    count = ms.MapReduce(count_levels, reduce="sum", keys=range(_MOST_CHANNELS * levels))
    return ms.Fork(lambda pixels: (with_channels(pixels), pixels), [count, np.asarray], as_array)
