import numpy as np
import pytest

import mrskel as ms


@ms.jit
def compiled_nearest(points, centers):
    return ms.nearest(points, centers)


def assert_right(nearest, points, centers):
    labels, distances = nearest(points, centers)
    table = ((points.astype(float)[:, np.newaxis] - centers) ** 2).sum(axis=2)
    np.testing.assert_array_equal(labels, table.argmin(axis=1), strict=True)
    np.testing.assert_array_equal(distances, table.min(axis=1))


def whole_numbers(rows, columns, dtype):
    """Small, so that distances are exact and often tie."""
    return np.random.default_rng(rows).integers(0, 4, (rows, columns)).astype(dtype)


def check_shapes(dtype):
    for count in 0, 1, 63, 64, 65, 200:
        for dimensions in 0, 1, 2, 3, 7, 8, 9, 33:
            for k in 1, 3, 4, 5, 70:
                tables = (whole_numbers(rows, dimensions, dtype) for rows in (count, k))
                assert_right(ms.nearest, *tables)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_remainder_of_a_tile(dtype):
    check_shapes(dtype)


def test_a_cpu_with_narrow_vectors(start_python):
    script = "from tests.native.test_nearest import check_shapes; check_shapes('float64')"
    process = start_python(script, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert (process.communicate()[0], process.returncode) == ("", 0)


@pytest.mark.parametrize("nearest", [ms.nearest, compiled_nearest])
def test_other_types_and_layouts(nearest):
    points, centers = whole_numbers(100, 18, np.uint8), whole_numbers(6, 9, np.float32)
    assert_right(nearest, points[:, ::2], centers)
    assert nearest(points[:, ::2], centers)[1].dtype == np.float64
    assert nearest(centers, centers)[1].dtype == np.float32


def test_float32_far_from_zero():
    assert_right(ms.nearest, *(whole_numbers(rows, 3, np.float32) + 10**6 for rows in (99, 5)))


def test_nan_is_near_nothing():
    labels, distances = ms.nearest([[np.nan], [2]], [[np.nan], [0]])
    assert (labels.tolist(), distances.tolist()) == ([0, 1], [np.inf, 4])


@pytest.mark.parametrize("nearest", [ms.nearest, compiled_nearest])
@pytest.mark.parametrize("shape", [(0, 2), (3, 1), (3, 3)])
def test_wrong_shapes(nearest, shape):
    with pytest.raises(ValueError, match="equally many columns, and at least one centre"):
        nearest(np.ones((5, 2), np.float32), np.ones(shape, np.float32))


def test_one_point_is_not_a_table():
    with pytest.raises(ValueError, match="two tables"):
        ms.nearest(np.ones(2), np.ones((3, 2)))
    with pytest.raises(ms.CompileError, match="nearest"):
        compiled_nearest(np.ones(2), np.ones((3, 2)))
