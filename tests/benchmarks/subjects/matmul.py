"""The matrix product against NumPy, which has BLAS for floats and a plain loop for integers."""

from functools import partial

import numpy as np

import mrskel as ms
from tests.benchmarks.contest import Contender, compare, identical


def main():
    contest((1000, 1000, 1000), np.int64, target=20, rounds=5)
    contest((2000, 2000, 2000), np.float64, target=0.9, rounds=21)


def contest(shape, dtype, target, rounds):
    a, b = ms.generate.matrices(*shape, dtype=dtype)
    compare(
        f"Product, {' x '.join(map(str, shape))}, {dtype.__name__}",
        a @ b,
        ours=[Contender("mrskel", partial(ms.apps.matmul().run, (a, b)))],
        peers=[Contender("NumPy", partial(np.matmul, a, b))],
        target=target,
        extras=[tuned_numpy(a, b)] if a.dtype.kind == "i" else [],
        same=np.allclose if a.dtype.kind == "f" else identical,
        rounds=rounds,
    )


def tuned_numpy(a, b):
    """Another input, on which its loop is faster: narrow numbers, and b stored by columns."""
    run = partial(np.matmul, a.astype(np.int32), np.asfortranarray(b, np.int32))
    return Contender("NumPy", run, setting="int32, b by columns")
