"""A 3 x 3 mean against SciPy's `convolve`, written in three ways."""

from functools import partial

import numpy as np
from scipy import ndimage

import mrskel as ms
from tests.benchmarks.contest import Contender, compare

KERNEL = np.full((3, 3), 1 / 9)


def nine_terms(w):
    above, below = w[0, 0] + w[0, 1] + w[0, 2], w[2, 0] + w[2, 1] + w[2, 2]
    return (above + w[1, 0] + w[1, 1] + w[1, 2] + below) / 9


MEANS = {
    "w.mean()": lambda w: w.mean(),
    "nine terms": nine_terms,
    "(w * KERNEL).sum()": lambda w: (w * KERNEL).sum(),
}


def main():
    for dtype in (np.float64, np.float32):
        for side in (300, 1000, 3000):
            contest(np.random.default_rng(0).random((side, side), dtype))


def contest(x):
    convolve = partial(ndimage.convolve, x, KERNEL, mode="nearest")
    stencils = {name: ms.Stencil(ms.jit(f)) for name, f in MEANS.items()}
    compare(
        f"Mean of 3 x 3, {len(x)} x {len(x)}, {x.dtype}",
        convolve(),
        ours=[Contender(name, partial(each.run, x)) for name, each in stencils.items()],
        peers=[Contender("scipy.ndimage.convolve", convolve)],
        target=2,
        same=np.allclose,
    )
