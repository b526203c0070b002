"""The classic programs against what a Python user would otherwise call."""

import inspect
from functools import partial

import mpmath
import numpy as np

import mrskel as ms
from tests.benchmarks.by_hand.classics import axes, mandelbrot_in_numpy, mandelbrot_rows, queens
from tests.benchmarks.contest import Contender, compare, identical

TARGET, ROUNDS = 2, 3


def main():
    rng = np.random.default_rng(0)
    contest("N-queens, 12", 12, ["n_queens"], {"plain Python": lambda n: queens(2**n - 1)})
    draw(side=800, max_iter=256)
    sorts = ["merge_sort", "quicksort"]
    contest("Sort, 10,000,000 floats", rng.random(10**7), sorts, {"np.sort": np.sort})
    contest(
        "Sort, a list of 500,000 floats", rng.random(500_000).tolist(), sorts, {"sorted": sorted}
    )
    words = list(map(str, rng.random(200_000)))
    contest("Sort, a list of 200,000 strings", words, sorts, {"sorted": sorted})
    multiply(ms.generate.matrices(2500, 2500, 2500, dtype=np.float64), np.allclose)
    peer = f"mpmath, {mpmath.libmp.BACKEND} integers"
    contest("Pi, 100,000 decimals", 100_000, ["pi_digits"], {peer: pi_by_mpmath})


def contest(title, x, names, peers, same=identical, **settings):
    """The first of `peers` is also the oracle."""
    programs = {name: getattr(ms.apps, name)(**settings) for name in names}
    ours = [Contender(f"mrskel {name}", partial(each.run, x)) for name, each in programs.items()]
    theirs = [Contender(name, partial(function, x)) for name, function in peers.items()]
    compare(title, theirs[0].run(), ours, theirs, TARGET, same=same, rounds=ROUNDS)


def draw(side, max_iter):
    compiled = ms.jit(mandelbrot_rows)
    peers = {
        "NumPy": partial(mandelbrot_in_numpy, max_iter=max_iter),
        "numba, a pixel at a time, one thread": lambda side: compiled(*axes(side), max_iter),
    }
    contest(
        f"Mandelbrot, {side}², {max_iter} steps", side, ["mandelbrot"], peers, max_iter=max_iter
    )


def multiply(pair, same):
    title = f"Product, {len(pair[0])}², {pair[0].dtype}"
    contest(title, pair, ["strassen"], {"NumPy": lambda pair: np.matmul(*pair)}, same)


def pi_by_mpmath(decimals):
    """Its function for pi, without the cache that would answer every call but the first."""
    bits = int(decimals * 3.33) + 100
    fixed = inspect.getclosurevars(mpmath.libmp.libelefun.pi_fixed).nonlocals["f"](bits)
    digits = mpmath.libmp.numeral(fixed * mpmath.libmp.MPZ(10) ** decimals >> bits, size=decimals)
    return f"3.{digits[1:]}"
