import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

import mrskel as ms
from mrskel.apps import matmul

LEAST, MOST = -(2**63), 2**63 - 1

pytestmark = pytest.mark.parametrize("grain", ["block", "cell"])


def assert_exact(grain, a, b, **options):
    wanted = np.asarray(a).astype(object) @ np.asarray(b).astype(object)
    if all(LEAST <= each <= MOST for each in wanted.flat):
        product = matmul(grain).run((a, b), **options)
        np.testing.assert_array_equal(product, wanted.astype(np.int64), strict=True)
    else:
        with pytest.raises(OverflowError, match="does not fit int64"):
            matmul(grain).run((a, b), **options)


def test_every_store(grain, general_store):
    a, b = ms.generate.matrices(37, 20, 29)
    assert_exact(grain, a * 1000, b - 50, workers=3, chunks=5, **general_store)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", [(301, 200, 150), (1, 5000, 1), (500, 1, 3)])
def test_floats(grain, dtype, shape):
    a, b = ms.generate.matrices(*shape, dtype=dtype)
    before = a.copy(), b.copy()
    product = matmul(grain).run((a, b), workers=3)
    np.testing.assert_allclose(product, a @ b, rtol=100 * np.finfo(dtype).eps, strict=True)
    assert all(map(np.array_equal, (a, b), before, strict=True))


def test_nan_and_infinity_spread_as_in_numpy(grain):
    product = matmul(grain).run(([[np.inf, 1], [np.nan, 1], [1, 1]], [[2], [3]]))
    np.testing.assert_array_equal(product, [[np.inf], [np.nan], [5]])


@pytest.mark.parametrize("dtype", [np.int64, np.float64])
@pytest.mark.parametrize("shape", [(0, 3, 2), (2, 0, 3), (2, 3, 0)])
def test_empty_matrices(grain, dtype, shape):
    a, b = ms.generate.matrices(*shape, dtype=dtype)
    np.testing.assert_array_equal(matmul(grain).run((a, b)), a @ b, strict=True)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, ">i4", np.uint64])
def test_narrow_strided_and_transposed_integers(grain, dtype):
    a, b = (each.astype(dtype) for each in ms.generate.matrices(40))
    assert_exact(grain, a[::2], b.T)


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ([2**12, 1], [2**12, 1]),  # just past what float32 holds,
        ([2**27, 1], [2**26, 1]),  # and float64
        ([MOST], [1]),
        ([MOST, 1], [1, 1]),
        ([LEAST], [1]),
        ([LEAST], [-1]),
        ([LEAST, 1], [1, -1]),
        ([LEAST], [0]),
        ([2**32], [2**32]),  # wraps round to 0
        ([MOST, MOST, 7], [MOST, -MOST, 1]),  # vast terms that cancel
        (np.array([2**64 - 1, 2**63], np.uint64), [1, -1]),
        ([2**25 - 1] * 8191, [2**25 - 1] * 8191),
    ],
)
def test_integers_at_the_limits(grain, row, column):
    assert_exact(grain, np.array([row]), np.array([column]).T)


@settings(max_examples=60)
@given(st.integers(0, 63), st.integers(-8, 2), st.integers(1, 40), st.integers(0, 99))
def test_integers_of_any_size(grain, bits, excess, inner, seed):
    random, other_bits = np.random.default_rng(seed), min(max(63 - bits + excess, 0), 63)
    a = random.integers(-(2**bits), 2**bits, (3, inner))
    assert_exact(grain, a, random.integers(-(2**other_bits), 2**other_bits, (inner, 2)))


def test_only_the_fine_grain_emits_a_pair_for_each_cell(grain):
    counters = matmul(grain).trace(ms.generate.matrices(5, 6, 7)).counters
    assert counters["pairs"] == counters["distinct_keys"] == (35 if grain == "cell" else 0)


def test_blas_gets_its_threads_back(grain):
    pair = ms.generate.matrices(300, dtype=float)
    before = {each["filepath"]: each["num_threads"] for each in threadpool_info()}
    for _ in range(5):
        matmul(grain).run(pair, workers=3)
    after = {each["filepath"]: each["num_threads"] for each in threadpool_info()}
    assert before.items() <= after.items()


@pytest.mark.parametrize(
    ("pair", "error", "message"),
    [
        (np.eye(2), TypeError, "pair of matrices"),
        ((np.eye(2), np.eye(3)), ValueError, "2 is not 3"),
        ((np.eye(2), np.ones(2)), ValueError, "second matrix must have rows and columns"),
        ((1j * np.eye(2), np.eye(2)), ValueError, "first matrix must hold real numbers"),
    ],
)
def test_bad_input(grain, pair, error, message):
    with pytest.raises(error, match=message):
        matmul(grain).run(pair)


def test_without_jit(grain, without_jit):
    a, b = ms.generate.matrices(9, 8, 7)
    assert_exact(grain, a, b, chunks=3)
    assert_exact(grain, a << 30, b << 15, chunks=3)


@pytest.mark.parametrize("shape", [(3, 200_000, 2), (150_000, 4, 3), (700, 3, 900)])
def test_thin_matrices_in_several_pieces(grain, shape):
    a, b = ms.generate.matrices(*shape)
    a[-1, -1] = -(2**30) - 1  # only the last band shows that float32 will not do
    np.testing.assert_array_equal(matmul(grain).run((a, b), workers=6), a @ b, strict=True)


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(
    ("last", "factor"), [(-99, 99), (2**31 - 1, 2**22 + 1), (2**31, 1), (2**32 + 1, 1), (LEAST, 1)]
)
def test_many_rows_whose_last_may_be_too_large_for_one_pass(grain, columns, last, factor):
    a, b = ms.generate.matrices(4001, 131, columns)
    a[-1], a[-1, -1], b[-1] = 0, last, factor
    np.testing.assert_array_equal(matmul(grain).run((a, b), workers=3), a @ b, strict=True)
