"""Sums and running sums, against NumPy's ufuncs and Python's own folds."""

from functools import partial, reduce
from itertools import accumulate

import numpy as np

import mrskel as ms
from tests.benchmarks.contest import Contender, compare


def add(a, b):
    return a + b


def main():
    x = np.random.default_rng(0).random(20_000_000)
    numbers = x[:1_000_000].tolist()
    contest(ms.Reduce, x, "np.add.reduce", np.add.reduce)
    contest(ms.Scan, x, "np.add.accumulate", np.add.accumulate)
    contest(ms.Reduce, numbers, "functools.reduce", partial(reduce, add))
    contest(ms.Scan, numbers, "itertools.accumulate", lambda items: list(accumulate(items, add)))


def contest(skeleton, x, name, peer):
    ops = {"compiled op": ms.jit(add), "np.add": np.add}
    compare(
        f"{skeleton.__name__} of {len(x):,} floats ({type(x).__name__})",
        peer(x),
        ours=[Contender(label, partial(skeleton(op).run, x)) for label, op in ops.items()],
        peers=[Contender(name, partial(peer, x))],
        target=2,
        same=np.allclose,
        rounds=7,
    )
