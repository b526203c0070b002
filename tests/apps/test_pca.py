import numpy as np
import pytest
from sklearn.decomposition import PCA

import mrskel as ms
from mrskel.apps import common, pca

POINTS = ms.generate.points(5003, dimensions=6)


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    monkeypatch.setattr(common, "_LITTLE_WORK", 2**14)


def assert_as_scikit_learn(found, points):
    wanted = PCA(svd_solver="full").fit(points)
    np.testing.assert_allclose(found.mean, points.mean(axis=0))
    np.testing.assert_allclose(found.covariance, np.cov(points.T), atol=1e-12)
    np.testing.assert_allclose(found.variances, wanted.explained_variance_)
    np.testing.assert_allclose(found.components, wanted.components_, atol=1e-9)


def test_every_store_gives_the_same_bits(general_store):
    found = pca().run(POINTS, workers=3, **general_store)
    assert_as_scikit_learn(found, POINTS)
    assert np.array_equal(found.covariance, pca().run(POINTS, workers=1).covariance)


@pytest.mark.parametrize("shape", [(2, 1), (513, 2), (200, 40)])
def test_shapes(shape):
    points = ms.generate.points(*shape)
    assert_as_scikit_learn(pca().run(points), points)
    assert np.array_equal(points, ms.generate.points(*shape))


@pytest.mark.parametrize(("dtype", "offset"), [(np.float64, 2.0**40), (np.float32, 2.0**16)])
def test_a_large_offset_costs_no_digits(dtype, offset):
    points = (POINTS + offset).astype(dtype)
    wanted = np.cov(points.astype(float).T - offset)
    np.testing.assert_allclose(pca().run(points).covariance, wanted, rtol=1e-11)


def test_more_columns_than_rows():
    found = pca().run(POINTS[:3])
    rebuilt = found.components.T * found.variances @ found.components
    np.testing.assert_allclose(rebuilt, np.cov(POINTS[:3].T), atol=1e-10)
    assert found.variances.min() >= 0


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[1, 2]], "2 or more rows"),
        (np.empty((5, 0)), "a column"),
        ([[1, 2], [3, np.nan]], "Row 1 holds NaN"),
        ([[1e200], [0]], "too large"),
    ],
)
def test_bad_points(points, message):
    with pytest.raises(ValueError, match=message):
        pca().run(points)


def test_without_jit(without_jit):
    assert_as_scikit_learn(pca().run(POINTS), POINTS)


@pytest.mark.parametrize("width", [1, 10, 11])
def test_each_width_with_several_blocks_and_a_part_of_a_batch(width):
    points = np.random.default_rng(width).normal(10**6, size=(3 * 10**6 // (width + 8), width))
    found = ms.apps.pca().run(points)
    np.testing.assert_allclose(found.covariance, np.atleast_2d(np.cov(points.T)), atol=1e-9)
    points[-1, -1] = np.inf
    with pytest.raises(ValueError, match=f"Row {len(points) - 1} holds"):
        ms.apps.pca().run(points)
