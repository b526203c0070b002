"""Images, points and matrices of shapes that nothing was tuned on, each against its usual tool."""

from functools import partial

import cv2
import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import mrskel as ms
from tests.benchmarks.contest import Contender, compare, identical
from tests.benchmarks.subjects import kmeans

LARGE_BYTES = 10**7


def main():
    for part in clusterings, histograms, products, fits:
        part()


def histograms():
    for side in (32, 3300, 10_000):
        histogram("grey", ms.generate.image(1100, 1100, 1)[..., 0], side)
    grain = np.random.default_rng(0).integers(256, size=(1100, 1100, 3), dtype=np.uint16)
    deep = ms.generate.image(1100, 1100).astype(np.uint16) << 8 | grain
    histogram("16-bit grey", deep[..., 0], 3300)
    histogram("16-bit colour", deep, 2200)


def clusterings():
    for count, dimensions, k in (700_000, 2, 12), (150_000, 10, 20), (20_000, 128, 30):
        from_given_centers(count, dimensions, k)
    with_seeding(150, 4, 3)
    with_seeding(150_000, 10, 20)


def products():
    for dtype in np.float64, np.int64:
        for shape in (8, 8, 8), (300_000, 6, 5), (1500, 4, 1500), (7, 300_000, 7), (2000, 2000, 1):
            product(shape, dtype)


def fits():
    for count, dimensions in (150, 4), (600_000, 3), (8000, 300):
        pca(count, dimensions)
    for count, columns in (64, 1), (700_000, 1), (7_000_000, 1), (100_000, 20):
        regression(count, columns)


def race(title, ours, peers, size, same=np.allclose):
    """The first of `peers` is also the oracle."""
    target = 2 if size >= LARGE_BYTES else 1
    expected = peers[0].read(peers[0].run())
    compare(title, expected, [ours], peers, target, same=same, rounds=5)


def histogram(kind, tile, side):
    copies = -(-side // len(tile))
    image = np.tile(np.atleast_3d(tile), (copies, copies, 1))[:side, :side].copy()
    levels, channels = 256**image.itemsize, range(image.shape[2])

    def by_opencv():
        return [cv2.calcHist([image], [c], None, [levels], [0, levels]).ravel() for c in channels]

    ours = Contender("mrskel", partial(ms.apps.histogram().run, image))
    peers = [Contender("OpenCV", by_opencv, np.array)]
    race(f"Histogram, {kind}, {side}²", ours, peers, image.nbytes, identical)


def from_given_centers(count, dimensions, k):
    points = ms.generate.points(count, dimensions, clusters=k // 2, spread=4, seed=5)
    start = points[:k].copy()
    peers = [kmeans.by_scikit_learn(points, start, "lloyd")]
    title = f"k-means, {count:,} x {dimensions}, k={k}, {kmeans.ROUNDS} rounds"
    race(title, kmeans.by_mrskel(points, start), peers, points.nbytes, kmeans.same)


def with_seeding(count, dimensions, k):
    """The two start from different centres, so they need only end about as well."""
    points = ms.generate.points(count, dimensions, clusters=k, seed=5)
    ours = Contender("mrskel", lambda: ms.apps.kmeans(k).run(points).inertia)
    peer = Contender("scikit-learn", lambda: KMeans(k, random_state=0).fit(points).inertia_)
    title = f"k-means with its seeding, {count:,} x {dimensions}, k={k}"
    race(title, ours, [peer], points.nbytes, lambda inertia, theirs: inertia < 1.05 * theirs)


def product(shape, dtype):
    a, b = ms.generate.matrices(*shape, dtype=dtype, seed=5)
    ours = Contender("mrskel", partial(ms.apps.matmul().run, (a, b)))
    title = f"Product, {' x '.join(map(str, shape))}, {dtype.__name__}"
    same = np.allclose if a.dtype.kind == "f" else identical
    peers = [Contender("NumPy", partial(np.matmul, a, b))]
    race(title, ours, peers, a.nbytes + b.nbytes, same)


def pca(count, dimensions):
    points = ms.generate.points(count, dimensions, seed=5)
    ours = Contender("mrskel", lambda: ms.apps.pca().run(points).variances)
    peer = Contender("scikit-learn", lambda: PCA().fit(points).explained_variance_)
    race(f"PCA, {count:,} x {dimensions}", ours, [peer], points.nbytes)


def regression(count, columns):
    table = ms.generate.samples(count, slope=list(range(1, columns + 1)), seed=5)
    x, y = table[:, :-1].copy(), table[:, -1].copy()

    def by_normal_equations():
        """Quicker than `lstsq`, `polyfit`, scikit-learn and SciPy's `linregress`."""
        centred = x - x.mean(axis=0)
        return np.linalg.solve(centred.T @ centred, centred.T @ y)

    ours = Contender("mrskel", lambda: ms.apps.linear_regression().run((x, y)).slope)
    peers = [Contender("NumPy", by_normal_equations)]
    race(f"Linear regression, {count:,} x {columns}", ours, peers, table.nbytes)
