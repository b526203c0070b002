import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrskel as ms

sides = st.integers(0, 12)


def exact(a, b):
    return (a.astype(object) @ b.astype(object)).tolist()


def count_products(trace):
    return sum(task.name == "multiply" for task in trace.tasks)


@given(sides, sides, sides, st.integers(2, 4), st.sampled_from([1, 8, 10, 22, 24, 26, 29]))
def test_integers_of_any_shape_are_exact(rows, terms, columns, cutoff, bits):
    rng = np.random.default_rng(bits)
    a, b = (rng.integers(-(2**bits), 2**bits, each) for each in ((rows, terms), (terms, columns)))
    product = ms.apps.strassen(cutoff).run((a, b))
    assert (product.dtype, product.shape) == (np.int64, (rows, columns))
    assert product.tolist() == exact(a, b)


@pytest.mark.parametrize("bits", [*range(7, 12), *range(21, 27)])
def test_sums_near_the_limits_of_floats_are_not_rounded(bits):
    a, b = np.random.default_rng(bits).integers(2**bits - 9, 2**bits, (2, 8, 8))
    assert ms.apps.strassen(2).run((a, b)).tolist() == exact(a, b)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8, bool])
def test_each_level_makes_seven_products_and_changes_no_input(dtype):
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(0, 255, shape).astype(dtype) for shape in ((29, 31), (31, 45)))
    before = a.tobytes(), b.tobytes()
    trace = ms.apps.strassen(8).trace((a, b))
    assert count_products(trace) == 49
    assert trace.result.dtype == (dtype if a.dtype.kind == "f" else np.int64)
    np.testing.assert_allclose(trace.result, a.astype(float) @ b, rtol=1e-4)
    assert (a.tobytes(), b.tobytes()) == before


def test_the_last_merge_is_shared():
    a, b = ms.generate.matrices(501, 3, 1201, dtype=float)
    trace = ms.apps.strassen(2).trace((a, b))
    assert sum(task.name == "four_quarters" for task in trace.tasks) > 1
    np.testing.assert_allclose(trace.result, a @ b, atol=1e-12)


def test_a_product_past_int64_is_refused():
    a = np.full((4, 4), 2**31)
    with pytest.raises(OverflowError, match="does not fit int64"):
        ms.apps.strassen(1).run((a, a))


@pytest.mark.filterwarnings("ignore:invalid value encountered in matmul")
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e308])
def test_an_extreme_value_spoils_no_other_cell(value):
    a, b = np.ones((4, 4)), np.full((4, 4), 0.5)
    a[0, 0] = a[2, 2] = value
    np.testing.assert_allclose(ms.apps.strassen(1).run((a, b)), (a[:, :, None] * b).sum(axis=1))


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="do not fit"):
        ms.apps.strassen().run((np.ones((2, 3)), np.ones((2, 3))))
    with pytest.raises(TypeError, match="strassen takes a pair"):
        ms.apps.strassen().run(np.ones((2, 2)))
    with pytest.raises(ValueError, match="cutoff must be at least 1"):
        ms.apps.strassen(0)
