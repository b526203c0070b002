"""Inputs of any size for the applications. The same arguments always give the same input.

>>> points(100, dimensions=3).shape
(100, 3)
"""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mrskel.inputs import Text
from mrskel.runtime.options import checked_integer
from mrskel.runtime.sizes import default_heap

__all__ = [
    "documents",
    "image",
    "keys",
    "matrices",
    "points",
    "samples",
    "text",
]

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS_PER_LINE = 12
_ODD_STRIDE = np.uint64(0x9E3779B97F4A7C15)


def keys(
    count: int, distinct: int = 1000, skew: float = 0.0, *, scattered: bool = False, seed: int = 0
) -> NDArray[np.int64]:
    """`count` keys in random order, of which exactly `distinct` differ, if `count` allows.

    They come from `range(distinct)`, or from all of int64 if `scattered`. Each occurs once, and
    the rest follow Zipf's law: key r has weight 1 / (r + 1) ** skew, so 0 is even and 1 is prose.

    >>> np.bincount(keys(11_000, distinct=3, skew=1)).round(-3).tolist()
    [6000, 3000, 2000]
    """
    _check_sizes(0, count=count)
    _check_sizes(1, distinct=distinct)
    _check_amounts(skew=skew)
    random, distinct = _random(seed), min(distinct, count)
    if count == 0:
        return np.empty(0, np.int64)
    _check_room((8, count), (40, distinct))
    weights = np.arange(1.0, distinct + 1) ** -float(skew)
    repeats = 1 + random.multinomial(count - distinct, weights / weights.sum())
    names = np.arange(distinct, dtype=np.int64)
    drawn = np.repeat(scatter(names) if scattered else names, repeats)
    random.shuffle(drawn)
    return drawn


def text(words: int, distinct: int = 10_000, skew: float = 1.0, *, seed: int = 0) -> Text:
    """One document of made-up words, drawn as `keys` are. The commonest are "ba", "be", "bi"...

    >>> str(text(5, distinct=1))
    'ba ba ba ba ba\\n'
    """
    return documents(1, words, distinct, skew, seed=seed)


def documents(
    count: int, words: int = 1000, distinct: int = 10_000, skew: float = 1.0, *, seed: int = 0
) -> Text:
    """`count` documents of `words` words each, which share a vocabulary of `distinct` words.

    >>> documents(3, words=2, distinct=1).documents
    ('ba ba\\n', 'ba ba\\n', 'ba ba\\n')
    """
    _check_sizes(0, count=count, words=words)
    _check_room((16, count, words), (24, words), (100, count))
    ranks = keys(count * words, distinct, skew, seed=seed).reshape(count, words)
    spellings = _spellings(min(distinct, ranks.size))
    return Text(_written(spellings.take(each, axis=0)) for each in ranks)


