"""Two workers against one: compiled muscles on threads, and plain ones on processes."""

from functools import partial

import numpy as np

import mrskel as ms
from mrskel.apps.n_queens import Board, place_a_queen
from tests.benchmarks.by_hand.classics import axes, mandelbrot_rows, queens
from tests.benchmarks.contest import Contender, compare

TARGET = 1.8

by_numba = ms.jit(mandelbrot_rows)


def main():
    on_threads("N-queens, 14", ms.apps.n_queens(), 14, 365_596)
    image = by_numba(*axes(600), 10_000)
    on_threads("Mandelbrot, 600², 10,000 steps", ms.apps.mandelbrot(10_000), 600, image)
    on_processes("N-queens, 13", ms.Map(first_rows, plain_search, sum), 13, 73_712)
    plain_image, image = ms.Map(bands, plain_band, np.concatenate), by_numba(*axes(400), 200)
    on_processes("Mandelbrot, 400², 200 steps", plain_image, 400, image)


def on_threads(title, program, x, expected):
    one, two = (running(program, x, workers, "threads") for workers in (1, 2))
    compare(f"{title}, compiled", expected, [two], [one], TARGET, rounds=5)


def on_processes(title, program, x, expected):
    """The baseline is the quicker of one worker here and one there, so sending is not free."""
    one, two = (running(program, x, workers, "processes") for workers in (1, 2))
    here = running(program, x, 1, "sequential")
    compare(f"{title}, plain Python", expected, [two], [here, one], TARGET, rounds=3)


def running(program, x, workers, backend):
    run = partial(program.run, x, workers=workers, backend=backend)
    return Contender(f"{backend}, workers={workers}", run)


def first_rows(n):
    return [board for above in place_a_queen(Board(2**n - 1, 2)) for board in place_a_queen(above)]


def plain_search(board):
    return queens(board.row, board.down, board.left, board.right)


def bands(side):
    xs, ys = axes(side)
    return [(xs.tolist(), rows.tolist()) for rows in np.array_split(ys, 16)]


def plain_band(band):
    return mandelbrot_rows(*band, 200)
