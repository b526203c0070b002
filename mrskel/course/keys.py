"""For the exercises whose answer is an input: an array of keys, and a program that counts them."""

from typing import Any

import numpy as np

import mrskel as ms
from mrskel.course.exercise import require
from mrskel.native import Array

_MOST_PAIRS = 10**6


@ms.jit
def _emit_each(keys: Array, emit: ms.Emit) -> None:
    for key in keys:
        emit(key, 1)


tally = ms.MapReduce(_emit_each, reduce="sum")


def as_keys(answer: Any) -> Array:
    keys = np.asarray(answer)
    require(keys.ndim == 1 and keys.dtype.kind in "iu", "Give a 1-D array of integers.")
    require(0 < len(keys) <= _MOST_PAIRS, f"Give from 1 to {_MOST_PAIRS:,} integers.")
    return keys.astype(np.int64)
