"""The numerical applications, with their workers in other processes."""

import numpy as np
import pytest

import mrskel as ms

POINTS = np.random.default_rng(0).normal(size=(300, 3))


@pytest.mark.parametrize("grain", ["block", "cell"])
def test_matmul(remote, grain):
    a, b = np.random.default_rng(1).integers(-(2**20), 2**20, (2, 9, 9))
    assert np.array_equal(ms.apps.matmul(grain).run((a, b), backend=remote, chunks=3), a @ b)


def test_kmeans(client):
    program = ms.apps.kmeans(3, max_iter=2)
    found, on_threads = program.run(POINTS, backend=client), program.run(POINTS)
    assert np.array_equal(found.labels, on_threads.labels)
    assert np.array_equal(found.centers, on_threads.centers)


def test_pca_and_regression():
    remote = "processes"
    assert np.allclose(ms.apps.pca().run(POINTS, backend=remote).covariance, np.cov(POINTS.T))
    fit = ms.apps.linear_regression().run(POINTS[:, :2], backend=remote)
    assert np.allclose([fit.slope, fit.intercept], np.polyfit(POINTS[:, 0], POINTS[:, 1], 1))