def scatter(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """The numbers, spread over all of int64. Equal ones stay equal, and no others become so.

    >>> len(set(scatter(np.array([0, 1, 1]))))
    2
    """
    bits = numbers.view(np.uint64)
    for _ in range(2):  # Each step can be undone, so numbers that differ stay different.
        bits = (bits + np.uint64(1)) * _ODD_STRIDE
        bits ^= bits >> np.uint64(32)
    return bits.view(np.int64)


def spelt(ranks: NDArray[np.int64]) -> Text:
    """One document with a made-up word for each number of 0 or more.

    >>> str(spelt(np.array([0, 2, 0])))
    'ba bi ba\\n'
    """
    return Text(_written(_spellings(int(ranks.max(initial=-1)) + 1).take(ranks, axis=0)))


def image(height: int, width: int, channels: int = 3, *, seed: int = 0) -> NDArray[np.uint8]:
    """Smooth waves with some grain, so that neighbours are alike, as in a photograph.

    >>> image(4, 6).shape
    (4, 6, 3)
    """
    _check_sizes(0, height=height, width=width)
    _check_sizes(1, channels=channels)
    _check_room((height, width, channels), (32, height, channels), (32, width, channels))
    random = _random(seed)
    pixels: NDArray[np.uint8] = random.integers(0, 16, (height, width, channels), np.uint8)
    pixels += _waves(width, channels, random)
    pixels += _waves(height, channels, random)[:, np.newaxis]
    return pixels


def points(
    count: int,
    dimensions: int = 2,
    clusters: int = 8,
    spread: float = 1.0,
    *,
    dtype: DTypeLike = np.float64,
    seed: int = 0,
) -> NDArray[Any]:
    """Round clouds, with standard deviation `spread`, about random centres between -10 and 10.

    >>> points(100, dimensions=3).shape
    (100, 3)
    """
    _check_sizes(0, count=count)
    _check_sizes(1, dimensions=dimensions, clusters=clusters)
    _check_amounts(spread=spread)
    _check_room((16, count, dimensions), (8, count), (8, clusters, dimensions))
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    random = _random(seed)
    centers = random.uniform(-10, 10, (clusters, dimensions))
    cloud = random.normal(0, spread, (count, dimensions))
    cloud += centers.take(random.integers(clusters, size=count), axis=0)
    return cloud.astype(dtype, copy=False)


def matrices(
    rows: int,
    inner: int | None = None,
    columns: int | None = None,
    *,
    dtype: DTypeLike = np.int64,
    seed: int = 0,
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Two matrices to multiply, square unless told: integers from 0 to 99, or floats from 0 to 1.

    >>> [each.shape for each in matrices(2, 3, 4)]
    [(2, 3), (3, 4)]
    """
    inner, columns = rows if inner is None else inner, rows if columns is None else columns
    _check_sizes(0, rows=rows, inner=inner, columns=columns)
    _check_room((12, rows, inner), (12, inner, columns))
    random, kind = _random(seed), np.dtype(dtype).kind
    if kind not in "iuf":
        raise ValueError(f"dtype must be a type of integer or float, not {np.dtype(dtype)}")

    def matrix(*shape: int) -> NDArray[Any]:
        items = random.random(shape) if kind == "f" else random.integers(100, size=shape)
        return items.astype(dtype, copy=False)

    return matrix(rows, inner), matrix(inner, columns)


def samples(
    count: int, slope: Any = 2.0, intercept: float = 1.0, noise: float = 1.0, *, seed: int = 0
) -> NDArray[np.float64]:
    """Rows of x, from 0 to 10, then y = slope · x + intercept + noise. Each slope gets an x.

    >>> samples(100, slope=[2, -1]).shape
    (100, 3)
    """
    _check_sizes(0, count=count)
    _check_amounts(noise=noise)
    random, slopes = _random(seed), np.asarray(slope, float).ravel()
    _check_room((16, count, len(slopes) + 1))
    table = random.uniform(0, 10, (count, len(slopes) + 1))
    table[:, -1] = (table[:, :-1] * slopes).sum(axis=1) + random.normal(intercept, noise, count)
    return table


def _random(seed: int) -> np.random.Generator:
    return np.random.default_rng(checked_integer("seed", seed, least=0))


def _check_sizes(least: int, **sizes: int) -> None:
    for name, size in sizes.items():
        checked_integer(name, size, least)


def _check_room(*products: tuple[int, ...]) -> None:
    """Each tuple multiplies to the bytes of an array. Linux would grant too many, then kill us."""
    needed, free = sum(math.prod(map(int, each)) for each in products), 2 * default_heap()
    if needed > free:
        raise ValueError(
            f"Making this input would take about {needed // 10**6:,} MB, but only "
            f"{free // 10**6:,} MB of memory are free. Ask for a smaller one"
        )


def _check_amounts(**amounts: float) -> None:
    for name, amount in amounts.items():
        if not (isinstance(amount, int | float | np.number) and 0 <= amount < np.inf):
            raise ValueError(f"{name} must be a number of 0 or more, not {amount!r}")


def _spellings(count: int) -> NDArray[np.uint8]:
    """A row of letters for each word, shortest first, padded with zeros and ending in a space."""
    _check_room((48, count))
    letters = np.array([[0, 0], *(list(each.encode()) for each in _SYLLABLES)], np.uint8)
    left, columns = np.arange(1, count + 1), []
    while left.any():
        columns.append(letters[np.where(left > 0, (left - 1) % len(_SYLLABLES) + 1, 0)])
        left = np.maximum(left - 1, 0) // len(_SYLLABLES)
    return np.hstack([*columns, np.full((count, 1), ord(" "), np.uint8)])


def _written(words: NDArray[np.uint8]) -> str:
    words[_WORDS_PER_LINE - 1 :: _WORDS_PER_LINE, -1] = words[-1:, -1] = ord("\n")
    return words.tobytes().translate(None, b"\0").decode()


def _waves(length: int, channels: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """Levels from 0 to 120: two of these and the grain fill a byte."""
    turns, phases = random.uniform(1, 3, channels), random.random(channels)
    angles = 2 * np.pi * (np.outer(np.linspace(0, 1, length), turns) + phases)
    levels: NDArray[np.uint8] = np.rint(60 + 60 * np.sin(angles)).astype(np.uint8)
    return levels
