"""The classic programs give the same answers when their muscles run in other processes."""

import numpy as np
import pytest

import mrskel as ms

NUMBERS = np.random.default_rng(0).random(200_000)
MATRIX = np.arange(35).reshape(5, 7)
CASES = {
    "n_queens": (ms.apps.n_queens(1), 8),
    "merge_sort": (ms.apps.merge_sort(100_000), NUMBERS),
    "quicksort": (ms.apps.quicksort(120_000), NUMBERS),
    "quicksort of objects": (ms.apps.quicksort(3), list("skeletons")),
    "strassen": (ms.apps.strassen(3), (MATRIX, MATRIX.T)),
    "strassen of large integers": (ms.apps.strassen(3), (MATRIX << 45, MATRIX.T)),
    "pi_digits": (ms.apps.pi_digits(20), 1000),
    "mandelbrot": (ms.apps.mandelbrot(bands=3, interleaved=True), 20),
}


@pytest.mark.parametrize("name", CASES)
def test_processes_agree_with_one_thread(name):
    program, x = CASES[name]
    expected = program.run(x, backend="sequential")
    assert np.array_equal(program.run(x, backend="processes", workers=2), expected)
