"""k-means against scikit-learn and faiss: equally many rounds from the same start, then labels."""

import faiss
import numpy as np
from sklearn.cluster import KMeans

import mrskel as ms
from tests.benchmarks.contest import Contender, compare
from tests.benchmarks.machine import blas_kernels

ROUNDS = 10
JOBS = [(10**6, 3, 100, 4), (200_000, 32, 64, 2)]  # points, dimensions, k, target


def main():
    print(f"BLAS: {blas_kernels()}")
    for job in JOBS:
        for dtype in (np.float64, np.float32):
            contest(*job, dtype)


def contest(count, dimensions, k, target, dtype):
    points = ms.generate.points(count, dimensions, clusters=k, spread=3, dtype=dtype)
    start = points[:k].copy()
    peers = [by_scikit_learn(points, start, algorithm) for algorithm in ("lloyd", "elkan")]
    compare(
        f"k-means, {count:,} x {dimensions}, k={k}, {dtype.__name__}, {ROUNDS} rounds",
        peers[0].read(peers[0].run()),
        ours=[by_mrskel(points, start)],
        peers=[*peers, by_faiss(points, start)] if dtype == np.float32 else peers,
        target=target,
        same=nearly_same if dtype == np.float32 else same,
        rounds=5,
    )


def by_mrskel(points, start):
    def run():
        return ms.apps.kmeans(len(start), start, max_iter=ROUNDS, tol=0).run(points)

    return Contender("mrskel", run, lambda found: (found.labels, found.inertia, found.iterations))


def by_scikit_learn(points, start, algorithm):
    def run():
        settings = {"n_init": 1, "max_iter": ROUNDS, "tol": 0, "algorithm": algorithm}
        return KMeans(len(start), init=start, **settings).fit(points)

    def read(found):
        return found.labels_, found.inertia_, found.n_iter_

    return Contender("scikit-learn", run, read, algorithm)


def by_faiss(points, start):
    def run():
        # Left to itself, faiss would train on a sample.
        k, dimensions = start.shape
        found = faiss.Kmeans(dimensions, k, niter=ROUNDS, max_points_per_centroid=len(points))
        found.train(points, init_centroids=start)
        return *found.assign(points), len(found.obj)

    return Contender("faiss", run, lambda found: (found[1], found[0].sum(dtype=float), found[2]))


def same(answer, expected, share=1.0, error=1e-9):
    labels, inertia, rounds = answer
    agreeing = np.mean(labels == expected[0])
    return rounds == ROUNDS and agreeing >= share and abs(inertia / expected[1] - 1) < error


def nearly_same(answer, expected):
    """In float32, rounding sends a few points on a border the other way, and others follow."""
    return same(answer, expected, share=0.99, error=1e-3)
