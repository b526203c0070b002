"""The classic problems as a Python user would write them, with no skeleton."""

import numpy as np


def queens(row, down=0, left=0, right=0):
    """Backtracking on bits. `row` has one for each column."""
    if down == row:
        return 1
    count, free = 0, row & ~(down | left | right)
    while free:
        queen = free & -free
        free ^= queen
        count += queens(row, down | queen, (left | queen) << 1, (right | queen) >> 1)
    return count


def axes(side):
    return np.linspace(-2, 1, side), np.linspace(1.5, -1.5, side)


def mandelbrot_in_numpy(side, max_iter):
    """Escaped pixels are dropped from the arrays, which is far quicker than masking them."""
    x, y = (each.ravel() for each in np.meshgrid(*axes(side)))
    counts, pixels = np.full(side * side, max_iter), np.arange(side * side)
    a, b = x, y
    for step in range(1, max_iter):
        aa, bb = a * a, b * b
        escaped = aa + bb > 4
        a, b = aa - bb + x, 2 * a * b + y
        if escaped.any():
            counts[pixels[escaped]] = step
            inside = ~escaped
            a, b, x, y, pixels = a[inside], b[inside], x[inside], y[inside], pixels[inside]
    return counts.reshape(side, side)


def mandelbrot_rows(xs, ys, max_iter):
    """A pixel at a time: for plain Python, or for numba."""
    counts = np.empty((len(ys), len(xs)), np.int32)
    for i, y in enumerate(ys):
        for j, x in enumerate(xs):
            a, b, steps = 0.0, 0.0, 0
            while steps < max_iter and a * a + b * b <= 4:
                a, b, steps = a * a - b * b + x, 2 * a * b + y, steps + 1
            counts[i, j] = steps
    return counts
