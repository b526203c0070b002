"""Two workers against one: compiled muscles on threads, and plain ones on processes."""

from functools import partial

import numpy as np

import mrskel as ms
from mrskel.apps.n_queens import Board, place_a_queen
from tests.benchmarks.by_hand.classics import axes, mandelbrot_rows, queens
from tests.benchmarks.contest import Contender, compare

TARGET, ROUNDS = 1.8, 3

by_numba = ms.jit(mandelbrot_rows)


def main():
    contest("N-queens, 14, compiled", ms.apps.n_queens(), 14, 365_596, "threads")
    image = by_numba(*axes(1000), 2000)
    contest("Mandelbrot, 1000², compiled", ms.apps.mandelbrot(2000), 1000, image, "threads")

    plain_queens = ms.Map(first_rows, plain_search, sum)
    contest("N-queens, 13, plain Python", plain_queens, 13, 73_712, "processes")
    plain_image, image = ms.Map(bands, plain_band, np.concatenate), by_numba(*axes(400), 200)
    contest("Mandelbrot, 400², plain Python", plain_image, 400, image, "processes")


def contest(title, program, x, expected, backend):
    """The baseline stays in this process, so the cost of sending counts against the speedup."""
    ours = Contender(f"2 workers, {backend}", partial(program.run, x, workers=2, backend=backend))
    alone = Contender("sequential", partial(program.run, x, backend="sequential"))
    compare(title, expected, [ours], [alone], TARGET, rounds=ROUNDS)


def first_rows(n):
    return [board for above in place_a_queen(Board(2**n - 1, 2)) for board in place_a_queen(above)]


def plain_search(board):
    return queens(board.row, board.down, board.left, board.right)


def bands(side):
    xs, ys = axes(side)
    return [(xs.tolist(), rows.tolist()) for rows in np.array_split(ys, 16)]


def plain_band(band):
    return mandelbrot_rows(*band, 200)
